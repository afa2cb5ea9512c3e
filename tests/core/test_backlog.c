/* SPDX-License-Identifier: MIT */
/* Tiles that are read in place, and stores that wait: no program without a data race can tell. */
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/exec/machine.h"
#include "tests/core/scene.h"

/* A tile of 1 KiB, the least that is lent: 4 rows of 64 words. */
#define ROWS    4
#define COLUMNS 64
#define ROW     (COLUMNS * sizeof(uint32_t))
#define TILE    (ROWS * ROW)

#define BIG_DIMS "C.B.DIMI 64, ->LB0\n C.B.DIMI 4, ->LB1\n C.B.DIMI 64, ->LB2\n"
#define BIG_LOAD(base)                                                                        \
    "BSTART.TLOAD S32\n" BIG_DIMS "B.IOR [" base ", a2]\n B.IOT mask=1111, last, ->t<1KB>\n " \
    "BSTOP\n"
#define BIG_STORE(tile, base)                                                                 \
    "BSTART.TSTORE S32\n" BIG_DIMS "B.IOR [" base ", a2]\n B.IOT " tile ", mask=1111, last\n" \
    "BSTOP\n"
#define BIG_COPY(tile) \
    "BSTART.VEC TADDS, S32\n" BIG_DIMS "B.IOT " tile ", mask=1111, last, ->t<1KB>\n BSTOP\n"

#define FLAG    0x4000 /* a4 points at it */
#define ANSWER  0x5000 /* and a5 here */
#define OUTPUT2 0x6000 /* and a6 here */
#define ZEROS   0x7000

static void prepare(struct rig *rig)
{
    /* The end of a slice would settle all, and hide a store that waits for ever. */
    rig->budget = INT32_MAX;
    rig->slices = 1;
    rig_set(rig, A2, ROW);
    rig_set(rig, A4, FLAG);
    rig_set(rig, A5, ANSWER);
    rig_set(rig, A6, OUTPUT2);
}

static uint32_t word_at(const uint8_t *memory, uint64_t address)
{
    uint32_t word;

    memcpy(&word, memory + address, sizeof(word));
    return word;
}

/* Without this, the other tests could pass with no loan at all. */
static void a_stream_of_tiles_is_lent(void **state)
{
    struct rig *rig = *state;
    const struct core *core = core_machine_core(rig->machine->machine, 0);

    prepare(rig);
    scene_run(rig, BIG_LOAD("a0") BIG_COPY("t#1") BIG_STORE("t#1", "a1"));
    assert_int_equal(core->port.backlog.next_loan, 1);
    assert_int_equal(core->port.backlog.next_store, 1);
    assert_words(rig->data + OUTPUT, ROWS * COLUMNS, 0, 1);
    assert_words(rig_tile(rig, 0, HAND_T, 2)->data, ROWS * COLUMNS, 0, 1);
}

/* A program, and what it must leave, worked out an element at a time. */
struct model {
    uint32_t random;
    uint8_t memory[RIG_DATA_SIZE];
    uint32_t hand[2][ISA_HAND_DEPTH][ROWS * COLUMNS];
    unsigned pushed[2];
    uint64_t sum; /* of the scalar loads */
    uint64_t range;
    FILE *source;
};

static unsigned below(struct model *model, unsigned limit)
{
    model->random = model->random * 1664525 + 1013904223;
    return (model->random >> 8) % limit;
}

static uint32_t *model_tile(struct model *model, unsigned hand, unsigned age)
{
    return model->hand[hand][(model->pushed[hand] - age) % ISA_HAND_DEPTH];
}

static void model_push(struct model *model, const uint32_t *words)
{
    unsigned hand = below(model, 4) == 0;

    model->pushed[hand]++;
    memcpy(model_tile(model, hand, 1), words, TILE);
    fprintf(model->source, "mask=1111, last, ->%c<1KB>\n BSTOP\n", "tu"[hand]);
}

