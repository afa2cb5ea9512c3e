/* SPDX-License-Identifier: MIT */
/* Random nests of loops, ifs, carried tiles and long-lived tiles compute what the host computes. */
#include "tests/builder/fixture.h"

#define PROGRAMS    4000
#define NODES_MAX   256
#define VALUES_MAX  (NODES_MAX * CARRIED_MAX)
#define CARRIED_MAX 4
#define DEPTH_MAX   3
#define RECENT      10

/* A node that is no loop makes value `made`: operand 0 times 3, plus operand 1 or a constant. */
struct node {
    enum {
        CONSTANT,
        COMBINE,
        BEGIN,
        ELSE,
        END
    } kind;
    unsigned made, operand[CARRIED_MAX];
    unsigned carried, passes;
    bool is_if, has_else; /* an `if` takes its first arm when `passes` is not 0 */
};

struct plan {
    uint64_t seed;
    struct pto_builder *b;
    struct node node[NODES_MAX];
    unsigned nodes, values;
    pto_tile tile[VALUES_MAX];
    unsigned visible[VALUES_MAX], visible_count;
    unsigned open[DEPTH_MAX], visible_outside[DEPTH_MAX], depth;
};

static unsigned below(struct plan *plan, unsigned limit)
{
    return next_random(&plan->seed) % limit;
}

static struct node *add_node(struct plan *plan, unsigned kind, unsigned operands, pto_tile *tiles)
{
    struct node *node = &plan->node[plan->nodes++];
    unsigned reach = below(plan, 8) && plan->visible_count > RECENT ? RECENT : plan->visible_count;

    *node = (struct node){kind, plan->values, .carried = operands};
    for (unsigned i = 0; i < operands; i++) {
        node->operand[i] = plan->visible[plan->visible_count - 1 - below(plan, reach)];
        tiles[i] = plan->tile[node->operand[i]];
    }
    return node;
}

static void define(struct plan *plan, const pto_tile *tiles, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        plan->tile[plan->values] = tiles[i];
        plan->visible[plan->visible_count++] = plan->values++;
    }
}

static void add_value(struct plan *plan)
{
    bool combines = plan->visible_count && below(plan, 5);
    pto_tile tiles[2];
    const struct node *node =
        add_node(plan, combines ? COMBINE : CONSTANT, combines ? 2 : 0, tiles);

    tiles[0] = combines ? pto_tadd(plan->b, pto_tmuls(plan->b, tiles[0], pto_imm(3)), tiles[1])
                        : pto_texpands(plan->b, PTO_U32, 1, 1, pto_imm(node->made + 1));
    define(plan, tiles, 1);
}

static void begin_loop(struct plan *plan)
{
    pto_tile tiles[CARRIED_MAX];
    struct node *node = add_node(plan, BEGIN, below(plan, CARRIED_MAX + 1), tiles);

    node->passes = below(plan, 4);
    plan->open[plan->depth] = plan->nodes - 1;
    plan->visible_outside[plan->depth++] = plan->visible_count;
    node->is_if = !below(plan, 2);
    /* a1 is zero, which the builder cannot know. */
    pto_scalar count = pto_reg_plus(below(plan, 2) ? PTO_GPR_A1 : PTO_GPR_ZERO, node->passes);
    enum pto_gpr index = PTO_GPR_A2 + plan->depth;

    if (node->is_if) {
        node->passes %= 2;
        count.offset %= 2;
        pto_if_begin(plan->b, count, PTO_GT, pto_imm(0), tiles, node->carried);
    } else if (below(plan, 2)) {
        pto_loop_begin(plan->b, count, tiles, node->carried);
    } else {
        pto_set(plan->b, index, pto_imm(0));
        pto_while_begin(plan->b, pto_reg(index), PTO_LT, count, tiles, node->carried);
        pto_add(plan->b, index, pto_reg(index), pto_imm(1));
    }
    define(plan, tiles, node->carried);
}

static void end_loop(struct plan *plan)
{
    struct node *begin = &plan->node[plan->open[plan->depth - 1]];
    bool to_else = begin->is_if && !begin->has_else && below(plan, 2);
    pto_tile tiles[CARRIED_MAX];

    add_node(plan, to_else ? ELSE : END, begin->carried, tiles);
    (to_else ? pto_else : begin->is_if ? pto_if_end : pto_loop_end)(plan->b, tiles, begin->carried);
    begin->has_else |= to_else;
    plan->visible_count = plan->visible_outside[plan->depth - 1];
    plan->depth -= !to_else;
    define(plan, tiles, begin->carried);
}

static void generate(struct plan *plan)
{
    add_value(plan);
    for (unsigned i = below(plan, 60); i; i--) {
        unsigned choice = below(plan, 7);

        if (choice == 0 && plan->depth < DEPTH_MAX)
            begin_loop(plan);
        else if (choice == 1 && plan->depth)
            end_loop(plan);
        else
            add_value(plan);
    }
    while (plan->depth)
        end_loop(plan);
}

/* The END or the ELSE that ends the body after a BEGIN or an ELSE. */
static const struct node *end_of(const struct node *node)
{
    for (unsigned depth = 1; depth;) {
        node++;
        if (node->kind == ELSE && depth == 1)
            break;
        depth += (node->kind == BEGIN) - (node->kind == END);
    }
    return node;
}

static void assign(uint32_t *value, unsigned first, const struct node *from)
{
    uint32_t held[CARRIED_MAX];

    for (unsigned i = 0; i < from->carried; i++)
        held[i] = value[from->operand[i]];
    memcpy(value + first, held, from->carried * sizeof(held[0]));
}

static void evaluate(const struct node *node, const struct node *stop, uint32_t *value)
{
    for (; node < stop; node++) {
        if (node->kind != BEGIN) {
            value[node->made] = node->kind == CONSTANT
                                    ? node->made + 1
                                    : 3 * value[node->operand[0]] + value[node->operand[1]];
            continue;
        }

        const struct node *end = end_of(node);

        assign(value, node->made, node);
        for (unsigned pass = 0; pass < node->passes; pass++) {
            evaluate(node + 1, end, value);
            assign(value, node->made, end);
        }
        if (end->kind == ELSE) {
            const struct node *other = end;

            end = end_of(other);
            if (!node->passes) {
                assign(value, other->made, node);
                evaluate(other + 1, end, value);
                assign(value, node->made, end);
            }
        }
        memmove(value + end->made, value + node->made, node->carried * sizeof(*value));
        node = end;
    }
}

static void random_programs_match_the_host(void **state)
{
    const struct fixture *f = *state;
    unsigned too_crowded = 0;

    for (unsigned seed = 0; seed < PROGRAMS; seed++) {
        struct plan plan = {.seed = seed, .b = new_builder()};
        uint32_t value[VALUES_MAX] = {0};

        generate(&plan);

        unsigned count = plan.visible_count < 4 ? plan.visible_count : 4;
        const unsigned *last = plan.visible + plan.visible_count - count;

        for (unsigned i = 0; i < count; i++)
            pto_tstore(plan.b, plan.tile[last[i]], pto_reg_plus(PTO_GPR_A0, 4 * (int64_t)i),
                       pto_imm(0));

        int error = fixture_run(f, plan.b, 0, 0);

        if (error == -ENOSPC) {
            too_crowded++;
            continue;
        }
        assert_ok(error);
        evaluate(plan.node, plan.node + plan.nodes, value);
        for (unsigned i = 0; i < count; i++)
            assert_int_equal(f->words[i], value[last[i]]);
    }
    assert_in_range(too_crowded, 0, PROGRAMS / 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_match_the_host)};

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
