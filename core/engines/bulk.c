/* SPDX-License-Identifier: MIT */
#include "core/engines/bulk.h"

#define VECTOR_BYTES 16
#define WORD_LANES   4 /* 32-bit elements in a vector */

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef uint8_t u8x16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t u16x8 __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t s32x4 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64x2 __attribute__((vector_size(VECTOR_BYTES)));

/* One row of an operand. A splat is read from `repeated`, at every offset. */
struct row {
    const uint8_t *bytes;
    u64x2 repeated;
    bool splat;
};

/* An element's value in each element of a 64-bit word. */
static inline uint64_t repeat(uint64_t value, unsigned bits)
{
    for (; bits < 64; bits *= 2)
        value |= value << bits;
    return value;
}

ALWAYS_INLINE struct row row_of(const struct num_source *source, unsigned bits, size_t row)
{
    const uint8_t *bytes = (const uint8_t *)source->data + row * source->pitch * (bits / 8);
    uint64_t word = source->splat ? repeat(num_load(bytes, bits, 0), bits) : 0;

    return (struct row){bytes, {word, word}, source->splat};
}

ALWAYS_INLINE u64x2 load(const struct row *row, size_t offset)
{
    u64x2 vector = row->repeated;

    if (!row->splat)
        memcpy(&vector, row->bytes + offset, sizeof(vector));
    return vector;
}

ALWAYS_INLINE void store(const struct num_target *target, unsigned bits, size_t row, size_t offset,
                         u64x2 vector)
{
    memcpy((uint8_t *)target->data + row * target->pitch * (bits / 8) + offset, &vector,
           sizeof(vector));
}

/* A shift of whole 64-bit words, with masks that keep each element's bits to itself. */
struct shift {
    unsigned count;
    uint64_t low;   /* in each element, all but the top `count` bits */
    uint64_t signs; /* each element's sign bit, or 0 for an unsigned type */
};

static struct shift shift_by(uint64_t amount, enum isa_dtype dtype)
{
    unsigned bits = isa_dtypes[dtype].bits, count = amount & (bits - 1);

    return (struct shift){
        .count = count,
        .low = repeat(UINT64_MAX >> (64 - bits) >> count, bits),
        .signs = isa_dtype_is_signed(dtype) ? repeat(UINT64_C(1) << (bits - 1), bits) : 0,
    };
}

ALWAYS_INLINE u64x2 bitwise(enum isa_function function, struct shift shift, u64x2 a, u64x2 b)
{
    u64x2 signs = a & shift.signs;

    switch (function) {
    case ISA_FN_AND:
        return a & b;
    case ISA_FN_OR:
        return a | b;
    case ISA_FN_XOR:
        return a ^ b;
    case ISA_FN_SHL:
        return (a & shift.low) << shift.count;
    case ISA_FN_SHR:
        /* The difference sets the `count` bits below each sign, which then move up to cover it. */
        return (a >> shift.count & shift.low) | (signs - (signs >> shift.count)) << 1;
    default:
        return ~a;
    }
}

/* Whether each row of the operand begins where the one before it ends, or it is one scalar. */
static bool is_gapless(const struct num_source *source, size_t columns)
{
    return source->pitch == (source->splat ? 0 : columns);
}

