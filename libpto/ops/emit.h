/* SPDX-License-Identifier: MIT */
/*
 * The code of a stage. It runs one piece on PE0, starts with the piece's number in a0, and ends by
 * reaching its end. It may change every GPR but sp and ra, and uses no Shared register.
 */
#ifndef LIBPTO_OPS_EMIT_H
#define LIBPTO_OPS_EMIT_H

#include <pto/lines.h>

#include "libpto/ops/op.h"

#define A(n) ((enum pto_gpr)(PTO_GPR_A0 + (n)))
#define S(n) ((enum pto_gpr)(PTO_GPR_S0 + (n)))

/* The ISA's codes for B.DATR's RMode. */
enum {
    OP_TO_EVEN = 1,
    OP_TO_ZERO,
    OP_DOWN,
    OP_UP,
    OP_AWAY
};

/* The address of the stage's arguments, plus an offset. */
pto_scalar op_argument(size_t offset);
/* gpr = the 64-bit argument at an offset */
void op_fetch(struct pto_builder *b, enum pto_gpr gpr, size_t offset);

/* An address in memory that is this core's alone until the piece ends. */
#define OP_LOCAL_BYTES 49152
pto_scalar op_local(size_t offset);

/* Pieces lie on a grid, whose last dimension varies fastest. */
#define OP_GRID_MAX 5

struct op_grid {
    uint64_t count[OP_GRID_MAX];
};

/* Where each piece finds an operand: the address, plus each coordinate times its step. */
struct op_place {
    uint64_t address;
    int64_t step[OP_GRID_MAX];
};

/* For a grid whose coordinates are the view's indices. */
struct op_place op_place_of(const struct op_view *view);
uint64_t op_grid_pieces(const struct op_grid *grid, unsigned dimensions);
/* Turns a0 into coordinates, in a0 and up, on the grid at this offset in the arguments. */
void op_coordinates(struct pto_builder *b, size_t grid, unsigned dimensions);
/* gpr = the address for those coordinates, by the place at this offset in the arguments */
void op_locate(struct pto_builder *b, enum pto_gpr gpr, size_t place, unsigned dimensions);
/* gpr = min(size, total - index * size), for the total at this offset in the arguments */
void op_extent(struct pto_builder *b, enum pto_gpr gpr, size_t total, enum pto_gpr index,
               pto_scalar size);

/*
 * Lets a job that has held its core for long stop here, and go on in a new one with every register
 * and tile. Put one in each loop whose length has no bound. `cost` is that of one pass.
 */
void op_checkpoint(struct pto_builder *b, uint32_t cost);

/* Fails the operation with -ERANGE unless 0 <= index < limit. `operand` is where the index was. */
void op_check_range(struct pto_builder *b, enum pto_gpr index, enum pto_gpr limit,
                    unsigned operand);

/* The most rows and columns of a tile, and the GPRs with the valid ones; zero for the most. */
struct op_window {
    unsigned rows, columns;
    enum pto_gpr valid_rows, valid_columns;
};

/* Gives later tiles this mask, and rounds no FP32 one up to more than these bytes. */
void op_use_tiles(struct pto_builder *b, unsigned bytes, unsigned mask);
/* Gives the next operation this type and shape. */
void op_with_window(struct pto_builder *b, enum pto_dtype dtype, struct op_window window);
pto_tile op_load(struct pto_builder *b, enum pto_dtype dtype, struct op_window window,
                 pto_scalar address, pto_scalar stride);
pto_tile op_splat(struct pto_builder *b, enum pto_dtype dtype, struct op_window window,
                  pto_scalar value);
/* Emits nothing if the tile has the type. */
pto_tile op_convert(struct pto_builder *b, pto_tile tile, enum pto_dtype dtype);

/* functions.c */
/* Whether an enum pto_function takes one input, which may be an FP32 tile. */
bool op_is_activation(unsigned function);
pto_tile op_activate(struct pto_builder *b, unsigned function, pto_tile x);
/* The FP32 sine of an S32 angle, in which 2^32 is a whole turn. */
#define QUARTER_TURN (1 << 30)
pto_tile op_sine_of_turns(struct pto_builder *b, pto_tile turns);

#endif
