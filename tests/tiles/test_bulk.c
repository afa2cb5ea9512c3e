/* SPDX-License-Identifier: MIT */
/* The operations that have a path for whole vectors, on shapes that also leave ragged edges. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/numerics/packed.h"
#include "tests/tiles/script.h"

#define TRIALS 1500

static const enum isa_dtype integers[] = {ISA_S8,  ISA_U8,  ISA_S16, ISA_U16,
                                          ISA_S32, ISA_U32, ISA_S64, ISA_U64};

static unsigned short seed[3];
static uint32_t left[ISA_TILE_MAX / 4], right[ISA_TILE_MAX / 4];

static unsigned below(unsigned limit)
{
    return (uint64_t)nrand48(seed) * limit >> 31;
}

static unsigned power_of_two_above(unsigned value)
{
    return value == 1 ? 1 : 2u << (31 - __builtin_clz(value - 1));
}

/* A shape that fits a tile both as it is and transposed, with new random bits for the operands. */
static struct block any_shape(enum isa_dtype type)
{
    unsigned bits = isa_dtype_bits(type), limit = bits <= 16 ? 64 : 32;
    struct block shape = {.type = type, .rows = 1 + below(limit), .columns = 1 + below(limit)};

    shape.width = power_of_two_above(shape.columns);
    shape.size = ISA_TILE_MAX;
    for (size_t i = 0; i < COUNT(left); i++) {
        left[i] = jrand48(seed);
        right[i] = jrand48(seed);
    }
    return shape;
}

static uint64_t at(const void *values, struct block shape, unsigned row, unsigned column)
{
    return num_load(values, isa_dtype_bits(shape.type), row * shape.columns + column);
}

static void transposes(void **state)
{
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct block shape = any_shape(integers[below(COUNT(integers))]);

        script_load(*state, shape, left);
        script_add(*state, (struct block){ISA_OP_TTRANS, shape.type, shape.columns, shape.rows,
                                          power_of_two_above(shape.rows), shape.size});
        assert_int_equal(script_run(*state), ISA_OK);
        for (unsigned i = 0; i < shape.rows; i++)
            for (unsigned j = 0; j < shape.columns; j++)
                assert_int_equal(script_result(*state, j, i), at(left, shape, i, j));
    }
}

static uint64_t bitwise(char symbol, enum isa_dtype type, uint64_t a, uint64_t b)
{
    unsigned bits = isa_dtypes[type].bits;
    bool negative = isa_dtype_is_signed(type) && a >> (bits - 1);
    uint64_t ones = UINT64_MAX >> (64 - bits);

    /* clang-format off */
    switch (symbol) {
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '<': return a << b % bits & ones;
    case '>': return a >> b % bits | (negative ? ones ^ ones >> b % bits : 0);
    default:  return a ^ ones;
    }
    /* clang-format on */
}

static void bitwise_operations(void **state)
{
    static const struct {
        enum isa_operation_id op;
        char symbol;
        bool scalar;
    } forms[] = {
        {ISA_OP_TAND, '&'},        {ISA_OP_TANDS, '&', true}, {ISA_OP_TOR, '|'},
        {ISA_OP_TORS, '|', true},  {ISA_OP_TXOR, '^'},        {ISA_OP_TXORS, '^', true},
        {ISA_OP_TSHL, '<'},        {ISA_OP_TSHLS, '<', true}, {ISA_OP_TSHR, '>'},
        {ISA_OP_TSHRS, '>', true}, {ISA_OP_TNOT, '~'},
    };

    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct block shape = any_shape(integers[below(COUNT(integers))]), block = shape;
        unsigned form = below(COUNT(forms));

        block.op = forms[form].op;
        block.gprs = forms[form].scalar;
        block.gpr[0] = at(right, shape, 0, 0);
        script_load(*state, shape, left);
        if (isa_operations[block.op].arity.sources == 2)
            script_load(*state, shape, right);
        script_add(*state, block);
        assert_int_equal(script_run(*state), ISA_OK);
        for (unsigned r = 0; r < shape.rows; r++)
            for (unsigned c = 0; c < shape.columns; c++)
                assert_int_equal(script_result(*state, r, c),
                                 bitwise(forms[form].symbol, shape.type, at(left, shape, r, c),
                                         block.gprs ? block.gpr[0] : at(right, shape, r, c)));
    }
}

