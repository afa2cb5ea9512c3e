/* SPDX-License-Identifier: MIT */
/* The allocator of addresses by itself, on spaces small enough to be used up. */
#include <stdlib.h>

#include "libpto/runtime/space.h"
#include "tests/builder/fixture.h"

static uint64_t take(struct space *space, struct range *range, uint64_t size)
{
    range->size = size;
    assert_true(space_choose(space, size, 0, &range->address));
    assert_int_equal(space_insert(space, range), 0);
    return range->address;
}

static void an_address_comes_back_only_after_all_the_others(void **state)
{
    struct space space = {.start = 100, .end = 121, .gap = 1};
    struct range kept, passing;
    uint64_t address;

    assert_int_equal(take(&space, &kept, 3), 101);
    for (unsigned i = 0; i < 10; i++) {
        assert_int_equal(take(&space, &passing, 3), 105 + 4 * (i % 4));
        space_remove(&space, &passing);
    }
    assert_false(space_choose(&space, 16, 0, &address));
    assert_int_equal(take(&space, &passing, 15), 105);
    space_remove(&space, &passing);
    space_remove(&space, &kept);
}

static void neighbours_and_overlaps_agree_with_a_plain_search(void **state)
{
    struct range ranges[64] = {0};
    struct space space = {0};
    uint64_t seed = 1;

    for (unsigned round = 0; round < 20000; round++) {
        struct range *range = &ranges[next_random(&seed) % COUNT(ranges)];
        const struct range wanted = {next_random(&seed) % 500, 1 + next_random(&seed) % 9};
        struct neighbours plain = {0}, found = space_find(&space, wanted.address);
        bool overlaps = false;

        for (struct range *r = ranges; r < ranges + COUNT(ranges); r++) {
            if (!r->size)
                continue;
            overlaps |=
                r->address < wanted.address + wanted.size && wanted.address < r->address + r->size;
            if (r->address > wanted.address)
                plain.above = plain.above && plain.above->address < r->address ? plain.above : r;
            else if (r->address + r->size <= wanted.address)
                plain.below = plain.below && plain.below->address > r->address ? plain.below : r;
            else
                plain.at = r;
        }
        if (plain.at)
            plain.below = plain.above = NULL;
        assert_memory_equal(&found, &plain, sizeof(plain));

        if (range->size) {
            space_remove(&space, range);
            range->size = 0;
            continue;
        }
        *range = wanted;
        assert_int_equal(space_insert(&space, range), overlaps ? -EEXIST : 0);
        range->size = overlaps ? 0 : range->size;
    }
    for (size_t i = 0; i < COUNT(ranges); i++) {
        if (ranges[i].size)
            space_remove(&space, &ranges[i]);
    }
}

/* At a cost that grew with the square, this would take hours. */
static void a_million_ranges_come_and_go(void **state)
{
    const size_t count = 1000000;
    struct range *ranges = calloc(count, sizeof(*ranges));
    struct space space = {.end = UINT64_C(1) << 48, .gap = 1};

    for (size_t i = 0; i < count; i++)
        assert_int_equal(take(&space, &ranges[i], 1), 2 * i + 1);
    for (size_t i = 0; i < count; i++)
        space_remove(&space, &ranges[i]);
    assert_null(space.tree);
    free(ranges);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_comes_back_only_after_all_the_others),
        cmocka_unit_test(neighbours_and_overlaps_agree_with_a_plain_search),
        cmocka_unit_test(a_million_ranges_come_and_go),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
