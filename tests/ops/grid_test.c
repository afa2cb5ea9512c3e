/* SPDX-License-Identifier: MIT */
/* Grids: the caller's program in pieces, on all of a stream's cores. */
#include "tests/ops/harness.h"

#define FRAME(member) pto_reg_plus(PTO_GPR_RA, offsetof(struct pto_grid_frame, member))

#define PIECES 1000 /* more than a first job claims */
#define NEVER  UINT64_MAX

/* Each PE adds argument 0 to the piece's element. The piece that argument 1 names traps. */
static struct pto_program *count_pieces(unsigned pe_mask)
{
    pto_scalar a0 = pto_reg(PTO_GPR_A0), a1 = pto_reg(PTO_GPR_A1), a2 = pto_reg(PTO_GPR_A2);
    struct pto_builder *b = new_builder();
    struct pto_program *program;

    pto_grid_begin(b, pe_mask);
    pto_scalar_load(b, a1.gpr, PTO_U64, FRAME(argument[1]));
    pto_assert(b, a0, PTO_NE, a1);
    pto_scalar_load(b, a1.gpr, PTO_U64, FRAME(tensor[0].address));
    pto_scalar_load(b, a2.gpr, PTO_U64, FRAME(tensor[0].stride[PTO_RANK_MAX - 1]));
    pto_madd(b, a1.gpr, a0, a2, a1);
    pto_scalar_load(b, a2.gpr, PTO_U64, FRAME(argument[0]));
    pto_atomic(b, PTO_ATOMIC_ADD, PTO_GPR_ZERO, PTO_S32, a1, a2);
    pto_grid_end(b);
    assert_ok(finish(b, &program));
    return program;
}

static struct array zeros(uint64_t count)
{
    struct array made = array_new(PTO_S32, SHAPE(count), DENSE);

    for (size_t i = 0; i < count; i++)
        array_set(&made, i, 0);
    return made;
}

static int queue(unsigned side, unsigned pe_mask, const struct array *counts, uint64_t trapping)
{
    struct pto_launch launch = {sizeof(launch), count_pieces(pe_mask), .pe_mask = pe_mask};
    struct pto_grid_step step = {sizeof(step), &launch, .pieces = counts->count,
                                 .argument = {3, trapping}, .tensor = {counts->on[side]}};
    int error = pto_stream_run_grid(stream_on[side], &step);

    pto_program_unref(launch.program);
    return error;
}

static void assert_all(struct array *counts, double value)
{
    array_collect(counts);
    for (size_t i = 0; i < counts->count; i++)
        assert_true(counts->values[i] == value);
    array_free(counts);
}

static void each_pe_runs_each_piece_once(void **state)
{
    struct array counts = zeros(PIECES);

    for (unsigned side = 0; side < SIDES; side++) {
        assert_ok(queue(side, PTO_PE(0), &counts, NEVER));
        assert_ok(queue(side, PTO_ALL_PES, &counts, NEVER));
    }
    assert_all(&counts, 3 + 3 * PTO_PES);
}

static void a_trap_fails_the_step_and_the_next_grid_runs(void **state)
{
    struct array spoiled = zeros(PIECES), counts = zeros(PIECES);

    for (unsigned side = 0; side < SIDES; side++) {
        assert_ok(queue(side, PTO_PE(0), &spoiled, PIECES / 2));
        assert_fails(pto_stream_wait(stream_on[side], PTO_FOREVER), -ENOEXEC, "(grid): Assert");
        assert_ok(queue(side, PTO_PE(0), &counts, NEVER));
    }
    assert_all(&counts, 3);
    array_free(&spoiled);
}

static void a_graph_replaces_a_tensor_with_its_like_alone(void **state)
{
    struct array recorded = zeros(8), actual = zeros(8), longer = zeros(9);

    for (unsigned side = 0; side < SIDES; side++) {
        struct pto_binding binding = {recorded.on[side], actual.on[side]};
        struct pto_graph *graph;

        assert_ok(pto_stream_begin_graph(stream_on[side]));
        assert_ok(queue(side, PTO_PE(0), &recorded, NEVER));
        assert_ok(pto_stream_end_graph(stream_on[side], &graph));
        assert_ok(pto_stream_run_graph(stream_on[side], graph, &binding, 1));
        binding.actual = longer.on[side];
        assert_fails(pto_stream_run_graph(stream_on[side], graph, &binding, 1), -EINVAL,
                     "tensor 0 must keep the type, the shape");
        pto_graph_free(graph);
    }
    assert_all(&actual, 3);
    assert_all(&recorded, 0);
    array_free(&longer);
}

static void a_wrong_step_is_refused(void **state)
{
    struct pto_launch launch = {sizeof(launch)};
    struct pto_grid_step step = {sizeof(step), .pieces = PTO_GRID_PIECES_MAX + UINT64_C(1)};

    assert_ok(finish(new_builder(), &launch.program));
    assert_fails(pto_stream_run_grid(stream_on[0], &step), -EINVAL, "needs a launch");
    step.launch = &launch;
    assert_fails(pto_stream_run_grid(stream_on[0], &step), -EINVAL, "2147483648 pieces");
    step.pieces = 1;
    launch.pe_mask = PTO_PE(1);
    assert_fails(pto_stream_run_grid(stream_on[0], &step), -EINVAL, "not on mask 0x4");
    launch.pe_mask = 0;
    assert_ok(pto_stream_run_grid(stream_on[0], &step));
    assert_fails(pto_stream_wait(stream_on[0], PTO_FOREVER), -EINVAL, "claims no piece");
    pto_program_unref(launch.program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pe_runs_each_piece_once),
        cmocka_unit_test(a_trap_fails_the_step_and_the_next_grid_runs),
        cmocka_unit_test(a_graph_replaces_a_tensor_with_its_like_alone),
        cmocka_unit_test(a_wrong_step_is_refused),
    };

    return cmocka_run_group_tests(tests, harness_open, harness_close);
}
