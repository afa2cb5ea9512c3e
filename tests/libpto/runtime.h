/* SPDX-License-Identifier: MIT */
/* For tests of the runtime. They run on $PTO_DEVICE, and expect the same of every backend. */
#ifndef TESTS_LIBPTO_RUNTIME_H
#define TESTS_LIBPTO_RUNTIME_H

#include <pthread.h>

#include "tests/builder/fixture.h"

#define RUNTIME_TEST(test) cmocka_unit_test_setup_teardown(test, runtime_open, fixture_close)

#define MILLISECOND INT64_C(1000000)
/* For what must happen, however loaded the host is. */
#define PATIENCE_MS 30000

/* Adds 1 to the word at a0. */
#define INCREMENT "BSTART.STD\n lwi [a0, 0], ->t\n addi t#1, 1, ->t\n swi t#1, [a0, 0]\n BSTOP\n"
/* Sets the second word at a0, and spins until the third is not zero. */
#define GATE                                              \
    "BSTART.STD\n addi zero, 1, ->t\n swi t#1, [a0, 4]\n" \
    "gate: BSTART.STD COND, gate\n"                       \
    "lwi [a0, 8], ->t\n setc.eq t#1, zero\n BSTOP\n"
/* Copies the first word at a0 to the fourth. */
#define OBSERVE "BSTART.STD\n lwi [a0], ->t\n swi t#1, [a0, 12]\n BSTOP\n"
#define ENDLESS "again: BSTART.STD DIRECT, again\n BSTOP\n"
#define TRAP    "BSTART.STD\n B.CATR trap\n BSTOP\n"

/* A test's setup: a struct fixture on $PTO_DEVICE. */
int runtime_open(void **state);

bool can_pause(const struct fixture *fixture);
/* Skips the test on a device that cannot pause. */
void require_pause(const struct fixture *fixture);

/* With PTO_CONTEXT_PIN_CORE it is on core 0. */
struct pto_context *new_context(const struct fixture *fixture, unsigned flags, int priority);

struct pto_context_status status_of(struct pto_context *context);
void await_state(struct pto_context *context, enum pto_context_state state);

struct pto_program *assemble(const char *source);

/* A launch on PE0 with the fixture's buffer in a0. It has no program yet. */
struct pto_launch launch_on(const struct fixture *fixture);

/* Each assembles `source` as the program of a launch: `given`, or for NULL launch_on(). */
int run(const struct fixture *fixture, const char *source, struct pto_launch *given,
        struct pto_result *result);
struct pto_job *submit(const struct fixture *fixture, struct pto_context *context,
                       const char *source, struct pto_launch *given);

/* Runs INCREMENT on the word at a device address. */
int increment_at(const struct fixture *fixture, uint64_t address);

/* Runs `source` on the fixture's context until it traps. */
struct pto_trap *trap_of(const struct fixture *fixture, const char *source,
                         struct pto_launch *launch);

/* Waits for a job, frees it, and gives the result of the wait. */
int finish_job(struct pto_job *job);

/* A thread that waits for a job. join_waiter() gives the result of its wait. */
struct waiter {
    struct pto_job *job;
    pthread_t thread;
    int error;
};

void start_waiter(struct waiter *waiter, struct pto_job *job);
int join_waiter(struct waiter *waiter);

/* Returns, without a call to libpto, once a word of the buffer is not zero. */
void await_word(const struct fixture *fixture, size_t index);

/* Returns once a GATE is spinning, and lets it through. */
void await_gate(const struct fixture *fixture);
void open_gate(const struct fixture *fixture);

bool readable(int fd, int timeout_ms);

#endif
