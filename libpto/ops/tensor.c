/* SPDX-License-Identifier: MIT */
/* Types, and the calls that make one view from another. */
#include "libpto/ops/view.h"

static const struct block_type {
    const char *name;
    unsigned elements, bytes, alignment;
} block_types[] = {
    {"Q8_0", 32, 34, 2},   {"Q4_0", 32, 18, 2},   {"Q4_K", 256, 144, 2},
    {"Q5_K", 256, 176, 2}, {"Q6_K", 256, 210, 2}, {"MXFP4", 32, 17, 1},
};

/* libpto/ops/matrix/packed.h has their layout. */
static const struct packed_type {
    unsigned type;
    struct block_type block;
} packed_types[] = {
    {PTO_FP32, {"packed FP32", 32, 128, 4}},  {PTO_FP16, {"packed FP16", 32, 64, 2}},
    {PTO_BF16, {"packed BF16", 32, 64, 2}},   {PTO_Q8_0, {"packed Q8_0", 32, 34, 2}},
    {PTO_Q4_0, {"packed Q4_0", 32, 18, 2}},   {PTO_Q4_K, {"packed Q4_K", 256, 148, 2}},
    {PTO_Q5_K, {"packed Q5_K", 256, 276, 2}}, {PTO_Q6_K, {"packed Q6_K", 256, 274, 2}},
    {PTO_MXFP4, {"packed MXFP4", 32, 17, 1}},
};

static const struct pto_tensor invalid = {.rank = RANK_INVALID};

static struct block_type describe(unsigned type)
{
    if (type - PTO_Q8_0 < sizeof(block_types) / sizeof(block_types[0]))
        return block_types[type - PTO_Q8_0];
    for (size_t i = 0; (type & PTO_PACKED) && i < sizeof(packed_types) / sizeof(*packed_types); i++)
        if (type == (packed_types[i].type | PTO_PACKED))
            return packed_types[i].block;

    unsigned bits = pto_dtype_bits(type), bytes = (bits + 7) / 8;

    return (struct block_type){pto_dtype_name(type), bits ? bytes * 8 / bits : 0, bytes, bytes};
}

const char *pto_type_name(unsigned type)
{
    return describe(type).name;
}

unsigned pto_type_block_elements(unsigned type)
{
    return describe(type).elements;
}

unsigned pto_type_block_bytes(unsigned type)
{
    return describe(type).bytes;
}

unsigned type_alignment(unsigned type)
{
    return describe(type).alignment;
}

bool op_is_integer(unsigned type)
{
    return type >= PTO_S64 && type < PTO_DTYPE_NONE && pto_dtype_bits(type) >= 8;
}

bool op_is_float(unsigned type)
{
    return type < PTO_S64 && pto_dtype_bits(type) >= 8;
}

enum pto_dtype op_carrier(unsigned bytes)
{
    return bytes == 8 ? PTO_U64 : bytes == 4 ? PTO_U32 : bytes == 2 ? PTO_U16 : PTO_U8;
}

struct pto_tensor pto_tensor_dense(struct pto_buffer *buffer, uint64_t offset, unsigned type,
                                   unsigned rank, const uint64_t *shape)
{
    struct pto_tensor tensor = {buffer, offset, type, rank};
    struct block_type block = describe(type);
    int64_t stride = block.bytes;

    if (!block.elements) {
        pto_set_error("%u is not a type", type);
        return invalid;
    }
    if (rank > PTO_RANK_MAX) {
        pto_set_error("a tensor has at most %d dimensions, not %u", PTO_RANK_MAX, rank);
        return invalid;
    }
    for (unsigned i = rank; i-- > 0;) {
        tensor.shape[i] = shape[i];
        tensor.stride[i] = stride;
        if (__builtin_mul_overflow(stride, shape[i] / (i == rank - 1 ? block.elements : 1),
                                   &stride)) {
            pto_set_error("a tensor has fewer than 2^63 bytes");
            return invalid;
        }
    }
    return tensor;
}

static bool has_dimension(const struct pto_tensor *tensor, unsigned dimension)
{
    if (tensor->rank > PTO_RANK_MAX)
        return false;
    if (dimension >= tensor->rank)
        pto_set_error("a tensor of rank %u has no dimension %u", tensor->rank, dimension);
    return dimension < tensor->rank;
}

/* The elements that one step of a dimension's stride passes. */
static unsigned granule(const struct pto_tensor *tensor, unsigned dimension)
{
    return dimension == tensor->rank - 1 ? describe(tensor->type).elements ?: 1 : 1;
}

struct pto_tensor pto_tensor_slice(struct pto_tensor tensor, unsigned dimension, uint64_t start,
                                   uint64_t count)
{
    if (!has_dimension(&tensor, dimension))
        return invalid;

    uint64_t size = tensor.shape[dimension], block = granule(&tensor, dimension);

    if (start > size || count > size - start) {
        pto_set_error("a slice of %" PRIu64 " from %" PRIu64 " leaves a dimension of %" PRIu64,
                      count, start, size);
        return invalid;
    }
    if (start % block) {
        pto_set_error("a slice from %" PRIu64 " cuts a block of %" PRIu64, start, block);
        return invalid;
    }
    if ((tensor.type & PTO_PACKED) && dimension + 2 == tensor.rank &&
        (start % PTO_PANEL_ROWS || (start + count < size && count % PTO_PANEL_ROWS))) {
        pto_set_error("a slice of %" PRIu64 " from %" PRIu64 " cuts a panel of %d packed rows",
                      count, start, PTO_PANEL_ROWS);
        return invalid;
    }
    tensor.offset += start / block * (uint64_t)tensor.stride[dimension];
    tensor.shape[dimension] = count;
    return tensor;
}

struct pto_tensor pto_tensor_transpose(struct pto_tensor tensor, unsigned one, unsigned other)
{
    struct pto_tensor result = tensor;

    if (!has_dimension(&tensor, one) || !has_dimension(&tensor, other))
        return invalid;
    if (granule(&tensor, one) != granule(&tensor, other)) {
        pto_set_error("the blocks of %s lie along the last dimension, which cannot move",
                      pto_type_name(tensor.type));
        return invalid;
    }
    result.shape[one] = tensor.shape[other];
    result.shape[other] = tensor.shape[one];
    result.stride[one] = tensor.stride[other];
    result.stride[other] = tensor.stride[one];
    return result;
}
