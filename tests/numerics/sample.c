// SPDX-License-Identifier: MIT
#include "tests/numerics/sample.h"

#include <math.h>
#include <stdlib.h>

#include "core/numerics/packed.h"

bool sample_exhaustively(void)
{
    return getenv("PTO_TEST_EXHAUSTIVE");
}

uint64_t sample_random(void)
{
    static unsigned short seed[3] = {0x5054, 0x4f58, 0x0002};
    uint64_t high = (uint32_t)jrand48(seed);

    return high << 32 | (uint32_t)jrand48(seed);
}

size_t sample_below(size_t limit)
{
    return (sample_random() >> 16) % limit;
}

static uint64_t edgy_field(int bits)
{
    uint64_t ones = bits ? UINT64_MAX >> (64 - bits) : 0;
    unsigned place = bits ? sample_below(bits) : 0;

    switch (sample_below(6)) {
    case 0:
        return (sample_below(5) - 2) & ones;
    case 1:
        return ((ones >> 1) + sample_below(33) - 16) & ones;
    case 2:
        return ((UINT64_C(1) << place) + sample_below(3) - 1) & ones;
    case 3:
        return ((sample_random() << place) + sample_below(3) - 1) & ones;
    default:
        return sample_random() & ones;
    }
}

uint64_t sample_edgy(const struct oracle_type *type)
{
    uint64_t sign = sample_below(2), exponent;

    if (!oracle_is_float(type) || type->bits <= 8)
        return edgy_field(type->bits);
    exponent = edgy_field(type->bits - 1 - type->fraction_bits);
    return (sign << (type->bits - 1) | exponent << type->fraction_bits |
            edgy_field(type->fraction_bits))
           << type->padding;
}

uint64_t sample_moderate(const struct oracle_type *type)
{
    for (;;) {
        uint64_t bits = sample_random() >> (64 - type->bits);

        if (!oracle_is_float(type))
            return bits;
        if (type->bits > 8) {
            uint64_t exponent = type->bias - 4 + sample_below(9);
            uint64_t field = (UINT64_C(2) * type->bias + 1) << type->fraction_bits;

            return ((bits & ~field) | exponent << type->fraction_bits) << type->padding;
        }
        if (fabs(oracle_double(type, bits)) <= 32 &&
            (type->code != ISA_E8M0 || oracle_double(type, bits) >= 0x1p-5))
            return bits;
    }
}

void sample_fill(void *data, enum isa_dtype code, size_t count, size_t rarity)
{
    const struct oracle_type *type = oracle_type(code);

    for (size_t i = 0; i < count; i++) {
        bool edgy = rarity && !sample_below(rarity);

        num_store(data, isa_dtype_bits(code), i, edgy ? sample_edgy(type) : sample_moderate(type));
    }
}
