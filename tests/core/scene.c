/* SPDX-License-Identifier: MIT */
#include "tests/core/scene.h"

#include "isa/form.h"

void scene_prepare(struct rig *rig)
{
    for (uint32_t word = 0; word < CORE_PAGE_SIZE / 4; word++)
        memcpy(rig->data + 4 * (size_t)word, &word, 4);
    rig->data_rights[UNMAPPED / CORE_PAGE_SIZE] = 0;
    for (uint64_t pe = 0; pe < ISA_PES; pe++) {
        rig->launch.gpr[pe][A0] = 128 * pe;
        rig->launch.gpr[pe][A1] = OUTPUT + 128 * pe;
    }
    rig_set(rig, A2, 32);
    rig_set(rig, A3, UNMAPPED);
}

int scene_setup(void **state)
{
    *state = rig_new(NULL);
    scene_prepare(*state);
    return 0;
}

int scene_setup_two_cores(void **state)
{
    struct rig *rig = rig_new(rig_machine_new(2, 0));

    rig->owns_machine = true;
    scene_prepare(rig);
    *state = rig;
    return 0;
}

int scene_teardown(void **state)
{
    rig_free(*state);
    return 0;
}

void scene_run(struct rig *rig, const char *source)
{
    rig_assemble(rig, "%s", source);
    assert_int_equal(rig_run(rig), ISA_OK);
    assert_int_equal(core_slot_state(rig->slot), ISA_SLOT_IDLE);
}

void scene_refuses(struct rig *rig, const char *before, const char *block, enum isa_rule rule)
{
    rig_assemble(rig, "%s" CHECKPOINT "%s", before, block);
    assert_int_equal(rig_run(rig), ISA_RULE_POST_COMMIT);
    for (int attempt = 0; attempt < 2; attempt++) {
        struct snapshot snapshot = snapshot_take(rig);

        assert_int_equal(rig_resume(rig), rule);
        assert_int_equal(rig->result.pe[0].trap.pc, rig_label(rig, "bad"));
        assert_true(snapshot_matches(snapshot, rig));
    }
}

enum isa_rule scene_header(struct rig *rig, const char *source, struct isa_header *header)
{
    enum isa_rule rule = ISA_OK;
    struct isa_insn insn;
    enum isa_role role;

    rig_assemble(rig, "%s", source);
    for (size_t at = 0; at < rig->launch.code_size; at += insn.length) {
        assert_int_equal(rule, ISA_OK);
        assert_int_equal(isa_block_decode(rig->code + at, rig->launch.code_size - at, &insn, &role),
                         ISA_OK);
        if (role == ISA_ROLE_START)
            isa_header_open(header, &insn, at);
        else
            rule = isa_header_add(header, &insn);
    }
    return rule;
}

void assert_words(const void *words, unsigned count, uint32_t first, uint32_t step)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;

        memcpy(&word, (const uint8_t *)words + 4 * i, 4);
        assert_int_equal(word, (uint32_t)(first + i * step));
    }
}

void assert_poison(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        assert_int_equal(bytes[i], ISA_POISON);
}
