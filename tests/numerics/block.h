/* SPDX-License-Identifier: MIT */
/*
 * One tile block, put together from its decoded parts and run through its schema and its engine
 * with no machine around them. A test can so give it any descriptor, and run millions of blocks.
 */
#ifndef TESTS_NUMERICS_BLOCK_H
#define TESTS_NUMERICS_BLOCK_H

#include "core/engines/engine.h"

struct block_tile {
    struct isa_tile desc;
    _Alignas(64) uint8_t data[ISA_TILE_MAX];
};

struct block {
    struct isa_header header;
    struct isa_operands in;
    struct block_tile source[ISA_SOURCES_MAX], shared[ISA_SHARED_BINDINGS], result[ISA_RESULTS_MAX];
    unsigned flags;
};

/* Starts afresh, with mask 1111, and with an all-zero B.FPATR in a CUBE block. */
void block_open(struct block *block, enum isa_operation_id id, enum isa_dtype type);

/* An LB of 0 is omitted. */
void block_dimensions(struct block *block, unsigned lb0, unsigned lb1, unsigned lb2);
void block_datr(struct block *block, enum isa_dtype type, unsigned rmode, bool saturate);

/* Each adds the next operand. A tile starts as zeros, in the least capacity that holds it. */
struct block_tile *block_source(struct block *block, enum isa_dtype type, struct isa_shape shape);
struct block_tile *block_shared(struct block *block, enum isa_dtype type, struct isa_shape shape);
void block_result(struct block *block, enum isa_dtype type, size_t elements);

enum isa_rule block_run(struct block *block);

uint64_t block_get(const struct block_tile *tile, size_t row, size_t col);
void block_set(struct block_tile *tile, size_t row, size_t col, uint64_t value);

/* A shape with no spare columns. */
static inline struct isa_shape block_dense(unsigned rows, unsigned cols)
{
    return (struct isa_shape){rows, cols, cols};
}

#endif
