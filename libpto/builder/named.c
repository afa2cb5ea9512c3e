/* SPDX-License-Identifier: MIT */
/* The functions of pto/operations.h. */
#include <pto/operations.h>

#include "libpto/builder/builder.h"

/* An array and its length, as two arguments. */
#define LIST(type, ...) (const type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define TILES(...)      LIST(pto_tile, __VA_ARGS__)
#define SCALARS(...)    LIST(pto_scalar, __VA_ARGS__)

#define OF_TILE(name, id)                                         \
    pto_tile pto_##name(struct pto_builder *b, pto_tile x)        \
    {                                                             \
        return builder_operation(b, ISA_OP_##id, &x, 1, NULL, 0); \
    }
#define OF_TILE_AND_SCALAR(name, id)                                     \
    pto_tile pto_##name(struct pto_builder *b, pto_tile x, pto_scalar y) \
    {                                                                    \
        return builder_operation(b, ISA_OP_##id, &x, 1, &y, 1);          \
    }
#define OF_TWO_TILES(name, id)                                          \
    pto_tile pto_##name(struct pto_builder *b, pto_tile x, pto_tile y)  \
    {                                                                   \
        return builder_operation(b, ISA_OP_##id, TILES(x, y), NULL, 0); \
    }
#define OF_THREE_TILES(name, id)                                                   \
    pto_tile pto_##name(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z) \
    {                                                                              \
        return builder_operation(b, ISA_OP_##id, TILES(x, y, z), NULL, 0);         \
    }

OF_TILE(tabs, TABS)
OF_TILE(tneg, TNEG)
OF_TILE(tnot, TNOT)
OF_TILE(trelu, TRELU)
OF_TILE(texp, TEXP)
OF_TILE(tlog, TLOG)
OF_TILE(tsqrt, TSQRT)
OF_TILE(trsqrt, TRSQRT)
OF_TILE(trecip, TRECIP)
OF_TILE(trowsum, TROWSUM)
OF_TILE(trowprod, TROWPROD)
OF_TILE(trowmax, TROWMAX)
OF_TILE(trowmin, TROWMIN)
OF_TILE(trowargmax, TROWARGMAX)
OF_TILE(trowargmin, TROWARGMIN)
OF_TILE(tcolsum, TCOLSUM)
OF_TILE(tcolprod, TCOLPROD)
OF_TILE(tcolmax, TCOLMAX)
OF_TILE(tcolmin, TCOLMIN)
OF_TILE(tcolargmax, TCOLARGMAX)
OF_TILE(tcolargmin, TCOLARGMIN)
OF_TILE(tmov, TMOV)
OF_TILE(ttrans, TTRANS)
OF_TILE_AND_SCALAR(tadds, TADDS)
OF_TILE_AND_SCALAR(tsubs, TSUBS)
OF_TILE_AND_SCALAR(tmuls, TMULS)
OF_TILE_AND_SCALAR(tdivs, TDIVS)
OF_TILE_AND_SCALAR(trems, TREMS)
OF_TILE_AND_SCALAR(tmaxs, TMAXS)
OF_TILE_AND_SCALAR(tmins, TMINS)
OF_TILE_AND_SCALAR(tands, TANDS)
OF_TILE_AND_SCALAR(tors, TORS)
OF_TILE_AND_SCALAR(txors, TXORS)
OF_TILE_AND_SCALAR(tshls, TSHLS)
OF_TILE_AND_SCALAR(tshrs, TSHRS)
OF_TWO_TILES(tadd, TADD)
OF_TWO_TILES(tsub, TSUB)
OF_TWO_TILES(tmul, TMUL)
OF_TWO_TILES(tdiv, TDIV)
OF_TWO_TILES(trem, TREM)
OF_TWO_TILES(tmax, TMAX)
OF_TWO_TILES(tmin, TMIN)
OF_TWO_TILES(tand, TAND)
OF_TWO_TILES(tor, TOR)
OF_TWO_TILES(txor, TXOR)
OF_TWO_TILES(tshl, TSHL)
OF_TWO_TILES(tshr, TSHR)
OF_TWO_TILES(tpartadd, TPARTADD)
OF_TWO_TILES(tpartmul, TPARTMUL)
OF_TWO_TILES(tpartmax, TPARTMAX)
OF_TWO_TILES(tpartmin, TPARTMIN)
OF_TWO_TILES(trowexpandadd, TROWEXPANDADD)
OF_TWO_TILES(trowexpandsub, TROWEXPANDSUB)
OF_TWO_TILES(trowexpandmul, TROWEXPANDMUL)
OF_TWO_TILES(trowexpanddiv, TROWEXPANDDIV)
OF_TWO_TILES(trowexpandmax, TROWEXPANDMAX)
OF_TWO_TILES(trowexpandmin, TROWEXPANDMIN)
OF_TWO_TILES(trowexpandexpdif, TROWEXPANDEXPDIF)
OF_TWO_TILES(tcolexpandadd, TCOLEXPANDADD)
OF_TWO_TILES(tcolexpandsub, TCOLEXPANDSUB)
OF_TWO_TILES(tcolexpandmul, TCOLEXPANDMUL)
OF_TWO_TILES(tcolexpanddiv, TCOLEXPANDDIV)
OF_TWO_TILES(tcolexpandmax, TCOLEXPANDMAX)
OF_TWO_TILES(tcolexpandmin, TCOLEXPANDMIN)
OF_TWO_TILES(tcolexpandexpdif, TCOLEXPANDEXPDIF)
OF_TWO_TILES(tmatmul, TMATMUL)
OF_TWO_TILES(tgemv, TGEMV)
OF_THREE_TILES(tmatmul_acc, TMATMUL_ACC)
OF_THREE_TILES(tgemv_acc, TGEMV_ACC)
OF_THREE_TILES(tmatmul_bias, TMATMUL_BIAS)
OF_THREE_TILES(tgemv_bias, TGEMV_BIAS)
OF_THREE_TILES(tfma, TFMA)
OF_THREE_TILES(tsel, TSEL)

static void with_region(struct pto_builder *b, unsigned rows, unsigned columns)
{
    pto_with(b, PTO_WITH_ROWS, rows);
    pto_with(b, PTO_WITH_COLUMNS, columns);
}

/* Leaves out the scales that a wide factor does not have. */
static pto_tile scaled_product(struct pto_builder *b, enum isa_operation_id id,
                               const pto_tile *tiles, size_t count)
{
    pto_tile present[ISA_SOURCES_MAX];
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        if (tiles[i].id)
            present[kept++] = tiles[i];
    return builder_operation(b, id, present, kept, NULL, 0);
}

void pto_with_shape(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns)
{
    pto_with(b, PTO_WITH_DTYPE, dtype);
    pto_with(b, PTO_WITH_ROWS, rows);
    pto_with(b, PTO_WITH_COLUMNS, columns);
}

pto_tile pto_tload(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                   pto_scalar address, pto_scalar stride)
{
    const pto_scalar scalars[] = {address, stride};

    pto_with_shape(b, dtype, rows, columns);
    return builder_operation(b, ISA_OP_TLOAD, NULL, 0, scalars, 2);
}

void pto_tstore(struct pto_builder *b, pto_tile x, pto_scalar address, pto_scalar stride)
{
    const pto_scalar scalars[] = {address, stride};

    builder_operation(b, ISA_OP_TSTORE, &x, 1, scalars, 2);
}

pto_tile pto_texpands(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                      pto_scalar value)
{
    pto_with_shape(b, dtype, rows, columns);
    return builder_operation(b, ISA_OP_TEXPANDS, NULL, 0, &value, 1);
}

pto_tile pto_trowexpand(struct pto_builder *b, pto_tile x, unsigned columns)
{
    pto_with(b, PTO_WITH_COLUMNS, columns);
    return builder_operation(b, ISA_OP_TROWEXPAND, &x, 1, NULL, 0);
}

pto_tile pto_tcolexpand(struct pto_builder *b, pto_tile x, unsigned rows)
{
    pto_with(b, PTO_WITH_ROWS, rows);
    return builder_operation(b, ISA_OP_TCOLEXPAND, &x, 1, NULL, 0);
}

pto_tile pto_tcvt(struct pto_builder *b, pto_tile x, enum pto_dtype dtype)
{
    pto_with(b, PTO_WITH_RESULT_DTYPE, dtype);
    return builder_operation(b, ISA_OP_TCVT, &x, 1, NULL, 0);
}

pto_tile pto_tcmp(struct pto_builder *b, pto_tile x, enum pto_compare how, pto_tile y)
{
    const pto_tile tiles[] = {x, y};

    pto_with(b, PTO_WITH_COMPARE, how);
    return builder_operation(b, ISA_OP_TCMP, tiles, 2, NULL, 0);
}

pto_tile pto_tcmps(struct pto_builder *b, pto_tile x, enum pto_compare how, pto_scalar y)
{
    pto_with(b, PTO_WITH_COMPARE, how);
    return builder_operation(b, ISA_OP_TCMPS, &x, 1, &y, 1);
}

pto_tile pto_tsels(struct pto_builder *b, pto_tile predicate, pto_tile x, pto_scalar otherwise)
{
    const pto_tile tiles[] = {predicate, x};

    return builder_operation(b, ISA_OP_TSELS, tiles, 2, &otherwise, 1);
}

pto_tile pto_tfillpad(struct pto_builder *b, pto_tile x, unsigned rows, unsigned columns,
                      pto_scalar fill)
{
    with_region(b, rows, columns);
    return builder_operation(b, ISA_OP_TFILLPAD, TILES(x), SCALARS(fill));
}

pto_tile pto_textract(struct pto_builder *b, pto_tile x, unsigned rows, unsigned columns,
                      pto_scalar row, pto_scalar column)
{
    with_region(b, rows, columns);
    return builder_operation(b, ISA_OP_TEXTRACT, TILES(x), SCALARS(row, column));
}

pto_tile pto_tinsert(struct pto_builder *b, pto_tile x, pto_tile y, pto_scalar row,
                     pto_scalar column)
{
    return builder_operation(b, ISA_OP_TINSERT, TILES(x, y), SCALARS(row, column));
}

pto_tile pto_tconcat(struct pto_builder *b, pto_tile x, pto_tile y)
{
    return builder_operation(b, ISA_OP_TCONCAT, TILES(x, y), NULL, 0);
}

pto_tile pto_timg2col(struct pto_builder *b, pto_tile x, unsigned rows, unsigned columns,
                      pto_scalar row, pto_scalar column)
{
    with_region(b, rows, columns);
    return builder_operation(b, ISA_OP_TIMG2COL, TILES(x), SCALARS(row, column));
}

pto_tile pto_tci(struct pto_builder *b, enum pto_dtype dtype, unsigned columns, pto_scalar start,
                 bool descending)
{
    pto_with_shape(b, dtype, 1, columns);
    return builder_operation(b, ISA_OP_TCI, NULL, 0, SCALARS(start, pto_imm(descending)));
}

pto_tile pto_ttri(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                  pto_scalar diagonal, bool upper)
{
    pto_with_shape(b, dtype, rows, columns);
    return builder_operation(b, ISA_OP_TTRI, NULL, 0, SCALARS(diagonal, pto_imm(upper)));
}

pto_tile pto_tsort(struct pto_builder *b, pto_tile x, unsigned width, bool descending)
{
    pto_with(b, PTO_WITH_COLUMNS, width);
    return builder_operation(b, ISA_OP_TSORT, TILES(x), SCALARS(pto_imm(descending)));
}

pto_tile pto_tmrgsort(struct pto_builder *b, pto_tile x, pto_tile y, bool descending)
{
    return builder_operation(b, ISA_OP_TMRGSORT, TILES(x, y), SCALARS(pto_imm(descending)));
}

pto_tile pto_thistogram(struct pto_builder *b, pto_tile x, pto_tile filter, unsigned byte)
{
    pto_with(b, PTO_WITH_PAD, byte);
    return builder_operation(b, ISA_OP_THISTOGRAM, TILES(x, filter), NULL, 0);
}

pto_tile pto_tquant(struct pto_builder *b, pto_tile x, enum pto_dtype dtype, pto_scalar scale,
                    pto_scalar zero_point)
{
    pto_with(b, PTO_WITH_RESULT_DTYPE, dtype);
    return builder_operation(b, ISA_OP_TQUANT, TILES(x), SCALARS(scale, zero_point));
}

pto_tile pto_tdequant(struct pto_builder *b, pto_tile x, pto_scalar scale, pto_scalar zero_point)
{
    return builder_operation(b, ISA_OP_TDEQUANT, TILES(x), SCALARS(scale, zero_point));
}

pto_tile pto_tgather(struct pto_builder *b, pto_tile x, pto_tile rows)
{
    return builder_operation(b, ISA_OP_TGATHER, TILES(x, rows), NULL, 0);
}

pto_tile pto_tscatter(struct pto_builder *b, pto_tile x, pto_tile rows, unsigned row_count)
{
    pto_with(b, PTO_WITH_ROWS, row_count);
    return builder_operation(b, ISA_OP_TSCATTER, TILES(x, rows), NULL, 0);
}

pto_tile pto_mgather(struct pto_builder *b, enum pto_dtype dtype, pto_scalar base, pto_tile offsets)
{
    pto_with(b, PTO_WITH_DTYPE, dtype);
    return builder_operation(b, ISA_OP_MGATHER, TILES(offsets), SCALARS(base));
}

pto_tile pto_mgather_mask(struct pto_builder *b, enum pto_dtype dtype, pto_scalar base,
                          pto_tile offsets, pto_tile mask)
{
    pto_with(b, PTO_WITH_DTYPE, dtype);
    return builder_operation(b, ISA_OP_MGATHER_MASK, TILES(offsets, mask), SCALARS(base));
}

pto_tile pto_mgather_cas(struct pto_builder *b, pto_scalar base, pto_tile offsets,
                         pto_tile expected, pto_tile replacement)
{
    return builder_operation(b, ISA_OP_MGATHER_CAS, TILES(offsets, expected, replacement),
                             SCALARS(base));
}

void pto_mscatter(struct pto_builder *b, pto_tile x, pto_scalar base, pto_tile offsets)
{
    builder_operation(b, ISA_OP_MSCATTER, TILES(x, offsets), SCALARS(base));
}

void pto_mscatter_mask(struct pto_builder *b, pto_tile x, pto_scalar base, pto_tile offsets,
                       pto_tile mask)
{
    builder_operation(b, ISA_OP_MSCATTER_MASK, TILES(x, offsets, mask), SCALARS(base));
}

void pto_tprefetch(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                   pto_scalar address, pto_scalar element_stride)
{
    pto_with_shape(b, dtype, rows, columns);
    builder_operation(b, ISA_OP_TPREFETCH, NULL, 0, SCALARS(address, element_stride));
}

pto_tile pto_gmov(struct pto_builder *b, pto_tile x, pto_scalar peer)
{
    return builder_operation(b, ISA_OP_GMOV, TILES(x), SCALARS(peer));
}

pto_tile pto_tmatmul_mx(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                        pto_tile y_scales)
{
    return scaled_product(b, ISA_OP_TMATMUL_MX, TILES(x, x_scales, y, y_scales));
}

pto_tile pto_tgemv_mx(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                      pto_tile y_scales)
{
    return scaled_product(b, ISA_OP_TGEMV_MX, TILES(x, x_scales, y, y_scales));
}

pto_tile pto_tmatmul_mx_acc(struct pto_builder *b, pto_tile sum, pto_tile x, pto_tile x_scales,
                            pto_tile y, pto_tile y_scales)
{
    return scaled_product(b, ISA_OP_TMATMUL_MX_ACC, TILES(sum, x, x_scales, y, y_scales));
}

pto_tile pto_tgemv_mx_acc(struct pto_builder *b, pto_tile sum, pto_tile x, pto_tile x_scales,
                          pto_tile y, pto_tile y_scales)
{
    return scaled_product(b, ISA_OP_TGEMV_MX_ACC, TILES(sum, x, x_scales, y, y_scales));
}

pto_tile pto_tmatmul_mx_bias(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                             pto_tile y_scales, pto_tile bias)
{
    return scaled_product(b, ISA_OP_TMATMUL_MX_BIAS, TILES(x, x_scales, y, y_scales, bias));
}

pto_tile pto_tgemv_mx_bias(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                           pto_tile y_scales, pto_tile bias)
{
    return scaled_product(b, ISA_OP_TGEMV_MX_BIAS, TILES(x, x_scales, y, y_scales, bias));
}
