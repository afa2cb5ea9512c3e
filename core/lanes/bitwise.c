// SPDX-License-Identifier: MIT
/* The operations that treat each bit alike, which need no widening: a vector is full of elements.
 */
#include "core/lanes/stage.h"

/* Each of these operations is one of these on 64-bit words, with a mask and a shift. */
enum method {
    AND,
    OR,
    XOR,
    FLIP,  /* a ^ mask */
    LEFT,  /* (a & mask) << count */
    RIGHT, /* a >> count & mask, and the signs extended */
};

struct constants {
    unsigned bits, count;
    uint64_t mask;
    uint64_t signs; /* each element's sign bit, or 0 for an unsigned type */
};

LANES_INLINE vu64 apply(enum method method, const struct constants *k, vu64 a, vu64 b)
{
    vu64 signs = a & k->signs;

    switch (method) {
    case AND:
        return a & b;
    case OR:
        return a | b;
    case XOR:
        return a ^ b;
    case FLIP:
        return a ^ k->mask;
    case LEFT:
        return (a & k->mask) << k->count;
    default:
        /* The difference sets the `count` bits below each sign, which then move up to cover it. */
        return (a >> k->count & k->mask) | (signs - (signs >> k->count)) << 1;
    }
}

/* One row of an operand. A splat is read from `repeated`, at every offset. */
struct row {
    const uint8_t *bytes;
    uint64_t repeated;
    bool splat;
};

LANES_INLINE struct row row_of(const struct num_source *source, unsigned bits, size_t row)
{
    const uint8_t *bytes = num_source_at(source, bits, row, 0).data;

    return (struct row){bytes, source->splat ? num_repeat(num_load(bytes, bits, 0), bits) : 0,
                        source->splat};
}

LANES_INLINE vu64 load(const struct row *row, size_t offset)
{
    return row->splat ? (vu64){0} + row->repeated : (vu64)lanes_load(row->bytes + offset);
}

LANES_INLINE bool sweep(const struct num_job *job, enum method method, struct constants k)
{
    const struct num_target to = job->target;
    const struct num_source left = job->sources[0], right = job->sources[method < FLIP];
    const size_t last = to.cols * k.bits / 8 - LANES_BYTES;

    if (to.cols * k.bits / 8 < LANES_BYTES)
        return LANES > 4 && LANES_NARROWER(num_bitwise)(job);
    for (size_t r = 0; r < to.rows; r++) {
        const struct row a = row_of(&left, k.bits, r), b = row_of(&right, k.bits, r);
        uint8_t *row = (uint8_t *)to.data + r * to.pitch * k.bits / 8;

        for (size_t at = 0; at < last; at += LANES_BYTES)
            lanes_store(row + at, (vu32)apply(method, &k, load(&a, at), load(&b, at)));
        /* The last vector may overlap the one before. */
        lanes_store(row + last, (vu32)apply(method, &k, load(&a, last), load(&b, last)));
    }
    return true;
}

/* NEG and ABS change a float's sign alone, except in HiF8. */
static bool change_sign(const struct num_job *job, unsigned bits)
{
    const struct num_format *format = &num_formats[job->to];
    const uint64_t signs = num_repeat(format->sign << format->padding_bits, bits);

    if (format->coding == NUM_CODING_TAPERED)
        return false;
    if (job->op == NUM_OP_NEG)
        return sweep(job, FLIP, (struct constants){bits, .mask = signs});
    return sweep(job, LEFT, (struct constants){bits, .mask = ~signs});
}

/* The masks keep each element's bits to itself. */
static bool shift_by_scalar(const struct num_job *job, unsigned bits)
{
    const unsigned count = num_load(job->sources[1].data, bits, 0) & (bits - 1);
    const uint64_t sign = isa_dtype_is_signed(job->to) ? UINT64_C(1) << (bits - 1) : 0;
    const struct constants k = {bits, count, num_repeat(num_mask(job->to) >> count, bits),
                                num_repeat(sign, bits)};

    return job->op == NUM_OP_SHL ? sweep(job, LEFT, k) : sweep(job, RIGHT, k);
}

bool LANES_NAME(num_bitwise)(const struct num_job *job)
{
    const unsigned bits = num_bits(job->to);

    if (bits < 8)
        return false;
    switch (job->op) {
    case NUM_OP_AND:
        return sweep(job, AND, (struct constants){bits});
    case NUM_OP_OR:
        return sweep(job, OR, (struct constants){bits});
    case NUM_OP_XOR:
        return sweep(job, XOR, (struct constants){bits});
    case NUM_OP_COPY:
    case NUM_OP_NOT:
        return sweep(job, FLIP,
                     (struct constants){bits, .mask = -(uint64_t)(job->op == NUM_OP_NOT)});
    case NUM_OP_NEG:
    case NUM_OP_ABS:
        return isa_dtype_is_float(job->to) && change_sign(job, bits);
    case NUM_OP_SHL:
    case NUM_OP_SHR:
        return job->sources[1].splat && !job->sources[1].pitch && shift_by_scalar(job, bits);
    default:
        return false;
    }
}
