/* SPDX-License-Identifier: MIT */
/* Whichever allocation fails, the caller gets -ENOMEM or the right result, and nothing crashes. */
#include <stdlib.h>

#include "tests/builder/fixture.h"

static long allocations_left = -1;

static bool may_allocate(void)
{
    return allocations_left-- != 0;
}

/* The linker's --wrap gives these their names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define WRAP(name, parameters, arguments)                       \
    void *__real_##name parameters;                             \
    void *__wrap_##name parameters;                             \
    void *__wrap_##name parameters                              \
    {                                                           \
        return may_allocate() ? __real_##name arguments : NULL; \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static int build(struct pto_program **program)
{
    struct pto_builder *b;
    int error = pto_builder_new(&b);

    if (error)
        return error;
    pto_source_position(b, "model.py", 1);
    pto_with(b, PTO_WITH_SHARED, 0);

    pto_tile weights = pto_tload(b, PTO_FP32, 4, 4, pto_reg(PTO_GPR_A0), pto_imm(16));
    pto_tile x = pto_tmov(b, weights);

    pto_loop_begin(b, pto_reg(PTO_GPR_A1), &x, 1);
    x = pto_tmatmul(b, x, weights);
    pto_loop_end(b, &x, 1);

    pto_label again = pto_label_new(b);

    pto_label_place(b, again);
    pto_emit_branch(b, "BSTART COND, .", again);
    pto_emit(b, "setc.nei a0, 0; BSTOP");
    return finish(b, program);
}

static int build_store_and_check(void)
{
    struct pto_validate_params fresh = {sizeof(fresh), PTO_VALIDATE_FRESH_SHARED};
    struct pto_program *built = NULL, *read = NULL;
    void *image = NULL;
    size_t size;
    int error = build(&built)
                    ?: pto_program_to_image(built, &image, &size)
                    ?: pto_program_from_image(image, size, "image", &read)
                    ?: pto_program_validate(read, &fresh);

    free(image);
    pto_program_unref(built);
    pto_program_unref(read);
    return error;
}

static void each_allocation_may_fail(void **state)
{
    unsigned failures = 0;

    for (long allowed = 0;; allowed++) {
        allocations_left = allowed;

        int error = build_store_and_check();

        if (allocations_left >= 0) {
            allocations_left = -1;
            assert_ok(error);
            break;
        }
        assert_true(error == 0 || error == -ENOMEM);
        failures += error != 0;
    }
    assert_in_range(failures, 20, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
