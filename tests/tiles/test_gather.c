/* SPDX-License-Identifier: MIT */
/* Faults, masks and lane order in the gathers, the scatters and TPREFETCH. */
#include <string.h>

#include "tests/tiles/script.h"

#define ROWS    3
#define COLUMNS 4
#define LANES   (ROWS * COLUMNS)

/* Two writable pages, then one that is read-only, then one that is not mapped. */
#define BASE      0x1000
#define READ_ONLY 0x2000
#define UNMAPPED  0x3000

struct lanes {
    int32_t index[LANES];
    uint32_t data[LANES], expected[LANES];
    uint8_t mask[LANES];
};

static uint32_t *word(const struct script *script, uint64_t address)
{
    return (uint32_t *)(script->rig->data + address);
}

static struct lanes prepare(struct script *script)
{
    struct lanes lanes;

    script->rig->data_rights[READ_ONLY / CORE_PAGE_SIZE] = RIG_READ;
    script->rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = 0;
    for (uint64_t address = 0; address < UNMAPPED; address += 4)
        *word(script, address) = address + 1;
    for (int i = 0; i < LANES; i++) {
        lanes.index[i] = (i - LANES / 2) * 12;
        lanes.data[i] = 0xd000 + i;
        lanes.expected[i] = *word(script, BASE + lanes.index[i]);
        lanes.mask[i] = 1;
    }
    return lanes;
}

static enum isa_rule run(struct script *script, enum isa_operation_id op, const struct lanes *lanes)
{
    struct block words = {op, ISA_U32, ROWS, COLUMNS};

    if (op == ISA_OP_MSCATTER || op == ISA_OP_MSCATTER_MASK)
        script_load(script, words, lanes->data);
    script_load(script, (struct block){0, ISA_S32, ROWS, COLUMNS}, lanes->index);
    if (op == ISA_OP_MGATHER_MASK || op == ISA_OP_MSCATTER_MASK)
        script_load(script, (struct block){0, ISA_U8, ROWS, COLUMNS}, lanes->mask);
    if (op == ISA_OP_MGATHER_CAS) {
        script_load(script, words, lanes->expected);
        script_load(script, words, lanes->data);
    }
    words.gprs = 1;
    words.gpr[0] = BASE;
    script_add(script, words);
    return script_run(script);
}

static void check_fault(struct script *script, enum isa_operation_id op, unsigned lane,
                        uint64_t address, enum isa_rule rule)
{
    struct lanes lanes = prepare(script);
    unsigned sources = isa_operations[op].arity.sources;
    uint8_t before[SCRIPT_VALUES];

    /* A later lane that is also bad must not be the one reported. */
    lanes.index[LANES - 1] = UNMAPPED + 64 - BASE;
    lanes.index[lane] = address - BASE;
    memcpy(before, script->rig->data, sizeof(before));
    assert_int_equal(run(script, op, &lanes), rule);
    assert_int_equal(script->rig->result.pe[0].trap.fault_address, address);
    assert_memory_equal(script->rig->data, before, sizeof(before));
    assert_int_equal(script_tile(script, sources + 1)->desc.capacity, 0);
    assert_memory_equal(script_tile(script, sources - !isa_operations[op].arity.results)->data,
                        lanes.index, sizeof(lanes.index));
}

static void a_fault_in_any_lane_changes_nothing(void **state)
{
    for (unsigned lane = 0; lane < LANES; lane++) {
        for (enum isa_operation_id op = ISA_OP_MGATHER; op <= ISA_OP_MGATHER_CAS; op++) {
            bool loads = isa_operations[op].arity.results;

            check_fault(*state, op, lane, UNMAPPED,
                        loads ? ISA_RULE_READ_PAGE : ISA_RULE_WRITE_PAGE);
            check_fault(*state, op, lane, BASE + 2, ISA_RULE_DATA_ALIGNMENT);
            /* A compare-and-swap needs the right to write even where it would not. */
            if (!loads || op == ISA_OP_MGATHER_CAS)
                check_fault(*state, op, lane, READ_ONLY, ISA_RULE_WRITE_PAGE);
        }
    }
}

