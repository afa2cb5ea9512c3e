/* SPDX-License-Identifier: MIT */
#include "tests/ops/matrix/weights.h"

/* Its exponent field is never all ones, unless the format has numbers there. */
static double small_float(unsigned bits, int exponent_bits, int fraction_bits)
{
    int exponent = (int)(bits >> fraction_bits) % (1 << exponent_bits);
    int fraction = (int)bits % (1 << fraction_bits), bias = (1 << (exponent_bits - 1)) - 1;
    double size = ldexp(fraction + (exponent ? 1 << fraction_bits : 0),
                        (exponent ?: 1) - bias - fraction_bits);

    return bits >> (exponent_bits + fraction_bits) & 1 ? -size : size;
}

static double half_at(const uint8_t *bytes)
{
    return (bytes[1] & 0x7c) == 0x7c ? NAN : small_float(bytes[0] | bytes[1] << 8, 5, 10);
}

static double power_of_two(uint8_t code)
{
    return code == 0xff ? NAN : ldexp(1, code - 127);
}

/* A run of `count` bytes holds `count` elements in its low nibbles, and then as many in the high.
 */
static int nibble(const uint8_t *bytes, unsigned count, unsigned i)
{
    return bytes[i / (2 * count) * count + i % count] >> (i / count % 2 * 4) & 15;
}

static double k_element(const uint8_t *block, unsigned i, int code)
{
    const uint8_t *packed = block + 4 + i / 32 % 4;
    int scale = i < 128 ? packed[0] % 64 : packed[8] % 16 + packed[0] / 64 * 16;
    int minimum = i < 128 ? packed[4] % 64 : packed[8] / 16 + packed[4] / 64 * 16;

    return half_at(block) * scale * code - half_at(block + 2) * minimum;
}

static double block_element(unsigned type, const uint8_t *block, unsigned i)
{
    switch (type) {
    case PTO_Q8_0:
        return half_at(block) * (int8_t)block[2 + i];
    case PTO_Q4_0:
        return half_at(block) * (nibble(block + 2, 16, i) - 8);
    case PTO_Q4_K:
        return k_element(block, i, nibble(block + 16, 32, i));
    case PTO_Q5_K:
        return k_element(block, i,
                         nibble(block + 48, 32, i) + 16 * (block[16 + i % 32] >> i / 32 & 1));
    case PTO_Q6_K:
        return half_at(block + 208) * (int8_t)block[192 + i / 16] *
               (nibble(block, 64, i) - 32 +
                16 * (block[128 + i / 128 * 32 + i % 32] >> i % 128 / 32 * 2 & 3));
    case PTO_MXFP4:
        return power_of_two(block[0]) * small_float(nibble(block + 1, 16, i), 2, 1);
    case PTO_S8:
        return (int8_t)*block;
    case PTO_U8:
        return *block;
    case PTO_S4X2:
        return (nibble(block, 1, i) ^ 8) - 8;
    case PTO_U4X2:
        return nibble(block, 1, i);
    case PTO_E2M1X2:
        return small_float(nibble(block, 1, i), 2, 1);
    case PTO_E8M0:
        return power_of_two(*block);
    default:
        return type == PTO_E4M3 ? small_float(*block, 4, 3) : small_float(*block, 5, 2);
    }
}

static void decode(struct array *array)
{
    unsigned elements = pto_type_block_elements(array->type);

    for (size_t i = 0; i < array->count; i++)
        array->values[i] =
            (float)block_element(array->type, array_bytes(array, 0, i / elements), i % elements);
}

static void randomize(struct array *array)
{
    unsigned type = array->type;

    for (size_t i = 0; i < array->count / pto_type_block_elements(type); i++) {
        uint8_t block[256] = {0};

        for (unsigned at = 0; at < pto_type_block_bytes(type); at++)
            block[at] = random_below(256);
        /* The top bit of an exponent is cleared, which keeps each number finite. */
        if (type == PTO_MXFP4 || type == PTO_E8M0)
            block[0] = 120 + random_below(8);
        else if (type == PTO_E4M3 || type == PTO_E5M2)
            block[0] &= 0xbf;
        else if (type >= PTO_Q8_0)
            block[type == PTO_Q6_K ? 209 : 1] &= 0xa7;
        if (type == PTO_Q4_K || type == PTO_Q5_K)
            block[3] &= 0xa7;
        array_write(array, i, block);
    }
}

static void randomize_numbers(struct array *array)
{
    if (array->type == PTO_E8M0)
        randomize(array);
    for (size_t i = 0; i < array->count && array->type != PTO_E8M0; i++)
        array_set(array, i, random_between(-0.5, 0.5));
}

struct weights weights_new(unsigned type, struct shape shape, size_t groups, bool with_offsets)
{
    struct weights weights = {array_new(type, shape, type >= PTO_Q8_0 ? ANY_LAYOUT : DENSE_ROWS)};

    if (type >= PTO_Q8_0)
        return weights;
    shape.size[3] = groups;
    weights.scales = array_new(random_below(4) ? random_float_type() : PTO_E8M0, shape, ANY_LAYOUT);
    if (with_offsets)
        weights.offsets = array_new(random_float_type(), shape, ANY_LAYOUT);
    return weights;
}

void weights_randomize(struct weights *weights)
{
    randomize(&weights->codes);
    randomize_numbers(&weights->scales);
    randomize_numbers(&weights->offsets);
    weights_decode(weights);
}

void weights_decode(struct weights *weights)
{
    double *values = weights->codes.values;

    decode(&weights->codes);
    if (weights->scales.type == PTO_E8M0)
        decode(&weights->scales);
    for (size_t i = 0; i < weights->codes.count && weights->scales.count; i++) {
        size_t group = i / (weights->codes.count / weights->scales.count);

        values[i] = (float)(values[i] * weights->scales.values[group]);
        if (weights->offsets.count)
            values[i] = (float)(values[i] + weights->offsets.values[group]);
    }
}

void array_drop(struct array *array)
{
    if (array->values)
        array_free(array);
}

void weights_free(struct weights *weights)
{
    array_drop(&weights->codes);
    array_drop(&weights->scales);
    array_drop(&weights->offsets);
}

struct array factor_random(unsigned type, struct shape shape, enum layout layout)
{
    if (type != PTO_E4M3 && type != PTO_E5M2)
        return array_random(type, shape, layout, type >= PTO_S64 ? 32768 : 2);

    struct array array = array_new(type, shape, layout);

    randomize(&array);
    decode(&array);
    return array;
}
