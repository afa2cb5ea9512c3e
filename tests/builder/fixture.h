/* SPDX-License-Identifier: MIT */
/* A device, a context and some memory, for tests that run what they build. */
#ifndef TESTS_BUILDER_FIXTURE_H
#define TESTS_BUILDER_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <string.h>

#include <pto/pto.h>

#include "tests/count.h"

#define assert_ok(call) assert_string_equal((call) ? pto_last_error() : "", "")

#define assert_contains(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)

#define assert_fails(call, error, part)          \
    do {                                         \
        assert_int_equal(call, error);           \
        assert_contains(pto_last_error(), part); \
    } while (0)

/* The line is for ./dev test, which lists the reasons above its totals. */
#define skip_because(reason)                  \
    do {                                      \
        print_message("# SKIP %s\n", reason); \
        skip();                               \
    } while (0)

#define FIXTURE_BYTES (1 << 16)

struct fixture {
    struct pto_device *device;
    struct pto_context *context;
    struct pto_buffer *buffer;
    uint32_t *words; /* the buffer's */
};

/* cmocka's group setup and teardown. The state is a struct fixture on the embedded core. */
int fixture_open(void **state);
int fixture_close(void **state);

struct pto_builder *new_builder(void);

/* Finishes and frees a builder, and gives the result of finishing. */
int finish(struct pto_builder *b, struct pto_program **program);

/* Finishes and frees a builder, which must fail with a message that holds `part`. */
void assert_refused(struct pto_builder *b, int error, const char *part);

/* As finish(), and then runs the program with the buffer's address in a0, and `a1`. */
int fixture_run(const struct fixture *fixture, struct pto_builder *b, unsigned pes, uint64_t a1);

/* The program's listing, which the caller frees. */
char *listing_of(const struct pto_program *program);

/* SplitMix64. */
uint64_t next_random(uint64_t *seed);

#endif