static const char *const relations[] = {"EQ", "NE", "LT", "GT", "LE", "GE"};

static bool holds(unsigned relation, uint32_t left_bits, uint32_t right_bits)
{
    float a, b;

    memcpy(&a, &left_bits, sizeof(a));
    memcpy(&b, &right_bits, sizeof(b));
    return (bool[]){a == b,
                    a != b,
                    isless(a, b),
                    isgreater(a, b),
                    islessequal(a, b),
                    isgreaterequal(a, b)}[relation];
}

/* Few enough values for ties: zeros, subnormals, ones, the greatest numbers and infinities. */
static uint32_t any_float(void)
{
    static const uint32_t magnitudes[] = {0, 1, 0x3f800000, 0x3f800001, 0x7f7fffff, 0x7f800000};

    return magnitudes[below(COUNT(magnitudes))] | below(2) << 31;
}

static void compares_and_selects(void **state)
{
    struct script *script = *state;

    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct block shape = any_shape(ISA_FP32), block = shape;
        unsigned relation = below(COUNT(relations)), count = shape.rows * shape.columns;
        bool scalar = below(2), signaling = !below(4);

        for (unsigned i = 0; i < count; i++) {
            left[i] = any_float();
            right[i] = scalar && i ? right[0] : any_float();
        }
        if (signaling)
            left[below(count)] = 0x7f800001;
        script_load(script, shape, left);
        script_load(script, shape, right);
        block.op = scalar ? ISA_OP_TCMPS : ISA_OP_TCMP;
        block.gprs = scalar;
        block.gpr[0] = right[0];
        block.datr = relations[relation];
        block.bindings = scalar ? "B.IOT t#2, mask=1111, last, ->u<8KB>"
                                : "B.IOT t#2, t#1, mask=1111, last, ->u<8KB>";
        script_add(script, block);
        block.op = scalar ? ISA_OP_TSELS : ISA_OP_TSEL;
        block.datr = NULL;
        block.bindings = scalar
                             ? "B.IOT u#1, t#2, mask=1111, last, ->t<8KB>"
                             : "B.IOT u#1, t#2, mask=1111\n B.IOT t#1, mask=1111, last, ->t<8KB>";
        script_add(script, block);
        assert_int_equal(script_run(script), ISA_OK);
        assert_int_equal(script->rig->result.numeric_flags, signaling);

        const uint8_t *predicate = rig_tile(script->rig, 0, 1, 1)->data;

        for (unsigned i = 0; i < count; i++) {
            unsigned r = i / shape.columns, c = i % shape.columns, bit = r * shape.width + c;
            bool expected = holds(relation, left[i], right[i]);

            assert_int_equal(predicate[bit / 8] >> bit % 8 & 1, expected);
            assert_int_equal(script_result(script, r, c), expected ? left[i] : right[i]);
        }
    }
}

static void triangles(void **state)
{
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct block block = any_shape(trial % 2 ? ISA_S16 : ISA_U32);
        int diagonal = (int)below(140) - 70;
        bool upper = below(2);

        block.op = ISA_OP_TTRI;
        block.gprs = 2;
        block.gpr[0] = (int64_t)diagonal;
        block.gpr[1] = upper;
        script_add(*state, block);
        assert_int_equal(script_run(*state), ISA_OK);
        for (int r = 0; r < (int)block.rows; r++)
            for (int c = 0; c < (int)block.columns; c++)
                assert_int_equal(script_result(*state, r, c),
                                 upper ? c - r >= diagonal : c - r <= diagonal);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(transposes),
        SCRIPT_TEST(bitwise_operations),
        SCRIPT_TEST(compares_and_selects),
        SCRIPT_TEST(triangles),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
