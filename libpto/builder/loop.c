/* SPDX-License-Identifier: MIT */
/* Counted loops, and the tiles that they carry. */
#include "libpto/builder/builder.h"

#include "libpto/builder/block.h"

static pto_label loop_label(struct pto_builder *b)
{
    pto_label label = pto_label_new(b);

    builder_label(b, label.id)->of_loop = true;
    return label;
}

static void begin_branch(struct pto_builder *b, pto_label target)
{
    builder_add_step(b, STEP_BRANCH, target.id);
    builder_put(b, ISA_FORM_BSTART_COND, NULL, 0);
    b->open = OPEN_OTHER;
}

static bool use_carried(struct pto_builder *b, const pto_tile *carried, size_t count, uint32_t *ids,
                        const char *reader)
{
    for (size_t i = 0; i < count; i++) {
        if (!builder_use(b, carried[i], reader))
            return false;
        if (builder_value(b, carried[i].id)->is_shared)
            return builder_fail(b, -EINVAL,
                                "a loop carries Local tiles alone: a Shared register "
                                "keeps its name from pass to pass");
        ids[i] = carried[i].id;
    }
    return true;
}

/* Gives the carried tiles new names, and returns the first. */
static uint32_t rename_carried(struct pto_builder *b, pto_tile *carried, size_t count)
{
    uint32_t first = b->values.count;

    for (size_t i = 0; i < count; i++) {
        carried[i] = builder_define(b, &builder_value(b, carried[i].id)->tile, "a carried tile");
        builder_value(b, carried[i].id)->carried = true;
    }
    return first;
}

static bool may_begin(struct pto_builder *b, pto_scalar count, size_t carried_count)
{
    if (b->depth == PTO_LOOP_DEPTH)
        return builder_fail(b, -EINVAL, "loops nest at most %d deep", PTO_LOOP_DEPTH);
    if (carried_count > ISA_HAND_DEPTH)
        return builder_fail(b, -EINVAL, "a loop carries at most %d tiles, not %zu", ISA_HAND_DEPTH,
                            carried_count);
    if (count.gpr == PTO_GPR_ZERO && count.offset < 0)
        return builder_fail(b, -EINVAL, "a loop cannot run %lld times", (long long)count.offset);
    return !b->error;
}

void pto_loop_begin(struct pto_builder *b, pto_scalar count, pto_tile *carried,
                    size_t carried_count)
{
    struct loop loop = {.parent = b->loop, .open = true, .carried = carried_count};
    enum pto_gpr counter = builder_loop_counter(b->depth);

    if (!may_begin(b, count, carried_count) ||
        !use_carried(b, carried, carried_count, loop.first, "pto_loop_begin()"))
        return;
    pto_set(b, counter, count);
    loop.head = loop_label(b);
    loop.exit = loop_label(b);
    loop.begin = b->steps.count;
    if (!builder_grow(b, &b->loops, sizeof(loop), 1))
        return;
    b->loop = b->loops.count - 1;
    b->depth++;
    for (size_t i = 0; i < carried_count; i++)
        builder_value(b, loop.first[i])->enters = b->loop;
    loop.inside = rename_carried(b, carried, carried_count);
    *builder_loop(b, b->loop) = loop;

    builder_add_step(b, STEP_LOOP_ENTER, b->loop);
    if (count.gpr != PTO_GPR_ZERO || !count.offset) {
        begin_branch(b, loop.exit);
        builder_put(b, ISA_FORM_SETC_EQI, FIELDS({ISA_F_SRC_L, counter}));
    }
    pto_label_place(b, loop.head);
}

static bool check_next(struct pto_builder *b, const struct loop *loop, unsigned i)
{
    const struct isa_tile *first = &builder_value(b, loop->first[i])->tile;
    const struct isa_tile *next = &builder_value(b, loop->next[i])->tile;
    struct isa_shared began = {.tile = *first};

    if (first->mask == next->mask && isa_shared_check_write(&began, next) == ISA_OK)
        return true;
    return builder_fail(b, -EINVAL,
                        "carried tile %u begins the loop as %s and ends it as %s; its type, shape, "
                        "TSize and mask must stay the same",
                        i, block_describe_tile(first).text, block_describe_tile(next).text);
}

void pto_loop_end(struct pto_builder *b, pto_tile *carried, size_t carried_count)
{
    struct loop *loop = builder_loop(b, b->loop);

    if (!b->depth)
        builder_fail(b, -EINVAL, "pto_loop_end() has no pto_loop_begin()");
    if (carried_count != loop->carried)
        builder_fail(b, -EINVAL, "the loop began with %u carried tiles, and ends with %zu",
                     loop->carried, carried_count);
    if (b->error || !use_carried(b, carried, carried_count, loop->next, "pto_loop_end()"))
        return;
    for (unsigned i = 0; i < carried_count && check_next(b, loop, i); i++)
        builder_value(b, loop->next[i])->feeds_back = true;

    uint32_t id = b->loop;
    enum pto_gpr counter = builder_loop_counter(--b->depth);

    loop->end = b->steps.count;
    loop->open = false;
    b->loop = loop->parent;
    loop->after = rename_carried(b, carried, carried_count);
    builder_add_step(b, STEP_LOOP_REPEAT, id);
    begin_branch(b, loop->head);
    builder_put(b, ISA_FORM_SUBI,
                FIELDS({ISA_F_DST, counter}, {ISA_F_SRC_L, counter}, {ISA_F_IMM, 1}));
    builder_put(b, ISA_FORM_SETC_NEI, FIELDS({ISA_F_SRC_L, counter}));
    pto_label_place(b, loop->exit);
}