static void a_resumed_exchange_runs_each_lane_once(void **state)
{
    struct script *script = *state;
    struct lanes lanes = prepare(script);

    lanes.index[5] = READ_ONLY - BASE;
    lanes.expected[5] = *word(script, READ_ONLY);
    assert_int_equal(run(script, ISA_OP_MGATHER_CAS, &lanes), ISA_RULE_WRITE_PAGE);
    script->rig->data_rights[READ_ONLY / CORE_PAGE_SIZE] |= RIG_WRITE;
    assert_int_equal(rig_resume(script->rig), ISA_OK);
    assert_memory_equal(script_tile(script, 1)->data, lanes.expected, sizeof(lanes.expected));
    for (unsigned i = 0; i < LANES; i++)
        assert_int_equal(*word(script, BASE + lanes.index[i]), lanes.data[i]);
}

static void a_lane_that_is_masked_off_cannot_fault(void **state)
{
    struct script *script = *state;
    struct lanes lanes = prepare(script);

    lanes.index[2] = UNMAPPED - BASE + 1;
    lanes.mask[2] = lanes.mask[7] = 0;
    assert_int_equal(run(script, ISA_OP_MGATHER_MASK, &lanes), ISA_OK);
    for (unsigned i = 0; i < LANES; i++)
        assert_int_equal(script_payload(script, 1, i), lanes.mask[i] ? lanes.expected[i] : 0);
    assert_int_equal(run(script, ISA_OP_MSCATTER_MASK, &lanes), ISA_OK);
    assert_int_equal(*word(script, BASE + lanes.index[6]), lanes.data[6]);
    assert_int_equal(*word(script, BASE + lanes.index[7]), lanes.expected[7]);
}

static void lanes_on_one_address_run_in_order(void **state)
{
    struct script *script = *state;
    struct lanes lanes = prepare(script);

    /* Each exchange succeeds only if it sees the one before. */
    for (unsigned i = 1; i < LANES; i++) {
        lanes.index[i] = lanes.index[0];
        lanes.expected[i] = lanes.data[i - 1];
    }
    assert_int_equal(run(script, ISA_OP_MGATHER_CAS, &lanes), ISA_OK);
    assert_memory_equal(script_tile(script, 1)->data, lanes.expected, sizeof(lanes.expected));
    prepare(script);
    assert_int_equal(run(script, ISA_OP_MSCATTER, &lanes), ISA_OK);
    assert_int_equal(*word(script, BASE + lanes.index[0]), lanes.data[LANES - 1]);
}

static void tprefetch_faults_at_its_first_bad_element(void **state)
{
    static const struct {
        struct block block;
        enum isa_rule rule;
        uint64_t address;
    } cases[] = {
        {{0, ISA_U32, 3, 4, .gpr = {0, (UNMAPPED - 16) / 8}}, ISA_OK},
        {{0, ISA_U32, 3, 4, .gpr = {4, (UNMAPPED - 16) / 8}}, ISA_RULE_READ_PAGE, UNMAPPED},
        {{0, ISA_U32, 2, 4, .gpr = {8, UNMAPPED / 4}}, ISA_RULE_READ_PAGE, UNMAPPED + 8},
        {{0, ISA_U32, 1, 8192, .gpr = {8}}, ISA_RULE_READ_PAGE, UNMAPPED},
        {{0, ISA_U16, 1, 4, .gpr = {BASE + 1}}, ISA_RULE_DATA_ALIGNMENT, BASE + 1},
        {{0, ISA_U4X2, 2, 2, .gpr = {UNMAPPED - 2, 2}}, ISA_OK},
        {{0, ISA_U4X2, 2, 2, .gpr = {UNMAPPED - 2, 3}}, ISA_RULE_READ_PAGE, UNMAPPED},
    };
    struct script *script = *state;

    prepare(script);
    for (unsigned i = 0; i < COUNT(cases); i++) {
        struct block block = cases[i].block;

        block.op = ISA_OP_TPREFETCH;
        block.gprs = 2;
        script_add(script, block);
        assert_int_equal(script_run(script), cases[i].rule);
        assert_int_equal(script->rig->result.pe[0].trap.fault_address, cases[i].address);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(a_fault_in_any_lane_changes_nothing),
        SCRIPT_TEST(a_resumed_exchange_runs_each_lane_once),
        SCRIPT_TEST(a_lane_that_is_masked_off_cannot_fault),
        SCRIPT_TEST(lanes_on_one_address_run_in_order),
        SCRIPT_TEST(tprefetch_faults_at_its_first_bad_element),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
