/* SPDX-License-Identifier: MIT */
/* The core keeps within CORE_STACK_MAX, so that a host may run it on a small thread. */
#include <sys/mman.h>

#include "tests/core/corpus.h"
#include "tests/core/scene.h"

#define STACK_SIZE (1u << 20)
#define PAINT      0xa7

/* A sanitizer pads frames, and without optimisation each uop of a chain has one. */
#if defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

struct workload {
    struct corpus corpus[CORPUS_FILES];
    struct rig *rig;
    const uint8_t *top; /* of the stack that the core may use */
};

static void *run_everything(void *argument)
{
    struct workload *workload = argument;
    struct rig *rig = workload->rig;

    workload->top = __builtin_frame_address(0);
    rig->slices = 1;
    rig_run(rig);
    for (unsigned file = 0; file < CORPUS_FILES; file++) {
        for (size_t i = 0; i < workload->corpus[file].count; i++) {
            specimen_load(&workload->corpus[file].specimens[i], rig);
            rig_run(rig);
        }
    }
    rig_reload(rig);
    return NULL;
}

static void a_long_chain_and_every_vector_fit(void **state)
{
    struct workload workload = {.rig = *state};
    pthread_attr_t attributes;
    pthread_t thread;

#if SANITIZED || !defined(__OPTIMIZE__)
    skip();
#endif
    uint8_t *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uint8_t *deepest = stack;

    assert_ptr_not_equal(stack, MAP_FAILED);
    assert_true(corpus_read(workload.corpus, CORPUS_ALL));
    rig_assemble(workload.rig, "again:" LOAD("1111", "t") ADD_HEAD DOUBLE_T1 STORE(
                                   "t#1", "1111") "BSTART.STD DIRECT, again\n ldi [a0, 0], ->t\n"
                                                  "mul t#1, a4, ->a4\n sdi a4, [a1, 0]\n BSTOP\n");
    memset(stack, PAINT, STACK_SIZE);
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, STACK_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_everything, &workload), 0);
    pthread_join(thread, NULL);
    while (*deepest == PAINT)
        deepest++;
    print_message("%td bytes of stack were used\n", workload.top - deepest);
    assert_in_range(workload.top - deepest, 1, CORE_STACK_MAX);
    pthread_attr_destroy(&attributes);
    corpus_free(workload.corpus);
    munmap(stack, STACK_SIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCENE_TEST(a_long_chain_and_every_vector_fit)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
