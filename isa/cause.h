/* SPDX-License-Identifier: MIT */
/*
 * A rule's text covers every way to break it. Its *cause* is the one way in which a block did, with
 * the numbers. The check that finds it also words it, for a caller that asks; the core never does.
 */
#ifndef ISA_CAUSE_H
#define ISA_CAUSE_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/rule.h"

#define ISA_CAUSE_MAX 256

struct isa_header;
struct isa_insn;

/* What a reader who did not write assembly calls a block's parts. */
struct isa_terms {
    const char *lb[3];
};

struct isa_cause {
    const struct isa_terms *terms; /* NULL for those of assembly */
    char text[ISA_CAUSE_MAX];      /* empty where the rule's own text says it all */
};

/* Sets the text, and returns `rule`. */
__attribute__((cold, format(printf, 3, 4))) enum isa_rule
isa_cause_set(struct isa_cause *cause, enum isa_rule rule, const char *format, ...);

/* The same, but `cause` may be NULL, and then the arguments of the format are not evaluated. */
#define isa_broken(cause, rule, ...) \
    ((cause) ? (void)isa_cause_set(cause, rule, __VA_ARGS__) : (void)0, (enum isa_rule)(rule))

#define isa_require(cause, holds, rule, ...) \
    ((holds) ? ISA_OK : isa_broken(cause, rule, __VA_ARGS__))

/* The cause's text if it has one, and otherwise the rule's. */
const char *isa_cause_text(const struct isa_cause *cause, enum isa_rule rule);

/* A piece of a cause, which lasts to the end of the statement. */
struct isa_words {
    char text[40];
};

/* Such as "16384 bytes (16 KiB)". */
struct isa_words isa_spell_bytes(uint64_t bytes);
const char *isa_spell_lb(const struct isa_cause *cause, unsigned lb);
const char *isa_spell_layout(unsigned layout);

/* Passes on what a check of a CUBE parameter gave. `cause` may be NULL. */
enum isa_rule isa_explain_word(struct isa_cause *cause, enum isa_rule rule, uint64_t word);

/* The cause of a rule from isa_header_finish(). */
void isa_explain_header(struct isa_cause *cause, enum isa_rule rule,
                        const struct isa_header *header);

/* The cause of a rule that one instruction breaks. `held` is as isa_scalar_queue_entries(). */
void isa_explain_instruction(struct isa_cause *cause, enum isa_rule rule,
                             const struct isa_insn *insn, unsigned held);

#endif
