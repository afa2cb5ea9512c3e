/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: what the card costs its host
 */

#include "qemu/osdep.h"
#include "qemu/cutils.h"
#include "isa/arch.h"
#include "pto-card.h"

/* The number after @key in a /proc status file. */
static uint64_t status_field(const char *path, const char *key)
{
    g_autofree char *text = NULL;
    const char *line;
    uint64_t value;

    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    line = strstr(text, key);
    g_assert_nonnull(line);
    g_assert_cmpint(qemu_strtou64(line + strlen(key), &line, 10, &value), ==,
                    0);
    return value;
}

/* Allocated, touched or not: unlike the resident size, huge pages leave it. */
static int64_t host_bytes(Card *c)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status",
                                            qtest_pid(c->qts));

    return status_field(path, "\nVmData:") * KiB;
}

/* How often the card's threads have gone to sleep, or -1 if one is awake. */
static int64_t card_sleeps(Card *c)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task",
                                             qtest_pid(c->qts));
    g_autoptr(GDir) dir = g_dir_open(tasks, 0, NULL);
    int64_t sleeps = 0;
    int threads = 0;
    const char *task;

    while ((task = g_dir_read_name(dir))) {
        g_autofree char *path = g_build_filename(tasks, task, "status", NULL);
        g_autofree char *text = NULL;

        if (g_file_get_contents(path, &text, NULL, NULL) &&
            g_str_has_prefix(text, "Name:\tpto-")) {
            if (!strstr(text, "\nState:\tS")) {
                return -1;
            }
            sleeps += status_field(path, "\nvoluntary_ctxt_switches:");
            threads++;
        }
    }
    g_assert_cmpint(threads, ==, QUEUES);
    return sleeps;
}

bool card_stays_asleep(Card *c)
{
    int64_t sleeps = card_sleeps(c);

    g_usleep(G_USEC_PER_SEC / 2);
    return sleeps >= 0 && card_sleeps(c) == sleeps;
}

static void test_idle_card(Card *c)
{
    uint32_t index = card_spin(c, CORE0, 0);

    g_assert_false(card_stays_asleep(c));
    card_write(c, QREG(CORE0, STOP), index);
    card_collect(c, CORE0, PTO_HW_STOPPED);
    card_assert_copies(c, CORE1, 1);
    WAIT_FOR(card_stays_asleep(c));
}

static int64_t host_cpu_us(Card *c)
{
    struct timespec used;
    clockid_t clock;

    g_assert_cmpint(clock_getcpuclockid(qtest_pid(c->qts), &clock), ==, 0);
    g_assert_cmpint(clock_gettime(clock, &used), ==, 0);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

/* A busy host can only lower the share, so the bound holds on any. */
static void test_slow_card(Card *c)
{
    uint32_t index = card_spin(c, CORE0, 0);
    int64_t start = g_get_monotonic_time(), before = host_cpu_us(c), percent;

    g_usleep(G_USEC_PER_SEC / 2);
    percent = 100 * (host_cpu_us(c) - before) /
              (g_get_monotonic_time() - start);
    g_test_message("a slow core takes %" PRId64 "%% of a CPU", percent);
    g_assert_cmpint(percent, <, 15);
    card_write(c, QREG(CORE0, STOP), index);
    card_collect(c, CORE0, PTO_HW_STOPPED);

    /* A core that rests still serves the other's far blocks. */
    card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    card_keep_busy(c);
    card_flr(c);
    card_assert_is_new(c);
    WAIT_FOR(card_stays_asleep(c));
}

static void test_idle_contexts(Card *c)
{
    uint32_t slots = card_read(c, PTO_REG_SLOTS);
    Command copy = card_launch(c, &copy_program, 0);
    int64_t each, before;

    card_run(c, CORE0, copy, PTO_HW_DONE);
    before = host_bytes(c);
    for (copy.slot = 2; copy.slot < slots; copy.slot++) {
        card_run(c, CONTROL, card_command(c, PTO_HW_OP_INIT, copy.slot),
                 PTO_HW_DONE);
        card_run(c, CORE0, copy, PTO_HW_DONE);
    }
    each = (host_bytes(c) - before) / (slots - 2);
    g_test_message("an idle context takes %" PRId64 " KiB", each / KiB);
    g_assert_cmpint(each, <, 256 * KiB);
}

/* Loads 8 KiB for each PE into every Shared register and every hand's entry. */
static Command fill_launch(Card *c, uint32_t slot)
{
    /* In load_shared_program, this is where the B.IOS is. */
    const size_t binding = load_shared_program.size - 8;
    const uint32_t to_shared = 0x00079e13, to_hand = 0x000fee13;
    g_autoptr(GByteArray) code = g_byte_array_new();

    for (int i = 0; i < ISA_SHARED_REGISTERS + ISA_HANDS * ISA_HAND_DEPTH;
         i++) {
        uint32_t word = i < ISA_SHARED_REGISTERS ? to_shared | i << 20
                                                 : to_hand | i % ISA_HANDS << 7;

        g_byte_array_append(code, (void *)load_shared_program.code, binding);
        g_byte_array_append(code, (void *)&word, sizeof(word));
    }
    g_byte_array_append(code, (void *)load_shared_program.code + binding + 4,
                        4);
    return card_tile_launch(c, &(Program) { (void *)code->data, code->len },
                            slot, BUFFER_VA);
}

static void test_full_context(Card *c)
{
    Command fill = fill_launch(c, 0);
    int64_t full, before = host_bytes(c);

    card_map_scattered(c, BUFFER_VA, ISA_TILE_MAX / PTO_HW_PAGE_SIZE);
    /* The second job replaces every tile. */
    card_run(c, CORE0, fill, PTO_HW_DONE);
    card_run(c, CORE0, fill, PTO_HW_DONE);
    full = host_bytes(c) - before;
    g_test_message("a full context takes %" PRId64 " KiB", full / KiB);
    g_assert_cmpuint(card_run(c, CONTROL, card_command(c, PTO_HW_OP_SAVE, 0),
                              PTO_HW_TOO_SMALL).state_size, >,
                     ISA_TILE_CAPACITY_MAX);
    g_assert_cmpint(full, <, 12 * MiB);

    /* Its storage is free for the next. */
    card_run(c, CONTROL, card_command(c, PTO_HW_OP_RELEASE, 0), PTO_HW_DONE);
    fill.slot = 1;
    card_run(c, CORE0, fill, PTO_HW_DONE);
    g_assert_cmpint(host_bytes(c) - before, <, 12 * MiB);
}

void add_footprint_tests(void)
{
    card_add_test("footprint/idle-card", test_idle_card,
                  "-name debug-threads=on");
    card_add_test("footprint/slow-card", test_slow_card,
                  "-name debug-threads=on -global pto.slowdown=100");
    card_add_test("footprint/idle-contexts", test_idle_contexts,
                  "-global pto.slots=512");
    card_add_test("footprint/full-context", test_full_context, NULL);
}
