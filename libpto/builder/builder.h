/* SPDX-License-Identifier: MIT */
/*
 * The builder works in two passes. A call checks its operands and appends to `code` every byte that
 * does not depend on hands or on addresses, leaving a step where something does. Only once each
 * value's last use is known does pto_builder_finish() choose hands (hands.c) and lay the code out
 * (layout.c).
 */
#ifndef LIBPTO_BUILDER_BUILDER_H
#define LIBPTO_BUILDER_BUILDER_H

#include <pto/builder.h>

#include "isa/form.h"
#include "isa/operation.h"
#include "libpto/error.h"

#define OPTION_COUNT (PTO_WITH_MAX_ABS + 1)

/* The last two arguments of builder_put() and builder_encode(), from {field, value} pairs. */
#define FIELDS(...)                                \
    (const struct isa_field_value[]){__VA_ARGS__}, \
        sizeof((struct isa_field_value[]){__VA_ARGS__}) / sizeof(struct isa_field_value)

struct array {
    void *items;
    size_t count, room;
};

struct value {
    struct isa_tile tile;
    const char *origin; /* the operation that made it */
    uint32_t number;    /* which tile operation that was, from 1 */
    bool is_shared;
    uint8_t shared_id;
    uint8_t siblings; /* the operation's results that follow this one */
    bool carried;     /* it stands for different results on different passes */

    uint32_t loop;         /* the innermost around its definition; 0 for none */
    uint32_t loops_before; /* how many had begun by then */
    uint32_t defined;      /* a step, as is the next */
    uint32_t last_use;
    uint32_t held_by; /* the last loop that reads it on every pass; 0 for none */
    uint32_t enters;  /* a loop whose carried tile starts as this value; 0 for none */
    bool spans_loop;  /* it is live while a later loop runs */
    bool feeds_back;  /* it is a carried tile's value for the next pass */

    uint8_t hand;
    uint32_t serial; /* which of its hand's results it is */
};

struct loop {
    uint32_t parent;
    uint32_t begin, end; /* steps */
    bool open;
    pto_label head, exit;
    unsigned carried;
    uint32_t first[ISA_HAND_DEPTH], next[ISA_HAND_DEPTH];
    uint32_t inside, after; /* the first of `carried` values in a row */

    uint32_t horizon; /* the latest use of any value that this body has defined so far */
    int keep;         /* the highest hand that the body writes, which holds its carried tiles */
};

struct label {
    bool placed;
    bool of_loop;
    bool tiles_live;
    uint32_t loop;
    uint32_t offset;
    uint32_t results; /* pushed before it */
};

enum step_kind {
    STEP_BINDINGS,   /* a tile block's B.IOTs */
    STEP_FOREIGN,    /* a result of the lower layer, on hand `subject` */
    STEP_LOOP_ENTER, /* the carried tiles go to their places, here and at the next */
    STEP_LOOP_REPEAT,
    STEP_LABEL,
    STEP_BRANCH, /* the instruction that follows has label `subject` as its target */
};

struct step {
    enum step_kind kind;
    uint32_t offset;  /* in `code` */
    uint32_t subject; /* a loop, a label, a hand, or the first result */
    uint32_t number;  /* of the tile operation */
    const char *name;
    uint8_t mask, source_count, result_count;
    uint32_t source[ISA_SOURCES_MAX];
};

enum open_block {
    OPEN_NONE,
    OPEN_SCALAR, /* a plain STD block of the upper layer, which can take more instructions */
    OPEN_OTHER,
};

struct pto_builder {
    int error;
    char message[PTO_ERROR_MAX];

    struct array code, steps;
    struct array values, loops, labels; /* entry 0 of each is the "none" */
    enum open_block open;
    uint32_t loop;  /* the innermost open one */
    unsigned depth; /* of open loops */
    uint32_t operations;

    uint8_t mask;
    uint32_t options_given;
    uint32_t option[OPTION_COUNT];
};

static inline struct value *builder_value(const struct pto_builder *b, uint32_t id)
{
    return (struct value *)b->values.items + id;
}

static inline struct loop *builder_loop(const struct pto_builder *b, uint32_t id)
{
    return (struct loop *)b->loops.items + id;
}

static inline struct label *builder_label(const struct pto_builder *b, uint32_t id)
{
    return (struct label *)b->labels.items + id;
}

static inline struct step *builder_step(const struct pto_builder *b, size_t index)
{
    return (struct step *)b->steps.items + index;
}

/* builder.c */
/* Keeps the first error. Returns false, for a caller to pass on. */
__attribute__((format(printf, 3, 4))) bool builder_fail(struct pto_builder *b, int error,
                                                        const char *format, ...);
/* Appends `count` zeroed items. NULL once the builder has failed. */
void *builder_grow(struct pto_builder *b, struct array *array, size_t size, size_t count);
struct step *builder_add_step(struct pto_builder *b, enum step_kind kind, uint32_t subject);
void builder_append(struct pto_builder *b, const void *bytes, size_t size);
bool builder_encode(struct pto_builder *b, struct isa_insn *insn, enum isa_form_id form,
                    const struct isa_field_value *fields, size_t count);
void builder_put(struct pto_builder *b, enum isa_form_id form, const struct isa_field_value *fields,
                 size_t count);

/* values.c */
pto_tile builder_define(struct pto_builder *b, const struct isa_tile *tile, const char *origin);
pto_tile builder_define_shared(struct pto_builder *b, const struct isa_tile *tile, unsigned id);
/* Notes that the next step reads a value. */
bool builder_use(struct pto_builder *b, pto_tile tile, const char *reader);

/* scalar.c */
/* A GPR that holds the scalar: its own, or `scratch` after code to compute it. */
enum pto_gpr builder_load_scalar(struct pto_builder *b, pto_scalar x, enum pto_gpr scratch);
void builder_set(struct pto_builder *b, enum pto_gpr gpr, pto_scalar x);

static inline enum pto_gpr builder_loop_counter(unsigned depth)
{
    return PTO_GPR_S8 - depth;
}

/* layout.c: replaces `code` with the finished program's. */
void builder_lay_out(struct pto_builder *b);

#endif
