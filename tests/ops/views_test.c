/* SPDX-License-Identifier: MIT */
/* Which tensors an operation takes, and what it says of the others. */
#include "tests/ops/harness.h"

#define BYTES 4096

static struct pto_buffer *buffer;

static struct pto_tensor matrix(uint64_t offset, unsigned type, uint64_t rows, uint64_t columns)
{
    return pto_tensor_dense(buffer, offset, type, 2, (uint64_t[]){rows, columns});
}

static int copy(struct pto_tensor out, struct pto_tensor x)
{
    return pto_copy(stream_on[0], &out, &x);
}

static int open_buffer(void **state)
{
    harness_open(state);
    assert_ok(pto_buffer_new(device_on[0], BYTES, 0, &buffer));
    return 0;
}

static int close_buffer(void **state)
{
    pto_buffer_free(buffer);
    return harness_close(state);
}

static void a_wrong_view_is_refused_with_both_values(void **state)
{
    const struct pto_tensor out = matrix(0, PTO_FP32, 2, 3), good = matrix(64, PTO_FP32, 2, 3);
    struct array foreign = array_new(PTO_FP32, SHAPE(2, 3), DENSE);
    struct pto_tensor x;

    assert_fails(copy(out, matrix(64, PTO_FP32, 2, 4)), -EINVAL,
                 "copy: x is 2x4, which does not broadcast to 2x3");
    assert_fails(copy(out, matrix(BYTES - 20, PTO_FP32, 2, 3)), -EINVAL,
                 "x covers 24 bytes from offset 4076, and its buffer has 4096");
    assert_fails(copy(out, matrix(66, PTO_FP32, 2, 3)), -EINVAL,
                 "the offset of x is 66, and FP32 needs a multiple of 4");
    assert_fails(copy(out, matrix(64, PTO_Q8_0, 2, 3)), -EINVAL,
                 "a row of x has 3 elements, and a block of Q8_0 has 32");
    assert_fails(copy(out, foreign.on[1]), -EINVAL, "x belongs to another device");
    assert_fails(copy(out, pto_tensor_slice(good, 1, 2, 3)), -EINVAL, "x comes from a pto_tensor_");
    assert_fails(copy((struct pto_tensor){0}, good), -EINVAL, "out is missing");
    x = good;
    x.stride[0] = -128;
    assert_fails(copy(out, x), -EINVAL, "from offset -64");
    x.stride[0] = 6;
    assert_fails(copy(out, x), -EINVAL, "a stride of x is 6 bytes");
    x.stride[0] = 8;
    assert_fails(copy(x, out), -EINVAL, "a stride is 8 bytes, and must be at least 12");
    x.stride[0] = INT64_MIN;
    assert_fails(copy(out, x), -EINVAL, "2^63 bytes");
    x.shape[0] = x.shape[1] = UINT64_C(1) << 32;
    assert_fails(copy(out, x), -EINVAL, "fewer than 2^63 elements");
    x.rank = 5;
    assert_fails(copy(out, x), -EINVAL, "x has 5 dimensions, and the most is 4");
    array_free(&foreign);
}

static void a_wrong_operand_is_refused_with_both_values(void **state)
{
    const struct pto_tensor out = matrix(0, PTO_FP32, 2, 3), x = matrix(64, PTO_FP32, 2, 3);
    const struct pto_tensor integers = matrix(128, PTO_S8, 2, 3), wide = matrix(256, PTO_S32, 2, 4);
    struct pto_stream *stream = stream_on[0];

#define REFUSED(call, tag, sentence, ...) \
    assert_fails(call(stream, &(struct tag){sizeof(struct tag), __VA_ARGS__}), -EINVAL, sentence)

    REFUSED(pto_apply, pto_apply_params, "x is FP32 and y is S8", PTO_FN_ADD, 0, out, x, integers);
    REFUSED(pto_apply, pto_apply_params, "x is S8, and must be a floating", PTO_FN_EXP, 0, out,
            integers);
    REFUSED(pto_apply, pto_apply_params, "alpha is 128, which S8", PTO_FN_ADD, 0, out, integers,
            .alpha = 128);
    REFUSED(pto_apply, pto_apply_params, "was given y", PTO_FN_EXP, 0, out, x, x);
    REFUSED(pto_apply, pto_apply_params, "no function 999", 999, 0, out, x);
    REFUSED(pto_chain, pto_chain_params, "input[0][0] is 0x60, and for neg must be a given", 1, 0,
            out, .function = {PTO_FN_NEG}, .input = {{PTO_CHAIN_RESULT}});
    REFUSED(pto_row_softmax, pto_row_softmax_params, "mask is S8, and must be FP32", 0, 0, out, x,
            integers);
    REFUSED(pto_row_softmax, pto_row_softmax_params,
            "sinks is 2x3, which does not broadcast to 2x1", 0, 0, out, x, .sinks = x);
    REFUSED(pto_normalize, pto_normalize_params, "1 channels, which 2 groups", PTO_NORM_GROUP, 0, 2,
            0, out, x);
    REFUSED(pto_reduce, pto_reduce_params, "sum: out is 2x3, and must be 2x1", PTO_REDUCE_SUM, 0,
            out, x);
    REFUSED(pto_argsort, pto_argsort_params, "out is 2x4, and must be 2x3", 0, wide, x);
    REFUSED(pto_rope, pto_rope_params, "3 elements of a row of x would turn", 0, 0, out, x, wide);
    REFUSED(pto_gather_rows, pto_rows_params, "indices is S8, and must be S32 or S64", 0, out, x,
            integers);
    REFUSED(pto_concatenate, pto_concatenate_params, "have 3 and 3 in dimension 1, and out has 3",
            0, 1, out, x, x);
    REFUSED(pto_repeat, pto_repeat_params, "out is Q8_0, and must be a plain", 0,
            matrix(0, PTO_Q8_0, 1, 64), matrix(256, PTO_Q8_0, 1, 32));
    REFUSED(pto_repeat, pto_repeat_params, "out is 2x4, which copies of x, 2x3, do not fill", 0,
            wide, x);
    REFUSED(pto_pad, pto_pad_params, "x has 3 after a border of 2", 0, wide, x, {0, 2});
}

