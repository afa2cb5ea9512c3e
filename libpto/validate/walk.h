/* SPDX-License-Identifier: MIT */
/*
 * The validator walks each path through the code for all of a launch's PEs at once, and asks isa/
 * at every step what the core would ask. A broken rule takes the PEs that it stops out of `alive`.
 * The program is legal if each PE is alive on some path that ends, or that can be followed no more.
 */
#ifndef LIBPTO_VALIDATE_WALK_H
#define LIBPTO_VALIDATE_WALK_H

#include <pto/validate.h>

#include "isa/state.h"
#include "libpto/error.h"
#include "libpto/validate/flow.h"

#define FINDING_TEXT (PTO_ERROR_MAX - 80) /* leaves room for an opening and a citation */

struct finding {
    uint32_t offset;
    enum isa_rule rule; /* ISA_OK for something that is legal, but surely a mistake */
    char text[FINDING_TEXT];
};

struct findings {
    unsigned count, broken; /* all of them, and those with a rule */
    struct finding item[2 * PTO_DIAGNOSTICS_MAX];
};

struct walk {
    const struct pto_program *program;
    uint8_t launch;
    struct flow flow;
    struct findings *findings;
    uint8_t finished, stopped; /* PEs that reach an end, and that break a rule, on some path */
    int64_t fuel;

    /* The path that is being walked. */
    uint64_t pc;
    struct facts facts;
    bool owns_bank;
    struct isa_block_state block;
    struct isa_header header;
    struct scalar lb[ISA_LBS], taken;
    bool in_header;
    unsigned jumps; /* within the open block */
};

/* walk.c. Gives the PEs that cannot finish, or a negative errno value. */
int walk_program(struct walk *walk, bool fresh_shared);

/* findings.c */
/* The PEs in `pes` break a rule at `offset`. The rest words its cause, as for printf(). */
__attribute__((format(printf, 5, 6))) void walk_break(struct walk *walk, unsigned pes,
                                                      enum isa_rule rule, uint64_t offset,
                                                      const char *format, ...);
__attribute__((format(printf, 3, 4))) void walk_warn(struct walk *walk, uint64_t offset,
                                                     const char *format, ...);
/* The same for the instruction at the PC, and all PEs. It adds what detail it can. */
void walk_break_here(struct walk *walk, enum isa_rule rule, const struct isa_insn *insn);
struct explain_sink;
void findings_report(struct findings *findings, const struct pto_program *program, bool refused,
                     struct explain_sink *sink);

/* constants.c */
/* Applies a legal body instruction to the scalars, and returns its result. */
struct scalar walk_compute(struct walk *walk, const struct isa_insn *insn);

/* tiles.c: commits the open tile block. */
void walk_tile_block(struct walk *walk);

/* shared.c */
/* The state under which the open block finds a Shared register. False if that is not known. */
bool walk_shared_view(struct walk *walk, const struct isa_shared_binding *binding,
                      struct isa_shared *view);
/* The open block writes a Shared register. `tile` is NULL where it is not known. */
void walk_shared_write(struct walk *walk, const struct isa_tile *tile);

#endif
