/* SPDX-License-Identifier: MIT */
/*
 * A translated instruction. Whatever its format, it has a left operand, x[left], and a right one,
 * (x[right] modified << shift) + immediate; an operand that it lacks names the zero register. A
 * memory access adds the two for its address.
 *
 * The code is threaded: each uop's handler ends by calling that of the next, which an optimising
 * compiler makes a jump. The calls are few enough for the stack if it does not.
 */
#ifndef CORE_SCALAR_UOP_H
#define CORE_SCALAR_UOP_H

#include "isa/state.h"

struct core_port;
struct core_step;
struct core_thread;
struct core_uop;

enum core_scalar_end {
    CORE_SCALAR_NEXT, /* registers->pc is the next instruction */
    /*
     * port->trap has `rule`, `pc`, and any `cause` and addresses; registers->pc is where a
     * resume goes on.
     */
    CORE_SCALAR_TRAP,
    CORE_SCALAR_EXIT, /* the PE has finished, with its status in a0 */
    CORE_SCALAR_MORE, /* a template's budget ran out; registers->pc is unchanged */
};

/*
 * A handler executes one uop. To spare it two stores, the PC and the cycle count are stale between
 * handlers. The low word of `tally` counts the cycles up to the end of the current run, and its
 * high word the blocks committed and, above those, the tile blocks among them. core_settle() writes
 * them back.
 */
typedef enum core_scalar_end core_handler(struct core_uop *uop, struct isa_registers *registers,
                                          struct core_port *port, struct core_thread *thread,
                                          uint64_t tally);

#define CORE_TALLY_BLOCK      (UINT64_C(1) << 32)
#define CORE_TALLY_TILE_BLOCK (UINT64_C(1) << 48)

/* What is done to x[right] before the shift. */
enum core_modifier {
    CORE_UNMODIFIED,
    CORE_SIGNED_WORD,
    CORE_UNSIGNED_WORD,
    CORE_NEGATED,
    CORE_INVERTED,
};

/* The way from the end of one body to the start of the next; see chain.c. */
struct core_link {
    uint64_t target;       /* the link holds if the committing block has this target */
    uint32_t control;      /* and this core_block_control() */
    uint32_t next_control; /* the `next_` fields describe the block that opens */
    uint64_t next_address, next_target;
    uint64_t tally;                     /* what following the link adds to a handler's tally */
    struct core_uop *body;              /* NULL if the way cannot be chained */
    const struct core_step *terminator; /* NULL unless a chain can commit the block */
};

struct core_uop {
    core_handler *handler;
    uint64_t immediate;
    uint8_t left, right, shift;
    uint8_t modifier; /* enum core_modifier */
    uint8_t third;    /* the stored value, the addend or the predicate */
    uint8_t destination, second_destination;
    uint8_t needs; /* the T and U entries that it reads, as a mask */
    uint8_t length;
    uint8_t remaining; /* instructions after it in its run */
    uint16_t form;
    uint16_t broken_rule; /* isa_scalar_check()'s verdict */
    uint16_t tlb_hint;    /* the TLB entry that its last access used */
    uint64_t pc, bits;
    core_handler *unchecked; /* the handler once `needs` is met */
};

/* What follows the last instruction of a run. */
struct core_run_end {
    struct core_uop uop;
    struct core_link link[2]; /* for a block that is not taken, and for one that is */
};

/* The size of a struct core_run_end, in uops. */
#define CORE_RUN_END_UOPS ((sizeof(struct core_run_end) - 1) / sizeof(struct core_uop) + 1)

#endif