/* Names a tile: mostly a new one, as programs do. */
static const uint32_t *model_source(struct model *model)
{
    unsigned hand = model->pushed[1] && below(model, 4) == 0;
    unsigned held = model->pushed[hand] < ISA_HAND_DEPTH ? model->pushed[hand] : ISA_HAND_DEPTH;
    unsigned age = below(model, 4) ? 1 : 1 + below(model, held);

    fprintf(model->source, "%c#%u, ", "tu"[hand], age);
    return model_tile(model, hand, age);
}

static uint64_t model_address(struct model *model, uint64_t stride)
{
    uint64_t address = 4 * (uint64_t)below(model, model->range / 4);

    fprintf(model->source, "BSTART.STD\n hl.lis %u, ->a0\n hl.lis %u, ->a2\n", (unsigned)address,
            (unsigned)stride);
    return address;
}

static void model_transfer(struct model *model, bool stores)
{
    static const uint64_t strides[] = {ROW, ROW, ROW, ROW, 2 * ROW, 4100, 8};
    uint64_t stride = strides[below(model, 7)], address = model_address(model, stride);
    uint32_t words[ROWS * COLUMNS];

    fprintf(model->source, "BSTART.%s S32\n" BIG_DIMS "B.IOR [a0, a2]\n B.IOT ",
            stores ? "TSTORE" : "TLOAD");
    if (stores) {
        const uint32_t *tile = model_source(model);

        fprintf(model->source, "mask=1111, last\n BSTOP\n");
        for (size_t row = 0; row < ROWS; row++)
            memcpy(model->memory + address + row * stride, tile + row * COLUMNS, ROW);
        return;
    }
    for (size_t row = 0; row < ROWS; row++)
        memcpy(words + row * COLUMNS, model->memory + address + row * stride, ROW);
    model_push(model, words);
}

static void model_add(struct model *model, bool two_tiles)
{
    uint32_t words[ROWS * COLUMNS];

    fprintf(model->source, "BSTART.VEC %s, S32\n" BIG_DIMS "%sB.IOT ", two_tiles ? "TADD" : "TADDS",
            two_tiles ? "" : "B.IOR [a5]\n");

    const uint32_t *left = model_source(model), *right = two_tiles ? model_source(model) : NULL;

    for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
        words[i] = left[i] + (right ? right[i] : ANSWER);
    model_push(model, words);
}

static void model_scalar(struct model *model, bool stores)
{
    uint64_t address = model_address(model, 0);

    if (stores)
        memcpy(model->memory + address, &model->sum, sizeof(uint32_t));
    else
        model->sum += word_at(model->memory, address);
    fputs(stores ? "swi a7, [a0]\n" : "lwui [a0], ->t\n add a7, t#1, ->a7\n", model->source);
    fputs("BSTOP\n", model->source);
}

/* The seed also chooses how often accesses meet, and whether scalar stores settle them. */
static void load_random_program(struct rig *rig, struct model *model, unsigned seed)
{
    char *text;
    size_t size;

    *model = (struct model){seed, .range = seed % 2 ? 0x800 : 0xc000};
    model->source = open_memstream(&text, &size);
    assert_non_null(model->source);
    for (size_t i = 0; i < RIG_DATA_SIZE; i++)
        rig->data[i ^ rig->scatter] = model->memory[i] = below(model, 256);
    while (!model->pushed[0])
        model_transfer(model, false);
    for (unsigned i = 0; i < 400; i++) {
        unsigned choice = below(model, seed % 3 ? 40 : 41);

        if (choice < 24)
            model_transfer(model, choice < (seed % 5 ? 8 : 18));
        else if (choice < 36)
            model_add(model, choice < 28);
        else
            model_scalar(model, choice == 40);
    }
    assert_int_equal(fclose(model->source), 0);
    rig_assemble(rig, "%s", text);
    free(text);
}

