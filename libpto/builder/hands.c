/* SPDX-License-Identifier: MIT */
/*
 * `T#n` counts results, so a tile that outlives a loop must lie in a hand that the loop never
 * writes, and a carried tile must have the same age on every pass. Each body therefore has a
 * highest hand, its `keep`. That holds what the body carries and what must outlast its inner loops,
 * which then get only the hands below. Results are steered to where they will be needed, and TMOVs
 * at a loop's edges mend the rest.
 */
#include "libpto/builder/hands.h"

#include "libpto/builder/block.h"

static const char hand_names[] = "TUMN";

static void extend_horizon(struct pto_builder *b, const struct value *value)
{
    struct loop *body = builder_loop(b, value->loop);

    if (value->last_use > body->horizon)
        body->horizon = value->last_use;
}

void hands_prepare(struct pto_builder *b)
{
    uint32_t id = 1;

    for (uint32_t i = 1; i < b->loops.count; i++)
        builder_loop(b, i)->makers =
            builder_loop(b, i - 1)->makers + builder_loop(b, i)->makes_tiles;
    for (uint32_t i = 1; i < b->values.count; i++) {
        struct value *value = builder_value(b, i);
        uint32_t after_loop = builder_loop(b, value->held_by)->end + 1;

        value->spans_loop = builder_loop(b, value->loops_before - 1)->makers !=
                            builder_loop(b, value->loops_before_use - 1)->makers;
        if (value->held_by && value->last_use < after_loop)
            value->last_use = after_loop;
    }
    builder_loop(b, 0)->keep = ISA_HANDS - 1;
    for (uint32_t i = 1; i < b->loops.count; i++) {
        struct loop *loop = builder_loop(b, i);
        const struct loop *parent = builder_loop(b, loop->parent);

        for (; id < b->values.count && builder_value(b, id)->defined < loop->begin; id++)
            if (!builder_value(b, id)->is_shared)
                extend_horizon(b, builder_value(b, id));
        if (loop->then)
            loop->keep = builder_loop(b, loop->then)->keep;
        else
            loop->keep = parent->keep - (loop->makes_tiles && parent->horizon > loop->begin);
    }
}

static bool is_live(const struct hands *hands, uint32_t id)
{
    return builder_value(hands->b, id)->last_use > hands->step;
}

static uint32_t *oldest(struct hands *hands, unsigned hand)
{
    return &hands->window[hand][hands->pushed[hand] % ISA_HAND_DEPTH];
}

static int keep(const struct hands *hands)
{
    return builder_loop(hands->b, hands->loop)->keep;
}

static void place(struct hands *hands, uint32_t id, unsigned hand, uint32_t serial)
{
    struct value *value = builder_value(hands->b, id);

    value->hand = hand;
    value->serial = serial;
    hands->window[hand][serial % ISA_HAND_DEPTH] = id;
}

static void push(struct hands *hands, uint32_t id, int hand)
{
    if (hand < 0 || hand > keep(hands))
        builder_fail(hands->b, -ENOSPC,
                     "a loop writes a hand that holds a tile from outside it; each level of loops "
                     "and ifs that a tile outlives takes one of the four hands, from N down");
    else
        place(hands, id, hand, hands->pushed[hand]++);
}

void hands_push_foreign(struct hands *hands, unsigned hand)
{
    push(hands, 0, (int)hand);
}

static uint8_t selector(struct hands *hands, uint32_t id, const struct step *reader)
{
    const struct value *value = builder_value(hands->b, id);
    uint32_t age = hands->pushed[value->hand] - value->serial;

    if (age <= ISA_HAND_DEPTH)
        return value->hand * ISA_HAND_DEPTH + age - 1;
    builder_fail(hands->b, -ENOSPC,
                 "the result of operation %u (%s) has aged out of its hand: it would be %c#%u at "
                 "operation %u (%s), and a hand keeps %d; keep fewer tiles live, or renew it with "
                 "pto_tmov()",
                 value->number, value->origin, hand_names[value->hand], age, reader->number,
                 reader->name, ISA_HAND_DEPTH);
    return 0;
}

void hands_select(struct hands *hands, const struct step *step)
{
    builder_put_selector(hands->b, selector(hands, step->subject, step));
}

/* Hand T turns over quickly, so a value that has to last tries the others first. */
static int choose_hand(struct hands *hands, const struct value *value)
{
    int count = keep(hands) + 1;
    int first = value->last_use - value->defined > ISA_HAND_DEPTH;

    if (value->spans_loop || value->feeds_back)
        return keep(hands);
    if (value->enters && builder_loop(hands->b, value->enters)->keep >= 0)
        return builder_loop(hands->b, value->enters)->keep;
    for (int i = 0; i < count; i++)
        if (!is_live(hands, *oldest(hands, (first + i) % count)))
            return (first + i) % count;
    return 0;
}

void hands_bind(struct hands *hands, const struct step *step)
{
    struct bindings bindings = {step->mask, step->source_count, step->result_count};
    struct commands commands = {0};

    for (unsigned i = 0; i < step->source_count; i++)
        bindings.source[i] = selector(hands, step->source[i], step);
    for (unsigned i = 0; i < step->result_count; i++) {
        const struct value *result = builder_value(hands->b, step->subject + i);

        push(hands, step->subject + i, choose_hand(hands, result));
        bindings.hand[i] = result->hand;
        bindings.capacity[i] = result->tile.capacity;
    }
    block_encode_bindings(hands->b, &bindings, &commands);
    block_put(hands->b, &commands);
}

