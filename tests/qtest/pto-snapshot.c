/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: snapshots, whole and damaged
 */

#include "qemu/osdep.h"
#include "isa/state.h"
#include "qemu/bswap.h"
#include "qobject/qdict.h"
#include "pto-card.h"

/* A queue in version 1 of the stream, which every later release must load. */
typedef struct QEMU_PACKED SavedQueue {
    uint64_t sq, cq;
    uint32_t size, error, tail, head;
    uint32_t stop;
    uint8_t stop_armed;
    uint32_t pause;
    uint8_t pause_armed;
    uint8_t enabled;
    uint64_t jobs, blocks, far_served, busy_ns, tlb_misses;
    uint8_t running;
    uint64_t earlier_blocks, time_ns;
    Command command;    /* little-endian, unlike the rest */
} SavedQueue;

/* Where the card's parts are in the snapshot's file, which is mapped. */
typedef struct Snapshot {
    uint8_t *file;
    size_t size;
    uint8_t *version;
    uint8_t *slot;      /* the first slot's image, after its size */
    SavedQueue *queues;
} Snapshot;

static bool job_is_dismissed(Card *c)
{
    g_autoptr(QDict) reply = qtest_qmp(c->qts,
        "{'execute': 'job-dismiss', 'arguments': {'id': 'create'}}");

    return qdict_haskey(reply, "return");
}

/* Its clusters are so large that the VM's state lies in one piece. */
static void add_disk(Card *c)
{
    g_assert_true(g_file_set_contents(card_file(c, "disk"), "", 0, NULL));
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'blockdev-add', 'arguments':"
        " {'driver': 'file', 'node-name': 'file', 'filename': %s,"
        "  'cache': {'no-flush': true}}}", card_file(c, "disk"));
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'blockdev-create', 'arguments': {'job-id': 'create',"
        " 'options': {'driver': 'qcow2', 'file': 'file', 'size': 0,"
        "             'cluster-size': 2097152}}}");
    WAIT_FOR(job_is_dismissed(c));
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'blockdev-add', 'arguments':"
        " {'driver': 'qcow2', 'node-name': 'disk', 'file': 'file'}}");
}

/* The monitor says nothing if all went well. */
static bool monitor_does(Card *c, const char *command)
{
    g_autofree char *complaint = qtest_hmp(c->qts, "%s", command);

    return !*complaint;
}

static uint8_t *find(const Snapshot *s, uint8_t *from, const void *bytes,
                     size_t size)
{
    uint8_t *found = memmem(from, s->file + s->size - from, bytes, size);

    g_assert_nonnull(found);
    return found;
}