size_t core_bulk_bitwise(enum isa_function function, enum isa_dtype dtype,
                         const struct num_target *target, const struct num_source operand[2])
{
    const struct num_target to = *target;
    const unsigned bits = isa_dtypes[dtype].bits;
    const size_t length = to.cols * (bits / 8) / VECTOR_BYTES * VECTOR_BYTES;
    struct shift shift = {0};

    if (function == ISA_FN_SHL || function == ISA_FN_SHR) {
        if (!operand[1].splat || operand[1].pitch)
            return 0;
        shift = shift_by(num_load(operand[1].data, bits, 0), dtype);
    }

    /* Short rows would spend most of their time on setting up, so they go as one if they can. */
    const bool joined = length == to.pitch * (bits / 8) && is_gapless(&operand[0], to.cols) &&
                        is_gapless(&operand[1], to.cols);
    const size_t rows = joined ? 1 : to.rows, end = joined ? to.rows * length : length;

    for (size_t r = 0; r < rows; r++) {
        const struct row a = row_of(&operand[0], bits, r), b = row_of(&operand[1], bits, r);

        for (size_t at = 0; at < end; at += VECTOR_BYTES)
            store(&to, bits, r, at, bitwise(function, shift, load(&a, at), load(&b, at)));
    }
    return length * 8 / bits;
}

/* Integers in the order of the FP32 values, with both zeros at 0. Marks each NaN in *nans. */
ALWAYS_INLINE s32x4 rank(u64x2 values, s32x4 *nans)
{
    const int32_t infinity = 0x7f800000;
    s32x4 negative = (s32x4)values >> 31, magnitude = (s32x4)values & INT32_MAX;

    *nans |= magnitude > infinity;
    return (magnitude ^ negative) - negative;
}

/* The predicate's bit for each lane of the two vectors that make up one of its bytes. */
static const s32x4 lane_bits[2] = {{0x01, 0x02, 0x04, 0x08}, {0x10, 0x20, 0x40, 0x80}};

ALWAYS_INLINE int32_t any_lane(s32x4 vector)
{
    uint64_t halves = ((u64x2)vector)[0] | ((u64x2)vector)[1];

    return (int32_t)(halves | halves >> 32);
}

size_t core_bulk_compare(unsigned relation, enum isa_dtype dtype,
                         const struct num_target *predicate, const struct num_source operand[2])
{
    const struct num_target to = *predicate;
    const int32_t less = relation & NUM_LESS ? -1 : 0, equal = relation & NUM_EQUAL ? -1 : 0;
    const int32_t greater = relation & NUM_GREATER ? -1 : 0;
    s32x4 nans = {0};

    if (dtype != ISA_FP32 || to.pitch % 8)
        return 0;
    for (size_t r = 0; r < to.rows; r++) {
        const struct row left = row_of(&operand[0], 32, r), right = row_of(&operand[1], 32, r);

        for (size_t byte = 0; byte < to.cols / 8; byte++) {
            s32x4 holds = {0};

            for (size_t half = 0; half < 2; half++) {
                size_t at = (2 * byte + half) * VECTOR_BYTES;
                s32x4 a = rank(load(&left, at), &nans), b = rank(load(&right, at), &nans);

                holds |=
                    (((a < b) & less) | ((a == b) & equal) | ((a > b) & greater)) & lane_bits[half];
            }
            ((uint8_t *)to.data)[r * to.pitch / 8 + byte] = (uint8_t)any_lane(holds);
        }
    }
    /* A NaN may raise a flag, so the caller then does every element again. */
    return any_lane(nans) ? 0 : to.cols / 8 * 8;
}

size_t core_bulk_select(const struct core_tile *predicate, unsigned bits,
                        const struct num_target *target, const struct num_source operand[2])
{
    const struct num_target to = *target;

    if (bits != 32 || predicate->desc.columns % 8)
        return 0;
    for (size_t r = 0; r < to.rows; r++) {
        const struct row chosen = row_of(&operand[0], 32, r), other = row_of(&operand[1], 32, r);
        const uint8_t *choices = predicate->data + r * predicate->desc.columns / 8;

        for (size_t i = 0; i < to.cols / WORD_LANES; i++) {
            u64x2 mask = (u64x2)((lane_bits[i % 2] & choices[i / 2]) != 0);
            size_t at = i * VECTOR_BYTES;

            store(&to, 32, r, at, (load(&chosen, at) & mask) | (load(&other, at) & ~mask));
        }
    }
    return to.cols / WORD_LANES * WORD_LANES;
}
