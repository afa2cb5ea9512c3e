/* SPDX-License-Identifier: MIT */
/* A block for each rule of isa/rules/tile.def, which must break that rule and leave no result. */
#include <string.h>

#include "tests/tiles/script.h"

#define FIRST_RULE 300
#define LAST_RULE  499

/* Sources are loaded, or made by the block that is given; every loaded byte is `fill`. */
struct breach {
    enum isa_rule rule;
    struct block block;
    struct block sources[2];
    uint8_t fill;
    struct isa_feature_map map;
};

#define OP(name) ISA_OP_##name
#define TILE(type, ...)                       \
    {                                         \
        ISA_OP_TLOAD, ISA_##type, __VA_ARGS__ \
    }
#define USUAL TILE(S32, 2, 4)
#define MAP(height, channels) \
    .map = {.batches = 1, 1, 1, (height), 4, 1, 1, 1, 1, 1, 1, 1, .logical_channels = (channels)}

/* clang-format off */
static const struct breach breaches[] = {
    {ISA_RULE_BINDING_ORDER, {OP(TADD), ISA_S32, 2, 4,
        .bindings = "B.IOT t#2, mask=1111\nB.IOT t#1, mask=1111, last, ->t<128B>"}, {USUAL, USUAL}},
    {ISA_RULE_LB0_REQUIRED, {OP(TNEG), ISA_S32, 2}, {USUAL}},
    {ISA_RULE_ZERO_DIMENSION, {OP(TEXPANDS), ISA_S32, SCRIPT_ZERO, 4}},
    {ISA_RULE_DIMENSION_UNUSED, {OP(TSORT), ISA_FP32, 2}, {TILE(FP32, 2, 4)}},
    {ISA_RULE_DATR_REQUIRED, {OP(TQUANT), ISA_FP32, 2, 4}, {TILE(FP32, 2, 4)}},
    {ISA_RULE_DATR_FORBIDDEN, {OP(TPARTADD), ISA_S32, 2, 4, .datr = "NORM"}, {USUAL, USUAL}},
    {ISA_RULE_RESULT_TYPE, {OP(TCVT), ISA_S32, 2, 4, .datr = "E8M0"}, {USUAL}},
    {ISA_RULE_RESULT_TYPE, {OP(TROWEXPANDEXPDIF), ISA_FP32, 2, 4, .datr = "FP16"}, {USUAL, USUAL}},
    {ISA_RULE_BASE_REQUIRED, {OP(MGATHER), ISA_S32, 2, 4}, {USUAL}},
    {ISA_RULE_HISTOGRAM_BYTE, {OP(THISTOGRAM), ISA_U16, .datr = "U32, byte2"}, {USUAL, USUAL}},
    {ISA_RULE_OPERAND_TYPE, {OP(TNEG), ISA_U32, 2, 4}, {USUAL}},
    {ISA_RULE_OPERAND_LAYOUT, {OP(TNEG), ISA_S32, 2, 4}, {TILE(S32, 2, 4, .datr = "ND2DN")}},
    {ISA_RULE_OPERAND_SHAPE, {OP(TROWSUM), ISA_S32, 2, 4, 8}, {USUAL}},
    {ISA_RULE_OPERAND_ROWS, {OP(TCVT), ISA_S32, 2, 4, .datr = "S16"}, {USUAL}},
    {ISA_RULE_OPERAND_UNDEFINED, {OP(TIMG2COL), ISA_S32, 12, 1}, {USUAL}, MAP(3, 1)},
    {ISA_RULE_OPERAND_PREDICATE, {OP(TNOT), ISA_U8, 2, 4}, {USUAL, {OP(TCMPS), ISA_S32, 2, 4}}},
    {ISA_RULE_PREDICATE_REQUIRED, {OP(TSELS), ISA_S32, 2, 4}, {USUAL, USUAL}},
    {ISA_RULE_PREDICATE_CAPACITY, {OP(TCMPS), ISA_U8, 2, 4}, {TILE(U8, 2, 4, 4, 2048)}},
    {ISA_RULE_BROADCAST_SHAPE, {OP(TROWEXPAND), ISA_S32, 2, 4}, {TILE(S32, 2, 1, 4)}},
    {ISA_RULE_PARTIAL_COVERAGE, {OP(TPARTADD), ISA_S32, 2, 4}, {TILE(S32, 1, 4), TILE(S32, 2, 2)}},
    {ISA_RULE_OPERAND_LAYOUT_CODE, {OP(TCVT), ISA_S32, 2, 4, .datr = "DN2ND"}, {USUAL}},
    {ISA_RULE_CANONICALIZE_REQUIRED, {OP(TCVT), ISA_S32, 2, 1},
        {USUAL, {OP(TIMG2COL), ISA_S32, 2, 1}}, MAP(2, 1)},
    {ISA_RULE_CANONICALIZE_ORDINARY, {OP(TCVT), ISA_S32, 2, 4, .datr = "canonicalize"}, {USUAL}},
    {ISA_RULE_CONCAT_SHAPE, {OP(TCONCAT), ISA_S32}, {USUAL, USUAL}},
    {ISA_RULE_EXTRACT_WINDOW, {OP(TEXTRACT), ISA_S32, .gprs = 1, {1}}, {USUAL}},
    {ISA_RULE_INSERT_WINDOW, {OP(TINSERT), ISA_S32, .gprs = 2, {0, 1}}, {USUAL, USUAL}},
    {ISA_RULE_FILL_SHAPE, {OP(TFILLPAD), ISA_S32, 1}, {USUAL}},
    {ISA_RULE_TRANSPOSE_SHAPE, {OP(TTRANS), ISA_S32}, {USUAL}},
    {ISA_RULE_INDEX_TYPE, {OP(TGATHER), ISA_S32, 2, 4}, {USUAL, TILE(U8, 2, 4)}},
    {ISA_RULE_INDEX_SHAPE, {OP(MGATHER), ISA_S32, 1, 4, .gprs = 1}, {USUAL}},
    {ISA_RULE_INDEXED_COLUMNS, {OP(TSCATTER), ISA_S32, 2, 2}, {USUAL, USUAL}},
    {ISA_RULE_MASK_TYPE, {OP(MGATHER_MASK), ISA_S32, 2, 4, .gprs = 1}, {USUAL, TILE(FP32, 2, 4)}},
    {ISA_RULE_SEQUENCE_ROWS, {OP(TCI), ISA_S32, 2, 4}},
    {ISA_RULE_HISTOGRAM_FILTER, {OP(THISTOGRAM), ISA_U32, .size = 2048, .datr = "U32"},
        {TILE(U32, 2, 4), TILE(U8, 2, 4)}},
    {ISA_RULE_SORT_WIDTH, {OP(TSORT), ISA_FP32, 0, 65}, {TILE(FP32, 2, 4)}},
    {ISA_RULE_MERGE_ROWS, {OP(TMRGSORT), ISA_FP32}, {TILE(FP32, 1, 4), TILE(FP32, 2, 4)}},
    {ISA_RULE_PREFETCH_SHAPE, {OP(TPREFETCH), ISA_U8, 129, 128}},
    {ISA_RULE_NO_FEATURE_MAP, {OP(TIMG2COL), ISA_S32, 1, 1}, {USUAL}},
    {ISA_RULE_FEATURE_MAP_FIELD, {OP(TIMG2COL), ISA_S32, 1, 1}, {USUAL}, MAP(2, 2)},
    {ISA_RULE_FEATURE_MAP_SIZE, {OP(TIMG2COL), ISA_S32, 1, 1}, {USUAL}, MAP(9, 1)},
    {ISA_RULE_FEATURE_MAP_WINDOW, {OP(TIMG2COL), ISA_S32, 1, 2}, {USUAL}, MAP(2, 1)},
    {ISA_RULE_DIVISOR_ZERO, {OP(TDIVS), ISA_S32, 2, 4, .gprs = 1, {UINT64_C(1) << 32}}, {USUAL}},
    {ISA_RULE_MALFORMED_VALUE, {OP(TABS), ISA_TF32, 2, 4}, {TILE(TF32, 2, 4)}, 1},
    {ISA_RULE_MALFORMED_VALUE, {OP(TADDS), ISA_HF32, 2, 4, .gprs = 1, {1}}, {TILE(HF32, 2, 4)}},
    {ISA_RULE_FLAG_VALUE, {OP(TSORT), ISA_FP32, .gprs = 1, {2}}, {TILE(FP32, 2, 4)}},
    {ISA_RULE_DIAGONAL_RANGE, {OP(TTRI), ISA_S32, 2, 4, .gprs = 1, {-65536}}},
    {ISA_RULE_QUANTIZE_SCALE, {OP(TDEQUANT), ISA_U8, 2, 4, .datr = "FP32", 1, {0x7f800000}},
        {TILE(U8, 2, 4)}},
    {ISA_RULE_QUANTIZE_ZERO_POINT, {OP(TDEQUANT), ISA_S8, 2, 4, .datr = "FP32", 2, {1, 0xff}},
        {TILE(S8, 2, 4)}},
    {ISA_RULE_INDEX_RANGE, {OP(TGATHER), ISA_S32, 2, 4}, {USUAL, USUAL}, 0xff},
    {ISA_RULE_INDEX_REPEATED, {OP(TSCATTER), ISA_S32, 2, 4}, {USUAL, USUAL}},
    {ISA_RULE_MASK_VALUE, {OP(MGATHER_MASK), ISA_S32, 2, 4, .gprs = 1}, {USUAL, TILE(U8, 2, 4)}, 2},
    {ISA_RULE_MERGE_UNSORTED, {OP(TMRGSORT), ISA_FP16, .gprs = 1, {1}},
        {TILE(FP16, 1, 4), {OP(TTRI), ISA_FP16, 1, 4, .gprs = 2, {2, 1}}}},
};
/* clang-format on */

