/* SPDX-License-Identifier: MIT */
/* The builder can emit every tile operation, and the core accepts what it emits. */
#include "isa/operation.h"
#include "tests/builder/fixture.h"

struct recipe {
    const char *name;       /* or the start of several names */
    const char *sources;    /* a letter of `kinds` each */
    unsigned rows, columns; /* of the result; 0 with none */
    const char *scalars;    /* a: the buffer's address, 0, 1, and f: 1.0 */
    enum pto_dtype dtype;   /* to say outright, with the result's shape, unless 0 */
};

static const struct {
    enum pto_dtype dtype;
    unsigned rows, columns;
} kinds[] = {
    ['f'] = {PTO_FP32, 4, 8},  ['i'] = {PTO_S32, 4, 8},   ['u'] = {PTO_U32, 4, 8},
    ['q'] = {PTO_S8, 4, 8},    ['b'] = {PTO_U8, 4, 1},    ['c'] = {PTO_FP32, 4, 1},
    ['r'] = {PTO_FP32, 1, 8},  ['s'] = {PTO_FP32, 2, 8},  ['p'] = {PTO_FP32, 4, 8}, /* compared */
    ['A'] = {PTO_FP16, 4, 32}, ['V'] = {PTO_FP16, 1, 32}, ['B'] = {PTO_BF16, 32, 8},
    ['E'] = {PTO_E4M3, 4, 32}, ['S'] = {PTO_E8M0, 4, 1},  ['U'] = {PTO_U32, 1, 8},
};

/* The first whose name starts an operation's applies to it. */
static const struct recipe recipes[] = {
    {"TLOAD", "", 4, 8, "a0", PTO_FP32},
    {"TSTORE", "f", 0, 0, "a0"},
    {"TPREFETCH", "", 4, 8, "a0", PTO_FP32},
    {"GMOV", "f", 4, 8, "1"},
    {"MGATHER_MASK", "up", 4, 8, "a", PTO_FP32},
    {"MGATHER_CAS", "uii", 4, 8, "a"},
    {"MGATHER", "u", 4, 8, "a", PTO_FP32},
    {"MSCATTER_MASK", "fup", 0, 0, "a"},
    {"MSCATTER", "fu", 0, 0, "a"},
    {"TMATMUL_MX_BIAS", "ESBr", 4, 8},
    {"TMATMUL_MX_ACC", "fESB", 4, 8},
    {"TMATMUL_MX", "ESB", 4, 8},
    {"TMATMUL_BIAS", "ABr", 4, 8},
    {"TMATMUL_ACC", "fAB", 4, 8},
    {"TMATMUL", "AB", 4, 8},
    {"TGEMV_MX_BIAS", "VBr", 1, 8},
    {"TGEMV_MX_ACC", "rVB", 1, 8},
    {"TGEMV_BIAS", "VBr", 1, 8},
    {"TGEMV_ACC", "rVB", 1, 8},
    {"TGEMV", "VB", 1, 8},
    {"TROWEXPAND$", "c", 4, 8, "", PTO_FP32},
    {"TCOLEXPAND$", "r", 4, 8, "", PTO_FP32},
    {"TROWEXPAND", "fc", 4, 8},
    {"TCOLEXPAND", "fr", 4, 8},
    {"TROW", "f", 4, 1},
    {"TCOL", "f", 1, 8},
    {"TPART", "sf", 4, 8},
    {"TSELS", "pf", 4, 8, "f"},
    {"TSEL", "pff", 4, 8},
    {"TEXPANDS", "", 4, 8, "f", PTO_FP32},
    {"TCONCAT", "fc", 4, 9},
    {"TEXTRACT", "f", 2, 3, "11", PTO_FP32},
    {"TINSERT", "fs", 4, 8, "10"},
    {"TFILLPAD", "s", 4, 8, "f", PTO_FP32},
    {"TIMG2COL", "f", 2, 4, "00", PTO_FP32},
    {"TTRANS", "f", 8, 4},
    {"TCI", "", 1, 5, "10", PTO_S32},
    {"TTRI", "", 4, 8, "10", PTO_FP32},
    {"THISTOGRAM", "ub", 4, 256},
    {"TQUANT", "f", 4, 8, "f1"},
    {"TDEQUANT", "q", 4, 8, "f1"},
    {"TSORT", "f", 4, 8, "1"},
    {"TMRGSORT", "rr", 1, 16},
    {"TGATHER", "fu", 4, 8},
    {"TSCATTER", "rU", 1, 8},
};

static struct recipe recipe_for(const struct isa_operation *operation)
{
    char name[32];

    snprintf(name, sizeof(name), "%s$", operation->name);
    for (size_t i = 0; i < COUNT(recipes); i++)
        if (!strncmp(name, recipes[i].name, strlen(recipes[i].name)))
            return recipes[i];

