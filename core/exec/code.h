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

#define CORE_CODE_BUCKETS 16384
#define CORE_CODE_PAGES   256

struct core_code {
    struct core_port *port;
    /* The cache holds a fetch fault or has grown too large, and must be emptied when it can. */
    bool stale;
    uint64_t decoded; /* instructions decoded, which the caller charges to its budget */
    size_t bytes;
    struct core_code_chunk *chunks;
    /* Copies of the pages that were decoded, which a guest cannot change under the decoder. */
    struct core_code_page *pages;
    unsigned page_count;
    struct core_step scratch; /* the fault that is returned when memory runs out */
    struct core_step *bucket[CORE_CODE_BUCKETS];
};

/*
 * Empties the cache if the code in memory has changed since it was decoded. No step may be in use.
 */
void core_code_revalidate(struct core_code *code);
void core_code_flush(struct core_code *code);

/* The step at `pc`, never NULL. It lasts until the cache is next revalidated or flushed. */
struct core_step *core_code_step(struct core_code *code, uint64_t pc);

/* The same, given the step that has just run. */
static inline struct core_step *core_code_follow(struct core_code *code, struct core_step *previous,
                                                 uint64_t pc)
{
    struct core_step **successor = &previous->successor[pc != previous->end];

    if (__builtin_expect(!*successor || (*successor)->pc != pc, 0))
        *successor = core_code_step(code, pc);
    return *successor;
}

#endif