static void random_programs_match_a_model(void **state)
{
    static struct model model;

    for (unsigned seed = 0; seed < 90; seed++) {
        struct rig *rig = rig_new(NULL);

        prepare(rig);
        /* Some in one slice, and others cut and moved at odd places. */
        rig->launch.pause_at = seed % 4 ? 0 : 100 + seed;
        rig->budget = seed % 7 ? INT32_MAX : 5000;
        rig->slices = UINT64_MAX;
        rig->scatter = seed % 6 == 2 || seed % 6 == 4 ? CORE_PAGE_SIZE : 0;
        load_random_program(rig, &model, seed);
        assert_int_equal(rig_run(rig), ISA_OK);
        if (rig->launch.pause_at) {
            rig_reload(rig);
            assert_int_equal(rig_unpause(rig), ISA_OK);
        }
        for (size_t at = 0; at < RIG_DATA_SIZE; at += CORE_PAGE_SIZE)
            assert_memory_equal(rig->data + (at ^ rig->scatter), model.memory + at, CORE_PAGE_SIZE);
        assert_int_equal(rig_gpr(rig, 0, A7), model.sum);
        for (unsigned hand = 0; hand < 2; hand++)
            for (unsigned age = 1; age <= ISA_HAND_DEPTH && age <= model.pushed[hand]; age++)
                assert_memory_equal(rig_tile(rig, 0, hand, age)->data,
                                    model_tile(&model, hand, age), TILE);
        rig_free(rig);
    }
}

#define AWAIT(base) \
    "wait: BSTART.STD COND, wait\n lwui [" base "], ->t\n setc.eq t#1, zero\n BSTOP\n"

/* Every way in which a program can say that it is done with the memory that it loaded. */
static const char *const signals[] = {
    "BSTART.STD\n swi a2, [a4]\n BSTOP\n",
    "BSTART.STD\n lw.add [a4], a2, ->t\n BSTOP\n",
    "BSTART.STD\n B.CATR atomic\n swi a2, [a4]\n BSTOP\n",
    "MCOPY [a4, a6, a2]\n",
    BIG_STORE("t#1", "a4"),
};

/* Each reads the tile both before and after it lets the other side overwrite the memory. */
static void assemble_handover(struct rig *rig, const char *signal)
{
    scene_prepare(rig);
    prepare(rig);
    rig->launch.gpr[0][A0] = 4;
    memset(rig->data + FLAG, 0, RIG_DATA_SIZE - FLAG);
    rig->data[OUTPUT2] = 1;
    rig_assemble(
        rig, BIG_LOAD("a0") BIG_COPY("t#1") "%s" AWAIT("a5") BIG_COPY("t#2") BIG_STORE("t#1", "a1"),
        signal);
}

static void another_core_may_reuse_memory_once_told(void **state)
{
    struct rig *rig = *state, *other = rig_new(rig->machine);

    other->data = rig->data;
    other->core = 1;
    prepare(other);
    rig_set(other, A0, ZEROS);
    rig_set(other, A3, 2 * TILE);
    rig_assemble(other, AWAIT("a4") "MCOPY [zero, a0, a3]\n BSTART.STD\n swi a2, [a5]\n BSTOP\n");
    for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
        assemble_handover(rig, signals[i]);
        rig_start(other);
        assert_int_equal(rig_run(rig), ISA_OK);
        assert_int_equal(rig_wait(other), ISA_OK);
        assert_words(rig->data, ROWS * COLUMNS, 0, 0);
        assert_words(rig->data + OUTPUT, ROWS * COLUMNS, 1, 1);
    }
    rig_free(other);
}

static void the_host_may_reuse_memory_once_told(void **state)
{
    struct rig *rig = *state;

    for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
        assemble_handover(rig, signals[i]);
        rig_start(rig);
        while (!__atomic_load_n(rig->data + FLAG, __ATOMIC_ACQUIRE) &&
               !__atomic_load_n(rig->data + FLAG + 1, __ATOMIC_ACQUIRE))
            sched_yield();
        memset(rig->data, 0, 2 * TILE);
        __atomic_store_n(rig->data + ANSWER, 1, __ATOMIC_RELEASE);
        assert_int_equal(rig_wait(rig), ISA_OK);
        assert_words(rig->data + OUTPUT, ROWS * COLUMNS, 1, 1);
    }
}

