/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Tensors: strided views of device memory, which the operations of a stream (pto/stream.h) take.
 *
 * Dimensions are in NumPy's order, the outermost first, and a *row* runs along the last. Where an
 * operand *broadcasts*, it may lack leading dimensions, and one of size 1 stands for any size.
 */
#ifndef PTO_TENSOR_H
#define PTO_TENSOR_H

#include <pto/isa.h>

PTO_BEGIN_DECLS

/** The most dimensions of a tensor. */
#define PTO_RANK_MAX 4

/** Types that keep a run of a row's elements in a block with its scales, in ggml's layouts. */
enum pto_block_type {
    PTO_Q8_0 = 0x100,
    PTO_Q4_0,
    PTO_Q4_K,
    PTO_Q5_K,
    PTO_Q6_K,
    PTO_MXFP4
};

/**
 * ORed into FP32, FP16, BF16 or a block type, it gives the type of weights that pto_repack() has
 * laid out for pto_matmul(). A block may then have more bytes. The layout is not for storing: it
 * may change in any release.
 */
#define PTO_PACKED 0x1000u

/** Packed rows are interleaved this many at a time, so a slice of them has multiples at its cuts.
 */
#define PTO_PANEL_ROWS 256

/** The name of an enum pto_dtype or an enum pto_block_type, or NULL for a code that is neither. */
const char *pto_type_name(unsigned type);

/** The elements in a block: 1 for a plain type, 2 for an X2 type, and 0 for no type. */
unsigned pto_type_block_elements(unsigned type);

/** The bytes of a block, or 0 for no type. */
unsigned pto_type_block_bytes(unsigned type);

/**
 * A view. It is a plain value that never changes, and owns nothing. All zero is no tensor, which
 * is how an optional operand is left out.
 */
struct pto_tensor {
    /** What it must lie in. With NULL, `offset` is a device address, which is not checked. */
    struct pto_buffer *buffer;
    uint64_t offset;              /**< In bytes, of the element whose indices are all 0. */
    uint32_t type;                /**< An enum pto_dtype or an enum pto_block_type. */
    uint32_t rank;                /**< How many of the entries below count; 0 for one element. */
    uint64_t shape[PTO_RANK_MAX]; /**< In elements, and may be 0. A row has whole blocks. */
    /** In bytes; along a row, from block to block. It may be negative, and in an input 0. */
    int64_t stride[PTO_RANK_MAX];
};

/**
 * A view with no gaps, whose rows follow each other. If the arguments of this or of the next two
 * are wrong, they set pto_last_error() and give a view that every operation refuses.
 */
struct pto_tensor pto_tensor_dense(struct pto_buffer *buffer, uint64_t offset, unsigned type,
                                   unsigned rank, const uint64_t *shape);

/** The @p count indices from @p start along one dimension. */
struct pto_tensor pto_tensor_slice(struct pto_tensor tensor, unsigned dimension, uint64_t start,
                                   uint64_t count);

/** The same elements with two dimensions exchanged. */
struct pto_tensor pto_tensor_transpose(struct pto_tensor tensor, unsigned one, unsigned other);

PTO_END_DECLS

#endif