static struct pto_tensor random_view(struct shape shape)
{
    static const unsigned types[] = {PTO_U8, PTO_U16, PTO_U32};
    struct pto_tensor view = {buffer, 0, RANDOM_OF(types), 3};
    int64_t element = pto_type_block_bytes(view.type), stride = element;

    view.offset = BYTES / 2 + element * random_below(40);
    for (unsigned i = 3; i-- > 0;) {
        stride += element * (int64_t)random_below(5);
        view.shape[i] = shape.size[1 + i];
        view.stride[i] = random_below(4) ? stride : -stride;
        stride *= (int64_t)view.shape[i];
    }
    return view;
}

/* Marks a view's bytes, and tells whether any was marked before. */
static bool mark(bool marks[BYTES], const struct pto_tensor *view)
{
    bool seen = false;

    for (uint64_t n = 0; n < view->shape[0] * view->shape[1] * view->shape[2]; n++) {
        uint64_t at = view->offset + n / view->shape[2] / view->shape[1] * view->stride[0] +
                      n / view->shape[2] % view->shape[1] * view->stride[1] +
                      n % view->shape[2] * view->stride[2];

        for (unsigned byte = 0; byte < pto_type_block_bytes(view->type); byte++) {
            seen |= marks[at + byte];
            marks[at + byte] = true;
        }
    }
    return seen;
}

/* Recording a graph checks each operation, and runs none. */
static void exactly_the_views_that_share_a_byte_are_refused(void **state)
{
    unsigned verdicts[2] = {0};
    struct pto_graph *graph;

    assert_ok(pto_stream_begin_graph(stream_on[0]));
    for (unsigned i = 0; i < rounds(8000); i++) {
        struct shape shape = SHAPE(1 + random_below(3), 1 + random_below(4), 2 + random_below(3));
        struct pto_repeat_params p = {sizeof(p), 0, random_view(shape), random_view(shape)};
        bool marks[BYTES] = {0};

        assert_false(mark(marks, &p.out));

        bool overlap = mark(marks, &p.x);

        assert_int_equal(pto_repeat(stream_on[0], &p), overlap ? -EINVAL : 0);
        verdicts[overlap]++;
    }
    assert_ok(pto_stream_end_graph(stream_on[0], &graph));
    pto_graph_free(graph);
    assert_true(verdicts[0] > 100 && verdicts[1] > 100);
}

static void only_the_same_view_may_be_in_place(void **state)
{
    struct pto_tensor square = matrix(0, PTO_FP32, 4, 4);

    assert_ok(copy(square, square));
    assert_fails(copy(square, pto_tensor_transpose(square, 0, 1)), -EINVAL, "not the same view");
    assert_fails(copy(square, pto_tensor_slice(square, 0, 0, 1)), -EINVAL, "overlaps x");
    assert_ok(pto_stream_wait(stream_on[0], PTO_FOREVER));
}

/* Only the pages that are touched take memory, on the embedded core. */
static void a_view_may_span_more_than_two_gigabytes(void **state)
{
    const uint64_t stride = UINT64_C(9) << 28;
    struct pto_buffer *large;

    assert_ok(pto_buffer_new(device_on[1], stride + 4, 0, &large));

    struct pto_tensor ends = {large, 0, PTO_S32, 1, {2}, {(int64_t)stride}};
    const int32_t *words = pto_buffer_get_data(large);

    assert_ok(pto_fill(stream_on[1], &ends, 7));
    assert_ok(pto_stream_wait(stream_on[1], PTO_FOREVER));
    for (unsigned i = 0; i < 2; i++)
        assert_int_equal(words[i * stride / 4], 7);
    pto_buffer_free(large);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_view_is_refused_with_both_values),
        cmocka_unit_test(a_wrong_operand_is_refused_with_both_values),
        cmocka_unit_test(exactly_the_views_that_share_a_byte_are_refused),
        cmocka_unit_test(only_the_same_view_may_be_in_place),
        cmocka_unit_test(a_view_may_span_more_than_two_gigabytes),
    };

    return cmocka_run_group_tests(tests, open_buffer, close_buffer);
}
