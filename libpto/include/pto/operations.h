/* SPDX-License-Identifier: MIT */
/**
 * @file
 * The common tile operations as functions, such as pto_tadd(b, x, y). Each is short for a call of
 * pto_operation(), which emits all the others too, and pto_with() applies to each.
 */
#ifndef PTO_OPERATIONS_H
#define PTO_OPERATIONS_H

#include <pto/builder.h>

#define PTO_OF_TILE(name)                                                \
    static inline pto_tile pto_##name(struct pto_builder *b, pto_tile x) \
    {                                                                    \
        return pto_operation(b, #name, &x, 1, NULL, 0);                  \
    }
#define PTO_OF_TILE_AND_SCALAR(name)                                                   \
    static inline pto_tile pto_##name(struct pto_builder *b, pto_tile x, pto_scalar y) \
    {                                                                                  \
        return pto_operation(b, #name, &x, 1, &y, 1);                                  \
    }
#define PTO_OF_TWO_TILES(name)                                                       \
    static inline pto_tile pto_##name(struct pto_builder *b, pto_tile x, pto_tile y) \
    {                                                                                \
        const pto_tile tiles[] = {x, y};                                             \
        return pto_operation(b, #name, tiles, 2, NULL, 0);                           \
    }
#define PTO_OF_THREE_TILES(name)                                                                 \
    static inline pto_tile pto_##name(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z) \
    {                                                                                            \
        const pto_tile tiles[] = {x, y, z};                                                      \
        return pto_operation(b, #name, tiles, 3, NULL, 0);                                       \
    }

/* Element by element, on one tile. */
PTO_OF_TILE(tabs)
PTO_OF_TILE(tneg)
PTO_OF_TILE(tnot)
PTO_OF_TILE(trelu)
PTO_OF_TILE(texp)
PTO_OF_TILE(tlog)
PTO_OF_TILE(tsqrt)
PTO_OF_TILE(trsqrt)
PTO_OF_TILE(trecip)

/* Element by element, on two tiles of one type and shape. */
PTO_OF_TWO_TILES(tadd)
PTO_OF_TWO_TILES(tsub)
PTO_OF_TWO_TILES(tmul)
PTO_OF_TWO_TILES(tdiv)
PTO_OF_TWO_TILES(trem)
PTO_OF_TWO_TILES(tmax)
PTO_OF_TWO_TILES(tmin)
PTO_OF_TWO_TILES(tand)
PTO_OF_TWO_TILES(tor)
PTO_OF_TWO_TILES(txor)
PTO_OF_TWO_TILES(tshl)
PTO_OF_TWO_TILES(tshr)

/* The same, where one tile may have fewer valid rows or columns than the other. */
PTO_OF_TWO_TILES(tpartadd)
PTO_OF_TWO_TILES(tpartmul)
PTO_OF_TWO_TILES(tpartmax)
PTO_OF_TWO_TILES(tpartmin)

/* Each element with a scalar, which holds the bits of a value of the tile's type. */
PTO_OF_TILE_AND_SCALAR(tadds)
PTO_OF_TILE_AND_SCALAR(tsubs)
PTO_OF_TILE_AND_SCALAR(tmuls)
PTO_OF_TILE_AND_SCALAR(tdivs)
PTO_OF_TILE_AND_SCALAR(trems)
PTO_OF_TILE_AND_SCALAR(tmaxs)
PTO_OF_TILE_AND_SCALAR(tmins)
PTO_OF_TILE_AND_SCALAR(tands)
PTO_OF_TILE_AND_SCALAR(tors)
PTO_OF_TILE_AND_SCALAR(txors)
PTO_OF_TILE_AND_SCALAR(tshls)
PTO_OF_TILE_AND_SCALAR(tshrs)

/* Each row to one element, folded from the left. */
PTO_OF_TILE(trowsum)
PTO_OF_TILE(trowprod)
PTO_OF_TILE(trowmax)
PTO_OF_TILE(trowmin)
PTO_OF_TILE(trowargmax)
PTO_OF_TILE(trowargmin)

/* Each column to one element, folded from the top. */
PTO_OF_TILE(tcolsum)
PTO_OF_TILE(tcolprod)
PTO_OF_TILE(tcolmax)
PTO_OF_TILE(tcolmin)
PTO_OF_TILE(tcolargmax)
PTO_OF_TILE(tcolargmin)

/* Each element of x with its row's element of y, a single column. EXPDIF is exp(x - y). */
PTO_OF_TWO_TILES(trowexpandadd)
PTO_OF_TWO_TILES(trowexpandsub)
PTO_OF_TWO_TILES(trowexpandmul)
PTO_OF_TWO_TILES(trowexpanddiv)
PTO_OF_TWO_TILES(trowexpandmax)
PTO_OF_TWO_TILES(trowexpandmin)
PTO_OF_TWO_TILES(trowexpandexpdif)

/* Each element of x with its column's element of y, a single row. */
PTO_OF_TWO_TILES(tcolexpandadd)
PTO_OF_TWO_TILES(tcolexpandsub)
PTO_OF_TWO_TILES(tcolexpandmul)
PTO_OF_TWO_TILES(tcolexpanddiv)
PTO_OF_TWO_TILES(tcolexpandmax)
PTO_OF_TWO_TILES(tcolexpandmin)
PTO_OF_TWO_TILES(tcolexpandexpdif)

/* A copy, also from a Shared register to a Local tile; and the transpose. */
PTO_OF_TILE(tmov)
PTO_OF_TILE(ttrans)

/* x times y, where each of M, N and K is a power of two. TGEMV's x is one row. */
PTO_OF_TWO_TILES(tmatmul)
PTO_OF_TWO_TILES(tgemv)

/* x + y times z. */
PTO_OF_THREE_TILES(tmatmul_acc)
PTO_OF_THREE_TILES(tgemv_acc)

/* x times y, plus the row z. */
PTO_OF_THREE_TILES(tmatmul_bias)
PTO_OF_THREE_TILES(tgemv_bias)

/* x * y + z, element by element, rounded once. */
PTO_OF_THREE_TILES(tfma)

/* y where the predicate x is set, and otherwise z. */
PTO_OF_THREE_TILES(tsel)

#undef PTO_OF_TILE
#undef PTO_OF_TILE_AND_SCALAR
#undef PTO_OF_TWO_TILES
#undef PTO_OF_THREE_TILES

/** Sets the type and the valid shape of the next operation. */
static inline void pto_with_shape(struct pto_builder *b, enum pto_dtype dtype, unsigned rows,
                                  unsigned columns)
{
    pto_with(b, PTO_WITH_DTYPE, dtype);
    pto_with(b, PTO_WITH_ROWS, rows);
    pto_with(b, PTO_WITH_COLUMNS, columns);
}

/** Loads a tile, of at most 8 KiB, whose rows lie @p stride bytes apart in memory. */
static inline pto_tile pto_tload(struct pto_builder *b, enum pto_dtype dtype, unsigned rows,
                                 unsigned columns, pto_scalar address, pto_scalar stride)
{
    const pto_scalar scalars[] = {address, stride};

    pto_with_shape(b, dtype, rows, columns);
    return pto_operation(b, "TLOAD", NULL, 0, scalars, 2);
}

/** Stores a tile's valid rows and columns. */
static inline void pto_tstore(struct pto_builder *b, pto_tile x, pto_scalar address,
                              pto_scalar stride)
{
    const pto_scalar scalars[] = {address, stride};

    pto_operation(b, "TSTORE", &x, 1, scalars, 2);
}

/** A tile whose every element has these bits. */
static inline pto_tile pto_texpands(struct pto_builder *b, enum pto_dtype dtype, unsigned rows,
                                    unsigned columns, pto_scalar value)
{
    pto_with_shape(b, dtype, rows, columns);
    return pto_operation(b, "TEXPANDS", NULL, 0, &value, 1);
}

/** Repeats a single column. */
static inline pto_tile pto_trowexpand(struct pto_builder *b, pto_tile x, unsigned columns)
{
    pto_with(b, PTO_WITH_COLUMNS, columns);
    return pto_operation(b, "TROWEXPAND", &x, 1, NULL, 0);
}

/** Repeats a single row. */
static inline pto_tile pto_tcolexpand(struct pto_builder *b, pto_tile x, unsigned rows)
{
    pto_with(b, PTO_WITH_ROWS, rows);
    return pto_operation(b, "TCOLEXPAND", &x, 1, NULL, 0);
}

/** Converts each element to another type. */
static inline pto_tile pto_tcvt(struct pto_builder *b, pto_tile x, enum pto_dtype dtype)
{
    pto_with(b, PTO_WITH_RESULT_DTYPE, dtype);
    return pto_operation(b, "TCVT", &x, 1, NULL, 0);
}

/** Compares two tiles, and gives a predicate for pto_tsel() or pto_tsels(). */
static inline pto_tile pto_tcmp(struct pto_builder *b, pto_tile x, enum pto_compare how, pto_tile y)
{
    const pto_tile tiles[] = {x, y};

    pto_with(b, PTO_WITH_COMPARE, how);
    return pto_operation(b, "TCMP", tiles, 2, NULL, 0);
}

/** Compares each element with a scalar, and gives a predicate. */
static inline pto_tile pto_tcmps(struct pto_builder *b, pto_tile x, enum pto_compare how,
                                 pto_scalar y)
{
    pto_with(b, PTO_WITH_COMPARE, how);
    return pto_operation(b, "TCMPS", &x, 1, &y, 1);
}

/** x where the predicate is set, and otherwise a scalar. */
static inline pto_tile pto_tsels(struct pto_builder *b, pto_tile predicate, pto_tile x,
                                 pto_scalar otherwise)
{
    const pto_tile tiles[] = {predicate, x};

    return pto_operation(b, "TSELS", tiles, 2, &otherwise, 1);
}

#endif
