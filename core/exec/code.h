/* SPDX-License-Identifier: MIT */
/* Decoded code, cached by address so that a loop pays for decoding and header checks once. */
#ifndef CORE_EXEC_CODE_H
#define CORE_EXEC_CODE_H

#include "core/exec/plan.h"
#include "core/scalar/scalar.h"

enum core_step_kind {
    CORE_STEP_BODY,     /* consecutive scalar instructions */
    CORE_STEP_START,    /* a BSTART and its whole header */
    CORE_STEP_STOP,     /* a BSTOP */
    CORE_STEP_TEMPLATE, /* a frame command, MCOPY or MSET */
    CORE_STEP_NOTHING,  /* a binder with mask 0000, outside a header */
    CORE_STEP_FAULT,    /* nothing here can be executed */
    CORE_STEP_END,      /* the end of the code */
};

/* What a PE does at one address. */
struct core_step {
    uint64_t pc;
    uint64_t end; /* the address after it; for a broken header, that of the fault */
    enum core_step_kind kind;
    unsigned count;                 /* of instructions */
    struct core_step *successor[2]; /* the steps that last followed: at `end`, and after a jump */
    struct core_step *chain;        /* the next in its hash bucket */
    /*
     * Only for a BSTART that a chain can open: the run that follows the header, and the cycles up
     * to its end. With no body the run is empty or, in a tile block, its operation.
     */
    struct core_uop *first_run;
    unsigned first_cycles;
    /* For CORE_STEP_FAULT, and for a header that cannot be completed. */
    enum isa_rule rule;
    uint64_t unreachable;
    union {
        struct core_uop *uops;
        struct isa_insn insn;
        struct {
            struct isa_block_state block; /* as it opens, without what registers supply */
            const struct isa_header *header;
            struct core_planner *planner; /* NULL unless the header is legal and has tile work */
        };
    };
};

/* Whether the block is open, and its commit does no more than choose the next PC. */
static inline bool core_block_is_plain(const struct isa_block_state *block)
{
    return (block->flags & ISA_BLOCK_OPEN) && block->kind < ISA_BLOCK_TEPL && !block->attributes;
}

/* What one core keeps at most. A program with more pages is emptied, and decoded afresh. */
#define CORE_CODE_PROGRAMS 128
#define CORE_CODE_BYTES    (16u << 20)
#define CORE_CODE_PAGES    256

/* What has been decoded from one code range. */
struct core_program {
    uint64_t address, size;
    uint64_t last_use;
    size_t bytes;
    struct core_code_chunk *chunks; /* hold the pages, the buckets and the steps */
    /* Copies of the pages that were decoded, which a guest cannot change under the decoder. */
    struct core_code_page *pages;
    unsigned page_count, bucket_mask;
    struct core_step **buckets;
};

/*
 * A step follows from the code's range and bytes alone. So it outlives its job, and serves any
 * context that has the same bytes there.
 */
struct core_code {
    struct core_port *port;
    /* The current program has a fetch fault or is too large, and must be emptied when it can. */
    bool stale;
    uint64_t decoded;   /* instructions decoded, which the caller charges to its budget */
    enum num_path path; /* that the tile blocks' shortcuts take */
    struct core_program *current;
    uint64_t uses;
    size_t bytes;
    struct core_step scratch; /* the fault that is returned when memory runs out */
    struct core_program program[CORE_CODE_PROGRAMS];
};

/* No step may be in use during these three. */
/* Makes the port's code range the current program, and revalidates it. */
void core_code_select(struct core_code *code);
/* Empties the current program if its code in memory has changed since it was decoded. */
void core_code_revalidate(struct core_code *code);
/* Empties every program. */
void core_code_flush(struct core_code *code);

/* A copy of `object` that lasts as long as the current program's steps. NULL if out of memory. */
void *core_code_keep(struct core_code *code, const void *object, size_t size);

/* The step at `pc`, never NULL. It lasts until the cache is next revalidated or flushed. */
struct core_step *core_code_step(struct core_code *code, uint64_t pc);

/* The same, given the step that has just run. */
static inline struct core_step *core_code_follow(struct core_code *code, struct core_step *previous,
                                                 uint64_t pc)
{
    struct core_step **successor = &previous->successor[pc != previous->end];

    /* A BSTART that has ended one block now opens the next. Its successors are for after that. */
    if (pc == previous->pc)
        return previous;
    if (__builtin_expect(!*successor || (*successor)->pc != pc, 0))
        *successor = core_code_step(code, pc);
    return *successor;
}

#endif