static void no_loan_outlives_a_slice(void **state)
{
    struct rig *rig = *state;

    prepare(rig);
    rig_assemble(rig, BIG_LOAD("a0") AWAIT("a5") BIG_COPY("t#1") BIG_STORE("t#1", "a1"));
    rig->budget = 5000;
    rig_run(rig);
    memset(rig->data, 0, TILE);
    rig->data_rights[0] = 0;
    rig->data[ANSWER] = 1;
    rig->slices = UINT64_MAX;
    assert_int_equal(rig_continue(rig), ISA_OK);
    assert_words(rig->data + OUTPUT, ROWS * COLUMNS, 0, 1);
}

/* The faulting block's last row is out of reach, and an older loan and store are outstanding. */
static void faults_are_precise(void **state)
{
    static const char *const blocks[] = {BIG_LOAD("a3"), BIG_STORE("t#1", "a3")};
    static const enum isa_rule rules[] = {ISA_RULE_READ_PAGE, ISA_RULE_WRITE_PAGE};
    struct rig *rig = *state;

    prepare(rig);
    rig_set(rig, A3, UNMAPPED - 3 * ROW);
    for (size_t i = 0; i < 2; i++) {
        memset(rig->data + OUTPUT2, 0, TILE);
        rig_assemble(rig, BIG_LOAD("a0") BIG_COPY("t#1") BIG_STORE("t#1", "a6") "bad: %s%s",
                     blocks[i], BIG_STORE("t#1", "a1"));
        assert_int_equal(rig_run(rig), rules[i]);
        assert_int_equal(rig->result.pe[0].trap.block, rig_label(rig, "bad"));
        assert_int_equal(rig->result.pe[0].trap.fault_address, UNMAPPED);
        assert_int_equal(rig->result.counters.blocks, 3);
        assert_words(rig->data + OUTPUT2, ROWS * COLUMNS, 0, 1);
        assert_words(rig->data + OUTPUT, CORE_PAGE_SIZE / 4, 0, 0);
        assert_words(rig_tile(rig, 0, HAND_T, 2)->data, ROWS * COLUMNS, 0, 1);
        assert_int_equal(rig_tile(rig, 0, HAND_T, 3)->desc.capacity, 0);
    }
}

/* The last page of the data is a second mapping of the one before. */
static void a_mirror_shows_a_store_at_once(void **state)
{
    const size_t page = (size_t)getpagesize(), first = RIG_DATA_SIZE - 2 * page;
    struct rig *rig = *state;
    int fd = memfd_create("mirror", 0);

    if (first < OUTPUT2 || first > RIG_DATA_SIZE)
        skip();
    assert_int_equal(ftruncate(fd, RIG_DATA_SIZE), 0);
    rig->data = mmap(NULL, RIG_DATA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    assert_ptr_not_equal(rig->data, MAP_FAILED);
    assert_ptr_not_equal(mmap(rig->data + first + page, page, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_FIXED, fd, (off_t)first),
                         MAP_FAILED);
    rig->mirrored = true;
    scene_prepare(rig);
    prepare(rig);
    rig_set(rig, A4, first);
    rig_set(rig, A5, first + page);
    scene_run(rig, BIG_LOAD("a0") BIG_COPY("t#1") BIG_STORE("t#1", "a4") BIG_LOAD("a5")
                       BIG_STORE("t#1", "a1"));
    assert_words(rig->data + OUTPUT, ROWS * COLUMNS, 0, 1);
    munmap(rig->data, RIG_DATA_SIZE);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_stream_of_tiles_is_lent),
        cmocka_unit_test(random_programs_match_a_model),
        TWO_CORES_TEST(another_core_may_reuse_memory_once_told),
        TWO_CORES_TEST(the_host_may_reuse_memory_once_told),
        SCENE_TEST(no_loan_outlives_a_slice),
        SCENE_TEST(faults_are_precise),
        SCENE_TEST(a_mirror_shows_a_store_at_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
