/* SPDX-License-Identifier: MIT */
/* Long sweeps through a port, against a plain array, wherever the host keeps the pages. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "core/memory/port.h"
#include "core/numerics/vector.h"

#define SPACE (2 * CORE_COLD_SWEEP)

struct space {
    struct core_port port;
    struct core_memory memory;
    struct isa_reservation reservations[ISA_PES];
    uint64_t swap; /* a page lies at its number with these bits inverted */
    _Alignas(CORE_PAGE_SIZE) uint8_t host[SPACE];
    uint8_t expected[SPACE];
};

static uint8_t *page_at(struct space *space, uint64_t address)
{
    return space->host + (address ^ space->swap * CORE_PAGE_SIZE);
}

static void *find_page(void *opaque, uint64_t address, enum core_right right, size_t *size)
{
    struct space *space = opaque;
    const uint64_t together = space->swap ? (space->swap & -space->swap) * CORE_PAGE_SIZE : SPACE;

    if (address >= SPACE)
        return NULL;
    *size = together - address % together;
    return page_at(space, address);
}

static int set_up(void **state)
{
    struct space *space = aligned_alloc(CORE_PAGE_SIZE, sizeof(*space));

    assert_non_null(space);
    memset(space, 0, sizeof(*space));
    space->memory = (struct core_memory){space, find_page};
    *state = space;
    return 0;
}

static int tear_down(void **state)
{
    struct space *space = *state;

    num_limit_path(NUM_PATH_BEST);
    core_port_destroy(&space->port);
    free(space);
    return 0;
}

static void begin(struct space *space, uint64_t swap)
{
    static uint32_t random = 1;

    space->swap = swap;
    core_port_attach(&space->port, &space->memory, space->reservations);
    for (size_t i = 0; i < SPACE; i++) {
        random = random * 1664525 + 1013904223;
        space->expected[i] = random >> 24;
    }
    for (uint64_t address = 0; address < SPACE; address += CORE_PAGE_SIZE)
        memcpy(page_at(space, address), space->expected + address, CORE_PAGE_SIZE);
}

static void assert_memory_as_expected(struct space *space)
{
    for (uint64_t address = 0; address < SPACE; address += CORE_PAGE_SIZE)
        assert_memory_equal(page_at(space, address), space->expected + address, CORE_PAGE_SIZE);
}

/* Inverts memory from `address` on, `size` bytes to a block. Returns where it stopped. */
static uint64_t invert(struct space *space, uint64_t address, size_t size)
{
    uint8_t bytes[2 * ISA_TILE_MAX];

    for (; address + size + ISA_TILE_MAX <= SPACE; address += size) {
        assert_true(core_read(&space->port, address, bytes, size));
        assert_int_equal(memcmp(bytes, space->expected + address, size), 0);
        for (size_t i = 0; i < size; i++)
            space->expected[address + i] = bytes[i] ^= 0xff;
        core_port_defer(&space->port);
        assert_true(core_write(&space->port, address, bytes, size));
        core_port_commit(&space->port);
    }
    return address;
}

static void sweeps_move_every_byte(void **state)
{
    static const size_t sizes[] = {4096, 4160, ISA_TILE_MAX - 4, ISA_TILE_MAX, 12288 + 64};
    static const uint64_t starts[] = {0, 4, 64};

    for (enum num_path path = NUM_PATH_PLAIN; path <= NUM_PATH_AVX2; path++) {
        num_limit_path(path);
        for (uint64_t swap = 0; swap < 3; swap++) {
            begin(*state, swap);
            for (size_t size = 0; size < sizeof(sizes) / sizeof(sizes[0]); size++) {
                for (size_t start = 0; start < sizeof(starts) / sizeof(starts[0]); start++) {
                    invert(*state, starts[start], sizes[size]);
                    assert_memory_as_expected(*state);
                }
            }
        }
    }
}

static void a_sweeps_block_that_faults_stores_nothing(void **state)
{
    struct space *space = *state;
    static const uint8_t zeros[ISA_TILE_MAX];

    begin(space, 0);

    uint64_t address = invert(space, 0, ISA_TILE_MAX);

    core_port_defer(&space->port);
    assert_true(core_write_borrowed(&space->port, address, zeros, CORE_PAGE_SIZE));
    assert_false(core_write_borrowed(&space->port, address + CORE_PAGE_SIZE, zeros, ISA_TILE_MAX));
    assert_int_equal(space->port.trap.first_unreachable, SPACE);
    core_port_abandon(&space->port);
    assert_memory_as_expected(space);
}

/* The fast path has no fence, so a flag stored by it could be seen before the data. */
static void the_store_after_a_sweep_takes_the_slow_path(void **state)
{
    const uint64_t flag = CORE_PAGE_SIZE;
    struct space *space = *state;

    if (num_path() == NUM_PATH_PLAIN)
        skip();
    begin(space, 0);
    invert(space, 0, ISA_TILE_MAX);
    assert_null(core_direct(&space->port, flag, CORE_WRITE));
    assert_true(core_store(&space->port, flag, 1, space->expected[flag] = 7));
    assert_ptr_equal(core_direct(&space->port, flag, CORE_WRITE), space->host + flag);
    assert_memory_as_expected(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(sweeps_move_every_byte, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_sweeps_block_that_faults_stores_nothing, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_store_after_a_sweep_takes_the_slow_path, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