/* Core 0 runs a job in slot 0, and core 1 one in slot 1. */
static Snapshot take_snapshot(Card *c)
{
    const uint64_t rings[] = { cpu_to_be64(c->queue[CONTROL].sq),
                               cpu_to_be64(c->queue[CONTROL].cq) };
    Snapshot s;
    int fd;

    add_disk(c);
    card_keep_busy(c);
    g_assert_true(monitor_does(c, "savevm busy"));

    fd = open(card_file(c, "disk"), O_RDWR);
    s.size = lseek(fd, 0, SEEK_END);
    s.file = mmap(NULL, s.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    g_assert_true(s.file != MAP_FAILED);
    close(fd);
    /* A section starts with its name, its instance and its version. */
    s.version = find(&s, s.file, "/pto\0\0\0\0", 8) + 8;
    s.slot = find(&s, s.version, ISA_STATE_MAGIC, strlen(ISA_STATE_MAGIC));
    s.queues = (SavedQueue *)find(&s, s.slot, rings, sizeof(rings));
    return s;
}

static void test_jobs_go_back(Card *c)
{
    Snapshot s = take_snapshot(c);

    g_assert_cmpuint(ldl_be_p(s.version), ==, 1);
    for (int i = 0; i < 3; i++) {
        uint64_t blocks = 0;

        /* First over running jobs, and then over stopped ones. */
        g_assert_true(monitor_does(c, "loadvm busy"));
        card_assert_spinning(c, true);
        for (int q = CORE0; q <= CORE1; q++) {
            c->queue[q].head = 0;
            card_write(c, QREG(q, STOP), 0);
            blocks += card_collect(c, q, PTO_HW_STOPPED).blocks;
        }
        g_assert_cmpuint(card_output(c), ==, blocks);
    }
    munmap(s.file, s.size);
}

/* A user may restart the VM whatever was loaded, and then reset it. */
static void run_and_reset(Card *c)
{
    qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    g_usleep(2000);
    qtest_system_reset(c->qts);
}

static void assert_refused(Card *c, void *field, const void *value, size_t size,
                           const char *words)
{
    g_autofree void *original = g_memdup2(field, size);
    g_autofree char *complaint = NULL;

    memcpy(field, value, size);
    complaint = qtest_hmp(c->qts, "loadvm busy");
    if (!strstr(complaint, words)) {
        g_error("loadvm did not say '%s', but:\n%s", words, complaint);
    }
    memcpy(field, original, size);
    run_and_reset(c);
}

static void assert_word_refused(Card *c, void *field, uint32_t value,
                                const char *words)
{
    assert_refused(c, field, &(uint32_t) { cpu_to_be32(value) }, 4, words);
}

static void assert_byte_refused(Card *c, void *field, uint8_t value,
                                const char *words)
{
    assert_refused(c, field, &value, 1, words);
}

static void test_impossible_states(Card *c)
{
    const char *registers = "saved queue 1 has impossible registers";
    const char *job = "saved queue 1 has an impossible job";
    Snapshot s = take_snapshot(c);
    SavedQueue *q = &s.queues[CORE0];
    uint8_t *state = s.slot + sizeof(struct isa_state_header) +
                     sizeof(struct isa_section_header) +
                     offsetof(struct isa_state_slot, state);

    assert_word_refused(c, s.version, 2, "unsupported version 2");
    assert_word_refused(c, s.slot - 4, UINT32_MAX, "and the most is");
    assert_word_refused(c, s.slot - 4, 8, "a saved slot is damaged");
    assert_byte_refused(c, state, 0xff, "a saved slot is damaged");

    assert_word_refused(c, &q->size, 0, registers);
    assert_word_refused(c, &q->size, 3, registers);
    assert_word_refused(c, &q->size, 8192, registers);
    assert_word_refused(c, &q->tail, RING_SIZE + 1, registers);
    assert_word_refused(c, &q->error, 5, registers);
    assert_byte_refused(c, &q->enabled, false, registers);
    /* So that an entry would cross the end of its page. */
    assert_word_refused(c, (uint8_t *)&q->sq + 4, 0xfff, registers);
    assert_word_refused(c, (uint8_t *)&q->cq + 4, 0xfff, registers);

    assert_word_refused(c, &q->tail, 0, job);
    assert_word_refused(c, &q->error, PTO_HW_QUEUE_ERROR_TAIL, job);
    assert_byte_refused(c, &q->command.opcode, 0xff, job);
    assert_refused(c, &q->command, &(Command) { .opcode = PTO_HW_OP_DISCARD },
                   sizeof(Command), job);
    assert_byte_refused(c, &q->command.root, 8, job);
    assert_byte_refused(c, &q->command.slot, 64, job);
    assert_byte_refused(c, &q->command.slot, 2, job);     /* empty */
    assert_byte_refused(c, state, ISA_SLOT_IDLE, job);
    assert_byte_refused(c, &q->command.slot, 1,           /* core 1's */
                        "saved queue 2 has an impossible job");
    assert_refused(c, &s.queues[CONTROL], q, sizeof(*q),
                   "saved queue 0 has an impossible job");

    g_assert_true(monitor_does(c, "loadvm busy"));
    card_assert_spinning(c, true);
    munmap(s.file, s.size);
}

/* Most of these load, and then the card runs what they hold. */
static void test_random_damage(Card *c)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    Snapshot s = take_snapshot(c);
    size_t size = (uint8_t *)&s.queues[QUEUES] - s.slot;
    g_autofree void *original = g_memdup2(s.slot, size);
    unsigned loaded = 0, rounds = g_test_slow() ? 2000 : 60;

    for (unsigned round = 0; round < rounds; round++) {
        SavedQueue *q = &s.queues[g_rand_int_range(rand, 0, QUEUES)];

        ((uint8_t *)q)[g_rand_int_range(rand, 0, offsetof(SavedQueue,
                                        command.body))] = g_rand_int(rand);
        for (int i = 0; i < 4; i++) {
            s.slot[g_rand_int_range(rand, 0, size)] = g_rand_int(rand);
        }
        loaded += monitor_does(c, "loadvm busy");
        run_and_reset(c);
        memcpy(s.slot, original, size);
    }
    g_assert_cmpuint(loaded, >, 0);
    g_assert_cmpuint(loaded, <, rounds);
    g_assert_true(monitor_does(c, "loadvm busy"));
    card_assert_spinning(c, true);
    munmap(s.file, s.size);
}

void add_snapshot_tests(void)
{
    card_add_test("snapshot/jobs-go-back", test_jobs_go_back, NULL);
    card_add_test("snapshot/impossible-states", test_impossible_states, NULL);
    card_add_test("snapshot/random-damage", test_random_damage, NULL);
}