    const char *three = isa_dtype_in(ISA_FP32, operation->dtypes) ? "fff" : "iii";

    return (struct recipe){NULL, three + 3 - operation->arity.sources, 4, 8,
                           operation->arity.gprs ? "1" : ""};
}

/* An index is zero, and other elements have bits that no operation refuses as a divisor. */
static pto_tile make_source(struct pto_builder *b, int kind)
{
    pto_tile tile =
        pto_tload(b, kinds[kind].dtype, kinds[kind].rows, kinds[kind].columns,
                  pto_reg_plus(PTO_GPR_A0, kind == 'u' || kind == 'U' ? 4096 : 8192), pto_imm(0));

    return kind == 'p' ? pto_tcmp(b, tile, PTO_EQ, tile) : tile;
}

static pto_tile emit(struct pto_builder *b, const char *name, const struct recipe *recipe)
{
    size_t tile_count = strlen(recipe->sources), scalar_count = strlen(recipe->scalars ?: "");
    pto_scalar scalars[3];
    pto_tile tiles[4];

    for (size_t i = 0; i < tile_count; i++)
        tiles[i] = make_source(b, recipe->sources[i]);
    for (size_t i = 0; i < scalar_count; i++) {
        char letter = recipe->scalars[i];

        scalars[i] = letter == 'a'   ? pto_reg(PTO_GPR_A0)
                     : letter == 'f' ? pto_fp32(1)
                                     : pto_imm(letter - '0');
    }
    if (recipe->dtype)
        pto_with_shape(b, recipe->dtype, recipe->rows, recipe->columns);
    return pto_operation(b, name, tiles, tile_count, scalars, scalar_count);
}

static void run(const struct fixture *f, struct pto_builder *b)
{
    const struct pto_feature_map map = {sizeof(map),
                                        .batches = 1,
                                        .depth = 1,
                                        .channel_groups = 1,
                                        .height = 2,
                                        .width = 2,
                                        .channels_per_group = 4,
                                        .filter_height = 1,
                                        .filter_width = 1,
                                        .stride_height = 1,
                                        .stride_width = 1,
                                        .dilation_height = 1,
                                        .dilation_width = 1,
                                        .logical_channels = 4};
    struct pto_launch launch = {sizeof(launch), .pe_mask = PTO_ALL_PES, .feature_map = &map};

    assert_ok(finish(b, &launch.program));
    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(f->buffer));
    assert_ok(pto_context_run(f->context, &launch, NULL));
    pto_program_unref(launch.program);
}

static void every_operation_builds_and_runs(void **state)
{
    const struct fixture *f = *state;

    assert_int_equal(ISA_OPERATION_COUNT, 109);
    memset(f->words + 2048, 0x38, 4096);
    for (unsigned i = 0; i < ISA_OPERATION_COUNT; i++) {
        const struct isa_operation *operation = &isa_operations[i];
        struct recipe recipe = recipe_for(operation);
        struct pto_builder *b = new_builder();
        pto_tile result = emit(b, operation->name, &recipe);
        unsigned rows = pto_tile_rows(b, result), columns = pto_tile_columns(b, result);

        run(f, b);
        assert_int_equal(rows, operation->arity.results ? recipe.rows : 0);
        assert_int_equal(columns, operation->arity.results ? recipe.columns : 0);
    }
}

static void further_results_are_values_too(void **state)
{
    static const float values[] = {3, -1, 7, 2}, sorted[] = {-1, 2, 3, 7}, largest = 21;
    const struct fixture *f = *state;
    struct pto_builder *b = new_builder();
    pto_tile row = pto_tload(b, PTO_FP32, 1, 4, pto_reg(PTO_GPR_A0), pto_imm(0));
    pto_tile three = pto_texpands(b, PTO_FP32, 1, 1, pto_fp32(3));
    pto_tile sort = pto_operation(b, "tsort", &row, 1, NULL, 0);

    pto_with(b, PTO_WITH_ROW_MAX, 1);

    pto_tile product = pto_tmatmul(b, three, row);

    pto_tstore(b, sort, pto_reg_plus(PTO_GPR_A0, 16), pto_imm(0));
    pto_tstore(b, pto_nth_result(b, sort, 1), pto_reg_plus(PTO_GPR_A0, 32), pto_imm(0));
    pto_tstore(b, pto_nth_result(b, product, 1), pto_reg_plus(PTO_GPR_A0, 48), pto_imm(0));
    memcpy(f->words, values, sizeof(values));
    assert_ok(fixture_run(f, b, 0, 0));
    assert_memory_equal(f->words + 4, sorted, sizeof(sorted));
    assert_memory_equal(f->words + 8, ((uint32_t[]){1, 3, 0, 2}), 16);
    assert_memory_equal(f->words + 12, &largest, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_builds_and_runs),
        cmocka_unit_test(further_results_are_values_too),
    };

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
