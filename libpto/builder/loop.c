/* SPDX-License-Identifier: MIT */
/* Loops, the arms of an `if`, and the tiles that they carry. */
#include <string.h>

#include "libpto/builder/block.h"

#define NESTING_MAX 64

static pto_label loop_label(struct pto_builder *b)
{
    pto_label label = pto_label_new(b);

    builder_label(b, label.id)->of_loop = true;
    return label;
}

static bool is_arm(const struct loop *loop)
{
    return loop->kind >= LOOP_THEN;
}

static const char *noun(const struct loop *loop)
{
    return is_arm(loop) ? "if" : "loop";
}

static bool use_carried(struct pto_builder *b, pto_tile tile, uint32_t *id, const char *call)
{
    if (!builder_use(b, tile, call))
        return false;
    *id = tile.id;
    return !builder_value(b, tile.id)->is_shared ||
           builder_fail(b, -EINVAL,
                        "%s carries Local tiles alone: a Shared register keeps its name", call);
}

/* Gives each of `values` a new name, in `names` and for the caller. */
static void rename_carried(struct pto_builder *b, unsigned count, const uint32_t *values,
                           uint32_t *names, pto_tile *carried)
{
    for (unsigned i = 0; i < count; i++) {
        const struct value old = *builder_value(b, values[i]);

        carried[i] = values[i] ? builder_define(b, &old.tile, "a carried tile") : (pto_tile){0};
        names[i] = carried[i].id;
        if (names[i]) {
            builder_value(b, names[i])->carried = true;
            memcpy(builder_value(b, names[i])->extent, old.extent, sizeof(old.extent));
        }
    }
}

/* Makes a copy of `model` the innermost loop. NULL once the builder has failed. */
static struct loop *enter(struct pto_builder *b, const struct loop *model, pto_tile *carried)
{
    struct loop *loop = builder_grow(b, &b->loops, sizeof(*loop), 1);

    if (!loop)
        return NULL;
    *loop = *model;
    loop->parent = b->loop;
    loop->open = true;
    loop->begin = b->steps.count;
    loop->position = b->position;
    b->loop = b->loops.count - 1;
    b->depth++;
    rename_carried(b, loop->carried, loop->first, loop->inside, carried);
    builder_add_step(b, STEP_LOOP_ENTER, b->loop);
    return b->error ? NULL : loop;
}

static struct loop *begin(struct pto_builder *b, enum loop_kind kind, pto_tile *carried,
                          size_t count, const char *call)
{
    struct loop loop = {.kind = kind, .carried = count};

    if (b->depth == NESTING_MAX)
        builder_fail(b, -EINVAL, "loops and ifs nest at most %d deep", NESTING_MAX);
    if (count > ISA_HAND_DEPTH)
        builder_fail(b, -EINVAL, "%s carries at most %d tiles, not %zu",
                     is_arm(&loop) ? "an if" : "a loop", ISA_HAND_DEPTH, count);
    for (size_t i = 0; i < count && !b->error; i++)
        if ((carried[i].id || !is_arm(&loop)) && use_carried(b, carried[i], &loop.first[i], call))
            builder_value(b, loop.first[i])->enters = b->loops.count;
    loop.head = loop_label(b);
    loop.exit = loop_label(b);
    return enter(b, &loop, carried);
}

/* Whether carried tile `i` is at the loop's end what the code after it takes it for. */
static bool check_next(struct pto_builder *b, const struct loop *loop, unsigned i)
{
    uint32_t other = loop->then ? builder_loop(b, loop->then)->next[i] : loop->first[i];
    const struct value *was = builder_value(b, other), *next = builder_value(b, loop->next[i]);
    const char *first_way = loop->then ? "ends the first arm" : "begins the loop";
    const char *second_way = loop->then ? "the second" : "ends it";
    struct isa_shared held = {.tile = was->tile};

    if (loop->kind == LOOP_THEN)
        first_way = "begins the if";
    if (!other)
        return builder_fail(b, -EINVAL,
                            "carried tile %u has no first value, and the if has no pto_else() to "
                            "give it one",
                            i);
    if (was->tile.mask != next->tile.mask || isa_shared_check_write(&held, &next->tile))
        return builder_fail(
            b, -EINVAL,
            "carried tile %u %s as %s and %s as %s; its type, shape, TSize and mask "
            "must stay the same",
            i, first_way, block_describe_tile(&was->tile).text, second_way,
            block_describe_tile(&next->tile).text);
    return builder_same_extents(was, next) ||
           builder_fail(b, -EINVAL,
                        "carried tile %u %s with one run-time shape and %s with another; "
                        "pto_tfillpad() gives it a fixed one",
                        i, first_way, second_way);
}

/* Takes the results of the innermost loop, which must be of the kind that `call` ends. */
static struct loop *take_results(struct pto_builder *b, bool arm, const pto_tile *carried,
                                 size_t count, const char *call)
{
    struct loop *loop = builder_loop(b, b->loop);

    if (!b->depth)
        builder_fail(b, -EINVAL, "%s has no %s", call, arm ? "pto_if_begin()" : "pto_loop_begin()");
    if (is_arm(loop) != arm)
        builder_fail(b, -EINVAL, "%s comes before the end of the %s inside it", call, noun(loop));
    if (count != loop->carried)
        builder_fail(b, -EINVAL, "the %s began with %u carried tiles, and ends with %zu",
                     noun(loop), loop->carried, count);
    for (size_t i = 0; i < count && !b->error; i++)
        if (use_carried(b, carried[i], &loop->next[i], call))
            builder_value(b, loop->next[i])->feeds_back = true;
    return b->error ? NULL : loop;
}

