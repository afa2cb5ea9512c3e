/* SPDX-License-Identifier: MIT */
/* The operations that move elements, over random shapes, strides and types. */
#include "tests/ops/matrix/weights.h"

static const unsigned types[] = {PTO_FP32, PTO_FP16, PTO_BF16, PTO_S8, PTO_S32, PTO_FP64};

static struct array random_input(struct shape shape)
{
    return array_random(RANDOM_OF(types), shape, ANY_LAYOUT, 100);
}

/* Half the time of the input's type. */
static struct array output_for(const struct array *x, struct shape shape)
{
    return array_random(random_below(2) ? x->type : RANDOM_OF(types), shape, ANY_LAYOUT, 100);
}

static void indices_of(struct shape shape, size_t index, size_t at[PTO_RANK_MAX])
{
    for (unsigned d = PTO_RANK_MAX; d-- > 0; index /= shape.size[d])
        at[d] = index % shape.size[d];
}

static void check_rows(bool scatters)
{
    uint64_t a = 1 + random_below(3), b = 1 + random_below(3), table = 1 + random_below(20);
    uint64_t columns = random_shape(3000).size[3], count = random_below(columns < 20 ? 300 : 6);
    struct array x =
        random_input(SHAPE(random_below(2) ? a : 1, b, scatters ? count : table, columns));
    struct array out = output_for(&x, SHAPE(a, b, scatters ? table : count, columns));
    struct array indices = array_new(random_below(2) ? PTO_S32 : PTO_S64,
                                     SHAPE(a, random_below(2) ? b : 1, count), ANY_LAYOUT);
    double *expected = malloc((out.count + 1) * sizeof(double));

    describe_case("%s of %s", scatters ? "a scatter" : "a gather", pto_type_name(x.type));
    memcpy(expected, out.values, out.count * sizeof(double));
    for (size_t i = 0; i < indices.count; i++)
        array_set(&indices, i, (double)random_below(table));
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_rows_params p = {sizeof(p), 0, out.on[side], x.on[side], indices.on[side]};

        assert_ok((scatters ? pto_scatter_rows : pto_gather_rows)(stream_on[side], &p));
    }
    for (size_t n = 0, at[PTO_RANK_MAX]; n < a * b * count * columns; n++) {
        indices_of(SHAPE(a, b, count, columns), n, at);

        size_t index = (size_t)array_at(&indices, 0, at[0], at[1], at[2]);

        expected[scatters ? ((at[0] * b + at[1]) * table + index) * columns + at[3] : n] =
            array_at(&x, at[0], at[1], scatters ? at[2] : index, at[3]);
    }
    array_collect(&out);
    for (size_t n = 0; n < out.count; n++)
        assert_near(&out, n, round_to(out.type, expected[n]), 0);
    free(expected);
    array_free(&x);
    array_free(&out);
    array_free(&indices);
}

static void gather_and_scatter(void **state)
{
    for (unsigned i = 0; i < rounds(100); i++)
        check_rows(i % 2);
}

/* The table is filled by a scatter, or as a copy of random blocks, and read back in reverse. */
static void check_quantised_table(unsigned type, bool scatters)
{
    const struct shape shape = SHAPE(5, 512);
    struct weights source = {array_new(type, shape, DENSE_ROWS)},
                   table = {array_new(type, shape, DENSE_ROWS)};
    struct array values = array_random(PTO_FP32, shape, ANY_LAYOUT, 3);
    struct array out = array_new(PTO_FP32, shape, ANY_LAYOUT),
                 reverse = array_new(PTO_S32, SHAPE(5), DENSE);

    describe_case("a table of %s", pto_type_name(type));
    weights_randomize(&source);
    for (size_t i = 0; i < reverse.count; i++)
        array_set(&reverse, i, 4 - (double)i);
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_rows_params put = {sizeof(put), 0, table.codes.on[side], values.on[side],
                                      reverse.on[side]};
        struct pto_rows_params get = {sizeof(get), 0, out.on[side], table.codes.on[side],
                                      reverse.on[side]};

        if (scatters) {
            assert_ok(pto_copy(stream_on[side], &source.codes.on[side], &values.on[side]));
            assert_ok(pto_scatter_rows(stream_on[side], &put));
        } else {
            assert_ok(pto_copy(stream_on[side], &table.codes.on[side], &source.codes.on[side]));
        }
        assert_ok(pto_gather_rows(stream_on[side], &get));
        if (!scatters)
            assert_ok(pto_copy(stream_on[side], &values.on[side], &table.codes.on[side]));
    }
    array_collect(&out);
    array_collect(&table.codes);
    weights_decode(&source);
    for (size_t n = 0; n < out.count; n++)
        assert_near(&out, n,
                    array_at(&source.codes, 0, 0, scatters ? n / 512 : 4 - n / 512, n % 512), 0);

    /* What was quantised is near its values, and what was dequantised is exactly them. */
    array_collect(&values);
    for (size_t n = 0; n < out.count; n++)
        assert_near(&values, n, source.codes.values[n], scatters ? 0.4 : 0);
    weights_free(&source);
    weights_free(&table);
    array_free(&values);
    array_free(&out);
    array_free(&reverse);
}