static void check_breach(struct script *script, const struct breach *breach)
{
    uint8_t values[ISA_TILE_MIN];
    unsigned made = 0;

    memset(values, breach->fill, sizeof(values));
    script->rig->launch.feature_map = breach->map;
    script->rig->launch.has_feature_map = breach->map.batches;
    for (; made < COUNT(breach->sources) && breach->sources[made].rows; made++) {
        if (breach->sources[made].op == ISA_OP_TLOAD)
            script_load(script, breach->sources[made], values);
        else
            script_add(script, breach->sources[made]);
    }
    script_add(script, breach->block);

    const struct isa_rule_info *broken = isa_rule_info(script_run(script));

    assert_string_equal(broken ? broken->name : "none", isa_rule_info(breach->rule)->name);
    assert_int_equal(script->rig->result.pe[0].trap.kind, ISA_TRAP_ILLEGAL_BLOCK);
    assert_int_equal(script->rig->result.counters.tile_blocks, made);
    assert_int_equal(script_tile(script, made + 1)->desc.capacity, 0);
}

static void each_rule_has_a_block_that_breaks_it(void **state)
{
    bool broken[LAST_RULE + 1] = {false};

    for (unsigned i = 0; i < COUNT(breaches); i++) {
        check_breach(*state, &breaches[i]);
        broken[breaches[i].rule] = true;
    }
    for (unsigned id = FIRST_RULE; id <= LAST_RULE; id++)
        if (isa_rule_info(id) && !broken[id])
            fail_msg("no block breaks %s", isa_rule_info(id)->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCRIPT_TEST(each_rule_has_a_block_that_breaks_it)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