/* With `carried`, the code after the loop follows, and gets names for the results. */
static void leave(struct pto_builder *b, struct loop *loop, pto_tile *carried)
{
    uint32_t id = b->loop;

    if (is_arm(loop))
        builder_close_block(b);
    loop->end = b->steps.count;
    loop->open = false;
    b->loop = loop->parent;
    b->depth--;
    for (unsigned i = 0; carried && i < loop->carried; i++)
        check_next(b, loop, i);
    if (carried)
        rename_carried(b, loop->carried, loop->next, loop->after, carried);
    builder_add_step(b, STEP_LOOP_LEAVE, id);
}

void pto_loop_begin(struct pto_builder *b, pto_scalar count, pto_tile *carried,
                    size_t carried_count)
{
    enum pto_gpr counter = builder_loop_counter(b->counters);

    if (b->counters == PTO_LOOP_DEPTH)
        builder_fail(b, -EINVAL, "loops nest at most %d deep", PTO_LOOP_DEPTH);
    if (count.gpr == PTO_GPR_ZERO && count.offset < 0)
        builder_fail(b, -EINVAL, "a loop cannot run %lld times", (long long)count.offset);
    pto_set(b, counter, count);

    const struct loop *loop = begin(b, LOOP_COUNTED, carried, carried_count, "pto_loop_begin()");

    if (!loop)
        return;
    b->counters++;
    if (count.gpr != PTO_GPR_ZERO || !count.offset) {
        builder_begin_branch(b, ISA_FORM_BSTART_COND, loop->exit);
        builder_put(b, ISA_FORM_SETC_EQI, FIELDS({ISA_F_SRC_L, counter}));
    }
    pto_label_place(b, loop->head);
}

void pto_while_begin(struct pto_builder *b, pto_scalar x, enum pto_compare how, pto_scalar y,
                     pto_tile *carried, size_t carried_count)
{
    struct loop *loop = begin(b, LOOP_WHILE, carried, carried_count, "pto_while_begin()");

    if (!loop)
        return;
    loop->condition = (struct condition){x, how, y};
    builder_branch_if(b, loop->condition, false, loop->exit);
    pto_label_place(b, loop->head);
}

void pto_break_if(struct pto_builder *b, pto_scalar x, enum pto_compare how, pto_scalar y)
{
    const struct loop *loop = builder_loop(b, b->loop);

    while (is_arm(loop))
        loop = builder_loop(b, loop->parent);
    if (!loop->kind)
        builder_fail(b, -EINVAL, "pto_break_if() is not inside a loop");
    else if (loop->carried)
        builder_fail(b, -EINVAL,
                     "pto_break_if() cannot leave a loop that carries tiles; put the test in "
                     "pto_while_begin()");
    else
        builder_branch_if(b, (struct condition){x, how, y}, true, loop->exit);
}

static void count_down(struct pto_builder *b, pto_label head)
{
    enum pto_gpr counter = builder_loop_counter(--b->counters);

    builder_begin_branch(b, ISA_FORM_BSTART_COND, head);
    builder_put(b, ISA_FORM_SUBI,
                FIELDS({ISA_F_DST, counter}, {ISA_F_SRC_L, counter}, {ISA_F_IMM, 1}));
    builder_put(b, ISA_FORM_SETC_NEI, FIELDS({ISA_F_SRC_L, counter}));
    builder_note_write(b, counter);
}

void pto_loop_end(struct pto_builder *b, pto_tile *carried, size_t carried_count)
{
    struct loop *loop = take_results(b, false, carried, carried_count, "pto_loop_end()");

    if (!loop)
        return;
    leave(b, loop, carried);
    if (loop->kind == LOOP_COUNTED)
        count_down(b, loop->head);
    else
        builder_branch_if(b, loop->condition, true, loop->head);
    pto_label_place(b, loop->exit);
}

void pto_if_begin(struct pto_builder *b, pto_scalar x, enum pto_compare how, pto_scalar y,
                  pto_tile *carried, size_t carried_count)
{
    const struct loop *arm = begin(b, LOOP_THEN, carried, carried_count, "pto_if_begin()");

    if (arm)
        builder_branch_if(b, (struct condition){x, how, y}, false, arm->exit);
}

void pto_else(struct pto_builder *b, pto_tile *carried, size_t carried_count)
{
    struct loop *then = take_results(b, true, carried, carried_count, "pto_else()");

    if (then && then->kind == LOOP_ELSE)
        builder_fail(b, -EINVAL, "the if has a pto_else() already");
    if (!then || b->error)
        return;

    struct loop other = {
        .kind = LOOP_ELSE, .then = b->loop, .carried = then->carried, .exit = loop_label(b)};

    memcpy(other.first, then->first, sizeof(other.first));
    leave(b, then, NULL);
    builder_begin_branch(b, ISA_FORM_BSTART_DIRECT, other.exit);
    pto_label_place(b, then->exit);
    enter(b, &other, carried);
}

void pto_if_end(struct pto_builder *b, pto_tile *carried, size_t carried_count)
{
    struct loop *arm = take_results(b, true, carried, carried_count, "pto_if_end()");

    if (!arm)
        return;
    leave(b, arm, carried);
    pto_label_place(b, arm->exit);
}
