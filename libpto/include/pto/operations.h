/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Every tile operation as a function, such as pto_tadd(b, x, y). Each is short for a call of
 * pto_operation(), and pto_with() applies to each.
 */
#ifndef PTO_OPERATIONS_H
#define PTO_OPERATIONS_H

#include <pto/builder.h>

PTO_BEGIN_DECLS

/* Element by element, on one tile. */
pto_tile pto_tabs(struct pto_builder *b, pto_tile x);
pto_tile pto_tneg(struct pto_builder *b, pto_tile x);
pto_tile pto_tnot(struct pto_builder *b, pto_tile x);
pto_tile pto_trelu(struct pto_builder *b, pto_tile x);
pto_tile pto_texp(struct pto_builder *b, pto_tile x);
pto_tile pto_tlog(struct pto_builder *b, pto_tile x);
pto_tile pto_tsqrt(struct pto_builder *b, pto_tile x);
pto_tile pto_trsqrt(struct pto_builder *b, pto_tile x);
pto_tile pto_trecip(struct pto_builder *b, pto_tile x);

/* Element by element, on two tiles of one type and shape. */
pto_tile pto_tadd(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tsub(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tmul(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tdiv(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trem(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tmax(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tmin(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tand(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tor(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_txor(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tshl(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tshr(struct pto_builder *b, pto_tile x, pto_tile y);

/* The same, where one tile may have fewer valid rows or columns than the other. */
pto_tile pto_tpartadd(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tpartmul(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tpartmax(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tpartmin(struct pto_builder *b, pto_tile x, pto_tile y);

/* Each element with a scalar, which is a value of the tile's type. */
pto_tile pto_tadds(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tsubs(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tmuls(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tdivs(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_trems(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tmaxs(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tmins(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tands(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tors(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_txors(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tshls(struct pto_builder *b, pto_tile x, pto_scalar y);
pto_tile pto_tshrs(struct pto_builder *b, pto_tile x, pto_scalar y);

/* Each row to one element, folded from the left. */
pto_tile pto_trowsum(struct pto_builder *b, pto_tile x);
pto_tile pto_trowprod(struct pto_builder *b, pto_tile x);
pto_tile pto_trowmax(struct pto_builder *b, pto_tile x);
pto_tile pto_trowmin(struct pto_builder *b, pto_tile x);
pto_tile pto_trowargmax(struct pto_builder *b, pto_tile x);
pto_tile pto_trowargmin(struct pto_builder *b, pto_tile x);

/* Each column to one element, folded from the top. */
pto_tile pto_tcolsum(struct pto_builder *b, pto_tile x);
pto_tile pto_tcolprod(struct pto_builder *b, pto_tile x);
pto_tile pto_tcolmax(struct pto_builder *b, pto_tile x);
pto_tile pto_tcolmin(struct pto_builder *b, pto_tile x);
pto_tile pto_tcolargmax(struct pto_builder *b, pto_tile x);
pto_tile pto_tcolargmin(struct pto_builder *b, pto_tile x);

/* Each element of x with its row's element of y, a single column. EXPDIF is exp(x - y). */
pto_tile pto_trowexpandadd(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trowexpandsub(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trowexpandmul(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trowexpanddiv(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trowexpandmax(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trowexpandmin(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_trowexpandexpdif(struct pto_builder *b, pto_tile x, pto_tile y);

/* Each element of x with its column's element of y, a single row. */
pto_tile pto_tcolexpandadd(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tcolexpandsub(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tcolexpandmul(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tcolexpanddiv(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tcolexpandmax(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tcolexpandmin(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tcolexpandexpdif(struct pto_builder *b, pto_tile x, pto_tile y);

/* A copy, also from a Shared register to a Local tile; and the transpose. */
pto_tile pto_tmov(struct pto_builder *b, pto_tile x);
pto_tile pto_ttrans(struct pto_builder *b, pto_tile x);

/* x times y, where each of M, N and K is a power of two. TGEMV's x is one row. */
pto_tile pto_tmatmul(struct pto_builder *b, pto_tile x, pto_tile y);
pto_tile pto_tgemv(struct pto_builder *b, pto_tile x, pto_tile y);

/* x + y times z. */
pto_tile pto_tmatmul_acc(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z);
pto_tile pto_tgemv_acc(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z);

/* x times y, plus the row z. */
pto_tile pto_tmatmul_bias(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z);
pto_tile pto_tgemv_bias(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z);

/* x * y + z, element by element, rounded once. */
pto_tile pto_tfma(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z);

/* y where the predicate x is set, and otherwise z. */
pto_tile pto_tsel(struct pto_builder *b, pto_tile x, pto_tile y, pto_tile z);

/** Sets the type and the valid shape of the next operation. */
void pto_with_shape(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns);

/** Loads a tile, of at most 8 KiB, whose rows lie @p stride bytes apart in memory. */
pto_tile pto_tload(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                   pto_scalar address, pto_scalar stride);

/** Stores a tile's valid rows and columns. */
void pto_tstore(struct pto_builder *b, pto_tile x, pto_scalar address, pto_scalar stride);

/** A tile whose every element has this value. */
pto_tile pto_texpands(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                      pto_scalar value);

/** Repeats a single column. */
pto_tile pto_trowexpand(struct pto_builder *b, pto_tile x, unsigned columns);

/** Repeats a single row. */
pto_tile pto_tcolexpand(struct pto_builder *b, pto_tile x, unsigned rows);

/** Converts each element to another type. */
pto_tile pto_tcvt(struct pto_builder *b, pto_tile x, enum pto_dtype dtype);

/** Compares two tiles, and gives a predicate for pto_tsel() or pto_tsels(). */
pto_tile pto_tcmp(struct pto_builder *b, pto_tile x, enum pto_compare how, pto_tile y);

/** Compares each element with a scalar, and gives a predicate. */
pto_tile pto_tcmps(struct pto_builder *b, pto_tile x, enum pto_compare how, pto_scalar y);

/** x where the predicate is set, and otherwise a scalar. */
pto_tile pto_tsels(struct pto_builder *b, pto_tile predicate, pto_tile x, pto_scalar otherwise);

/** A tile of this shape that holds x, and @p fill everywhere else. */
pto_tile pto_tfillpad(struct pto_builder *b, pto_tile x, unsigned rows, unsigned columns,
                      pto_scalar fill);

/** The window of x that starts at a row and a column. */
pto_tile pto_textract(struct pto_builder *b, pto_tile x, unsigned rows, unsigned columns,
                      pto_scalar row, pto_scalar column);

/** x with y written at a row and a column. */
pto_tile pto_tinsert(struct pto_builder *b, pto_tile x, pto_tile y, pto_scalar row,
                     pto_scalar column);

/** x and y side by side. */
pto_tile pto_tconcat(struct pto_builder *b, pto_tile x, pto_tile y);

/**
 * A window of the matrix that turns a convolution of x into a product, which has a row for each
 * output and a column for each tap. The launch's feature map says how x is laid out.
 */
pto_tile pto_timg2col(struct pto_builder *b, pto_tile x, unsigned rows, unsigned columns,
                      pto_scalar row, pto_scalar column);

/** One row that counts up, or down, from @p start. */
pto_tile pto_tci(struct pto_builder *b, enum pto_dtype dtype, unsigned columns, pto_scalar start,
                 bool descending);

/** 1 where column <= row + diagonal (for @p upper, >=), and 0 elsewhere. */
pto_tile pto_ttri(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                  pto_scalar diagonal, bool upper);

/**
 * Sorts each row in groups of @p width elements, at most 64. pto_nth_result() 1 is each value's U32
 * index in its group.
 */
pto_tile pto_tsort(struct pto_builder *b, pto_tile x, unsigned width, bool descending);

/** Merges two sorted single rows. */
pto_tile pto_tmrgsort(struct pto_builder *b, pto_tile x, pto_tile y, bool descending);

/**
 * For each row, how many values have at most each of the 256 values in byte number @p byte, among
 * those whose higher bytes match the filter.
 */
pto_tile pto_thistogram(struct pto_builder *b, pto_tile x, pto_tile filter, unsigned byte);

/** x * scale + zero point as S8 or U8, which wraps unless PTO_WITH_SATURATE is set. */
pto_tile pto_tquant(struct pto_builder *b, pto_tile x, enum pto_dtype dtype, pto_scalar scale,
                    pto_scalar zero_point);

/** (x - zero point) * scale as FP32. */
pto_tile pto_tdequant(struct pto_builder *b, pto_tile x, pto_scalar scale, pto_scalar zero_point);

/** Element (r, c) is that of x at (rows (r, c), c). */
pto_tile pto_tgather(struct pto_builder *b, pto_tile x, pto_tile rows);

/** A tile of @p row_count rows that has x (r, c) at (rows (r, c), c), and zeros elsewhere. */
pto_tile pto_tscatter(struct pto_builder *b, pto_tile x, pto_tile rows, unsigned row_count);

/** Loads each element from @p base plus its offset in bytes. */
pto_tile pto_mgather(struct pto_builder *b, enum pto_dtype dtype, pto_scalar base,
                     pto_tile offsets);

/** The same where the mask is set, with the pad value elsewhere. */
pto_tile pto_mgather_mask(struct pto_builder *b, enum pto_dtype dtype, pto_scalar base,
                          pto_tile offsets, pto_tile mask);

/** Stores each replacement where memory holds the expected bits, and gives what it held. */
pto_tile pto_mgather_cas(struct pto_builder *b, pto_scalar base, pto_tile offsets,
                         pto_tile expected, pto_tile replacement);

/** Stores each element at @p base plus its offset in bytes. */
void pto_mscatter(struct pto_builder *b, pto_tile x, pto_scalar base, pto_tile offsets);

/** The same where the mask is set. */
void pto_mscatter_mask(struct pto_builder *b, pto_tile x, pto_scalar base, pto_tile offsets,
                       pto_tile mask);

/** Faults where loading these rows would. Its stride is in elements. */
void pto_tprefetch(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns,
                   pto_scalar address, pto_scalar element_stride);

/** The tile x of the PE whose number is @p peer. All four PEs meet here. */
pto_tile pto_gmov(struct pto_builder *b, pto_tile x, pto_scalar peer);

/**
 * The MX products: x times y, where a factor of fewer than 16 bits has E8M0 scales, one for each 32
 * terms: M x ceil(K/32) for x and ceil(K/32) x N for y. A wider factor's scales are no tile.
 */
pto_tile pto_tmatmul_mx(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                        pto_tile y_scales);
pto_tile pto_tgemv_mx(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                      pto_tile y_scales);
pto_tile pto_tmatmul_mx_acc(struct pto_builder *b, pto_tile sum, pto_tile x, pto_tile x_scales,
                            pto_tile y, pto_tile y_scales);
pto_tile pto_tgemv_mx_acc(struct pto_builder *b, pto_tile sum, pto_tile x, pto_tile x_scales,
                          pto_tile y, pto_tile y_scales);
pto_tile pto_tmatmul_mx_bias(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                             pto_tile y_scales, pto_tile bias);
pto_tile pto_tgemv_mx_bias(struct pto_builder *b, pto_tile x, pto_tile x_scales, pto_tile y,
                           pto_tile y_scales, pto_tile bias);

PTO_END_DECLS

#endif