/* Appends a TMOV of value `from` to a hand, where it is value `to`. */
static void copy(struct hands *hands, uint32_t from, uint32_t to, int hand)
{
    const struct value *value = builder_value(hands->b, from);
    struct step reader = {.name = "a loop's edge", .number = value->number};
    struct block block = {
        .operation = &isa_operations[ISA_OP_TMOV], .tile_count = 1, .tile = {from}};
    struct bindings bindings = {
        .mask = value->tile.mask,
        .source_count = 1,
        .result_count = 1,
        .source = {selector(hands, from, &reader)},
        .hand = {hand},
        .capacity = {value->tile.capacity},
    };
    struct commands commands = {0};

    if (value->tile.flags & ISA_TILE_PREDICATE)
        builder_fail(hands->b, -EINVAL,
                     "the predicate of operation %u (%s) must move to another hand at a loop, and "
                     "TMOV copies no predicate; compute it where it is used",
                     value->number, value->origin);
    push(hands, to, hand);
    block_take_defaults(hands->b, &block);
    block_take_extents(hands->b, &block);
    block_encode_head(hands->b, &block, &commands);
    block_encode_bindings(hands->b, &bindings, &commands);
    block_put(hands->b, &commands);
}

/*
 * Lists which of the carried tiles in `values` exist, oldest first, and returns how many. They lie
 * in the order in which the body computes them, so that it needs no TMOV.
 */
static unsigned arrange(const struct hands *hands, const struct loop *loop, const uint32_t *values,
                        uint8_t order[ISA_HAND_DEPTH])
{
    const uint32_t *next = loop->then ? builder_loop(hands->b, loop->then)->next : loop->next;
    unsigned count = 0;

    for (unsigned i = 0; i < loop->carried; i++) {
        unsigned at = count;

        if (!values[i])
            continue;
        for (; at && next[order[at - 1]] > next[i]; at--)
            order[at] = order[at - 1];
        order[at] = i;
        count++;
    }
    return count;
}

/* Makes `values` the newest entries of the loop's hand. */
static void gather(struct hands *hands, const struct loop *loop, const uint32_t *values)
{
    uint8_t order[ISA_HAND_DEPTH];
    unsigned count = arrange(hands, loop, values, order);
    bool in_place = loop->keep >= 0;

    for (unsigned i = 0; i < count && in_place; i++) {
        const struct value *value = builder_value(hands->b, values[order[i]]);

        in_place =
            value->hand == loop->keep && value->serial + count == hands->pushed[loop->keep] + i;
    }
    for (unsigned i = 0; i < count && !in_place; i++)
        copy(hands, values[order[i]], 0, loop->keep);
}

/* Gives those entries their names. */
static void name_newest(struct hands *hands, const struct loop *loop, const uint32_t *names)
{
    uint8_t order[ISA_HAND_DEPTH];
    unsigned count = arrange(hands, loop, names, order);

    for (unsigned i = 0; i < count && !hands->b->error; i++)
        place(hands, names[order[i]], loop->keep, hands->pushed[loop->keep] - count + i);
}

/* Moves every live tile out of the hands that a loop will write. */
static void evacuate(struct hands *hands, const struct loop *loop)
{
    for (int hand = 0; hand <= loop->keep; hand++) {
        for (unsigned i = 0; i < ISA_HAND_DEPTH; i++) {
            uint32_t held = hands->window[hand][i];

            if (is_live(hands, held) && builder_value(hands->b, held)->hand == hand)
                copy(hands, held, held, keep(hands));
        }
    }
}

void hands_enter_loop(struct hands *hands, uint32_t id)
{
    const struct loop *loop = builder_loop(hands->b, id);

    /* The second arm of an `if` finds the hands as the first one did. */
    if (loop->makes_tiles && !loop->then) {
        evacuate(hands, loop);
        gather(hands, loop, loop->first);
    }
    name_newest(hands, loop, loop->inside);
    hands->loop = id;
}

void hands_leave_loop(struct hands *hands, uint32_t id)
{
    const struct loop *loop = builder_loop(hands->b, id);
    size_t before = hands->b->code.count;

    gather(hands, loop, loop->next);
    name_newest(hands, loop, loop->after);
    /* A label may follow an arm, and a branch arrives there with no block open. */
    if (loop->kind >= LOOP_THEN && hands->b->code.count != before)
        builder_put(hands->b, ISA_FORM_C_BSTOP, NULL, 0);
    hands->loop = loop->parent;
}

bool hands_any_live(const struct hands *hands)
{
    for (unsigned hand = 0; hand < ISA_HANDS; hand++)
        for (unsigned i = 0; i < ISA_HAND_DEPTH; i++)
            if (is_live(hands, hands->window[hand][i]))
                return true;
    return false;
}

uint32_t hands_results(const struct hands *hands)
{
    uint32_t total = 0;

    for (unsigned hand = 0; hand < ISA_HANDS; hand++)
        total += hands->pushed[hand];
    return total;
}