static void quantised_tables(void **state)
{
    for (unsigned type = PTO_Q8_0; type <= PTO_MXFP4; type++)
        check_quantised_table(type, false);
    check_quantised_table(PTO_Q8_0, true);
    check_quantised_table(PTO_Q4_0, true);
}

/* The rows around the table are mapped, so only a check can notice. */
static void an_index_out_of_range_is_an_error(void **state)
{
    static const double wrong[] = {5, -1, 0x1p32};
    struct array all = array_random(PTO_FP32, SHAPE(7, 4), DENSE, 1),
                 row = array_random(PTO_FP32, SHAPE(1, 4), DENSE, 1);
    struct array index = array_new(PTO_S64, SHAPE(1), DENSE);
    struct pto_tensor table = pto_tensor_slice(all.on[0], 0, 1, 5);
    struct pto_rows_params gather = {sizeof(gather), 0, row.on[0], table, index.on[0]};
    struct pto_rows_params scatter = {sizeof(scatter), 0, table, row.on[0], index.on[0]};
    char sentence[100];

    for (size_t i = 0; i < COUNT(wrong); i++) {
        array_set(&index, 0, wrong[i]);
        snprintf(sentence, sizeof(sentence),
                 "rows): indices holds %.0f, and must be at least 0 and below 5", wrong[i]);
        assert_ok(pto_gather_rows(stream_on[0], &gather));
        assert_fails(pto_stream_wait(stream_on[0], PTO_FOREVER), -ERANGE, sentence);
        assert_ok(pto_scatter_rows(stream_on[0], &scatter));
        assert_fails(pto_stream_wait(stream_on[0], PTO_FOREVER), -ERANGE, sentence);
    }
    /* The other side has run nothing. */
    array_collect(&all);
    array_collect(&row);
    array_free(&all);
    array_free(&row);
    array_free(&index);
}

static void concatenate(void **state)
{
    for (unsigned i = 0; i < rounds(40); i++) {
        struct shape whole = random_shape(8000), first = whole, second = whole;
        unsigned dimension = random_below(whole.rank),
                 along = PTO_RANK_MAX - whole.rank + dimension;

        first.size[along] = random_below(whole.size[along] + 1);
        second.size[along] -= first.size[along];

        struct array x = random_input(first), y = random_input(second), out = output_for(&x, whole);

        describe_case("a concatenation");
        for (unsigned side = 0; side < SIDES; side++) {
            struct pto_concatenate_params p = {sizeof(p),    0,          dimension,
                                               out.on[side], x.on[side], y.on[side]};

            assert_ok(pto_concatenate(stream_on[side], &p));
        }
        array_collect(&out);
        for (size_t n = 0, at[PTO_RANK_MAX]; n < out.count; n++) {
            indices_of(whole, n, at);

            bool in_y = at[along] >= first.size[along];

            at[along] -= in_y ? first.size[along] : 0;
            assert_near(&out, n,
                        round_to(out.type, array_at(in_y ? &y : &x, at[0], at[1], at[2], at[3])),
                        0);
        }
        array_free(&x);
        array_free(&y);
        array_free(&out);
    }
}

static void check_repeat_or_pad(bool repeats)
{
    struct array x = random_input(random_shape(200));
    struct pto_pad_params pad = {sizeof(pad), .value = -3};
    struct shape shape = x.shape;
    uint64_t start[PTO_RANK_MAX] = {0};

    for (unsigned i = 0, d = PTO_RANK_MAX - shape.rank; i < shape.rank; i++, d++) {
        start[d] = pad.before[i] = repeats ? 0 : random_below(3);
        shape.size[d] += repeats ? shape.size[d] * random_below(5) : start[d] + random_below(3);
    }

    struct array out = output_for(&x, shape);

    describe_case(repeats ? "a repeat" : "a pad");
    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_repeat_params repeat = {sizeof(repeat), 0, out.on[side], x.on[side]};

        pad.out = out.on[side];
        pad.x = x.on[side];
        assert_ok(repeats ? pto_repeat(stream_on[side], &repeat) : pto_pad(stream_on[side], &pad));
    }
    array_collect(&out);
    for (size_t n = 0, at[PTO_RANK_MAX]; n < out.count; n++) {
        bool inside = true;

        indices_of(shape, n, at);
        for (unsigned d = 0; d < PTO_RANK_MAX; d++) {
            at[d] = repeats ? at[d] % x.shape.size[d] : at[d] - start[d];
            inside &= at[d] < x.shape.size[d];
        }
        assert_near(
            &out, n,
            round_to(out.type, inside ? array_at(&x, at[0], at[1], at[2], at[3]) : pad.value), 0);
    }
    array_free(&x);
    array_free(&out);
}

static void repeat_and_pad(void **state)
{
    for (unsigned i = 0; i < rounds(60); i++)
        check_repeat_or_pad(i % 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gather_and_scatter),
        cmocka_unit_test(quantised_tables),
        cmocka_unit_test(an_index_out_of_range_is_an_error),
        cmocka_unit_test(concatenate),
        cmocka_unit_test(repeat_and_pad),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
