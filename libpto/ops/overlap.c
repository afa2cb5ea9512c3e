/* SPDX-License-Identifier: MIT */
/*
 * Whether two views share a byte. Counting one up from its first byte and the other down from its
 * last, they do if some sum of index * stride, over the dimensions of both, is the distance between
 * those two bytes. A search from the largest stride down has few choices at each.
 */
#include <stdlib.h>
#include <string.h>

#include "libpto/ops/view.h"

#define TERMS_MAX  (2 * (PTO_RANK_MAX + 1))
#define SEARCH_MAX (1 << 20) /* choices, past which the views count as overlapping */

struct term {
    uint64_t stride, last; /* its index is from 0 to `last` */
    uint64_t reach;        /* the largest sum of this term and those below */
    uint64_t divisor;      /* of all their strides but that of term 0, which is 1 */
};

struct sum {
    struct term term[TERMS_MAX];
    unsigned count;
    long choices;
};

/* Keeps the terms in order of stride. */
static void add_term(struct sum *sum, uint64_t stride, uint64_t last)
{
    unsigned at = sum->count++;

    for (; at && sum->term[at - 1].stride > stride; at--)
        sum->term[at] = sum->term[at - 1];
    sum->term[at] = (struct term){stride, last};
}

static void add_view(struct sum *sum, const struct op_view *view)
{
    add_term(sum, 1, pto_type_block_bytes(view->type) - 1);
    for (unsigned i = 0; i < PTO_RANK_MAX; i++)
        if (view_count(view, i) > 1)
            add_term(sum, llabs(view->stride[i]), view_count(view, i) - 1);
}

static uint64_t common_divisor(uint64_t x, uint64_t y)
{
    while (y) {
        uint64_t rest = x % y;

        x = y;
        y = rest;
    }
    return x;
}

/* Joins each term to the one below, where together they reach every multiple of its stride. */
static void simplify(struct sum *sum)
{
    struct term *kept = NULL;

    for (const struct term *term = sum->term; term < sum->term + sum->count; term++) {
        if (!term->stride)
            continue;
        if (kept && term->stride % kept->stride == 0 &&
            term->stride / kept->stride <= kept->last + 1) {
            kept->last += term->stride / kept->stride * term->last;
            kept->reach += term->stride * term->last;
            continue;
        }

        struct term next = {term->stride, term->last, term->stride * term->last};

        if (kept) {
            next.reach += kept->reach;
            next.divisor = common_divisor(term->stride, kept->divisor);
        }
        kept = kept ? kept + 1 : sum->term;
        *kept = next;
    }
    sum->count = kept - sum->term + 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each term */
static bool reaches(struct sum *sum, unsigned level, uint64_t target)
{
    const struct term *term = &sum->term[level];

    if (target > term->reach || (level && target % term->divisor > sum->term[0].last))
        return false;
    if (!level)
        return true;
    for (uint64_t index = MIN(term->last, target / term->stride) + 1; index-- > 0;) {
        uint64_t rest = target - index * term->stride;

        if (rest > term[-1].reach)
            break;
        if (++sum->choices > SEARCH_MAX || reaches(sum, level - 1, rest))
            return true;
    }
    return false;
}

static bool overlap(const struct op_view *x, const struct op_view *y)
{
    struct span first = view_span(x), second = view_span(y);
    struct sum sum = {0};

    if (MAX(first.start, second.start) >= MIN(first.end, second.end))
        return false;
    add_view(&sum, x);
    add_view(&sum, y);
    simplify(&sum);
    return reaches(&sum, sum.count - 1, second.end - 1 - first.start);
}

static bool is_same(const struct op_view *x, const struct op_view *y)
{
    return x->address == y->address &&
           pto_type_block_bytes(x->type) == pto_type_block_bytes(y->type) &&
           !memcmp(x->shape, y->shape, sizeof(x->shape)) &&
           !memcmp(x->stride, y->stride, sizeof(x->stride));
}

/* Each stride has to pass all that the smaller ones cover. */
static int check_self(const struct op_call *call, const struct op_view *view)
{
    uint64_t covered = pto_type_block_bytes(view->type);
    struct sum sum = {0};

    for (unsigned i = 0; i < PTO_RANK_MAX; i++)
        if (view_count(view, i) > 1)
            add_term(&sum, llabs(view->stride[i]), view_count(view, i) - 1);
    for (const struct term *term = sum.term; term < sum.term + sum.count; term++) {
        if (term->stride < covered)
            return op_refuse(call,
                             "%s overlaps itself: a stride is %" PRIu64
                             " bytes, and must be at least %" PRIu64,
                             view->name, term->stride, covered);
        covered += term->stride * term->last;
    }
    return 0;
}

static int refuse_overlap(const struct op_call *call, const struct op_view *out,
                          const struct op_view *other, bool in_place)
{
    struct span first = view_span(out), second = view_span(other);

    op_refuse(
        call, "%s (%#" PRIx64 " to %#" PRIx64 ") overlaps %s (%#" PRIx64 " to %#" PRIx64 ")%s",
        out->name, (uint64_t)first.start, (uint64_t)first.end, other->name, (uint64_t)second.start,
        (uint64_t)second.end, in_place ? ", and is not the same view" : "");
    return -EADDRINUSE;
}

int view_check_overlaps(const struct op_call *call, const struct op_kind *kind)
{
    for (unsigned i = 0; i < OP_OPERANDS_MAX; i++) {
        const struct op_view *out = &call->view[i];

        if (!(kind->operand[i].flags & OP_OUTPUT) || !out->name || !op_elements(out))
            continue;

        int error = check_self(call, out);

        if (error)
            return error;
        for (unsigned j = 0; j < OP_OPERANDS_MAX; j++) {
            const struct op_view *other = &call->view[j];
            bool in_place = kind->operand[j].flags & OP_IN_PLACE;

            if (j != i && other->name && !(in_place && is_same(out, other)) && overlap(out, other))
                return refuse_overlap(call, out, other, in_place);
        }
    }
    return 0;
}
