/* SPDX-License-Identifier: MIT */
/* The deepest inputs of the assembler, the image reader, the validator and the builder. */
#include <pthread.h>
#include <stdlib.h>

#include "tests/builder/fixture.h"

#define STACK_SIZE (1u << 20)
#define NEED_MAX   (48u << 10) /* most of it is for libelf's elf_update() */
#define PAINT      0xa7

static void *go_deep(void *top)
{
    struct pto_builder *b = new_builder();
    struct pto_program *program, *again;
    char source[1024], *end = stpcpy(source, "addi a0, ");
    void *image;
    size_t size;

    *(void **)top = __builtin_frame_address(0);
    /* Each level of precedence, in each level of brackets, up to the refusal. */
    for (unsigned i = 0; i < 40; i++)
        end = stpcpy(end, "1|1^1&1<<1+1*(");
    pto_emit(b, "%s", source);
    assert_refused(b, -EINVAL, "nests at most");

    pto_texpands(b = new_builder(), PTO_FP16, 1, 1, pto_fp64(1e300));
    assert_refused(b, -EINVAL, "too large for FP16");
    pto_tload(b = new_builder(), PTO_FP32, 5, 288, pto_reg(PTO_GPR_A0), pto_imm(0));
    assert_refused(b, -EINVAL, "does not fit");

    pto_emit(b = new_builder(),
             "BSTART.TLOAD FP32; B.DIM LB0, 3; B.IOT mask=1111, last, ->t<1KB>; BSTOP");
    assert_ok(finish(b, &program));
    assert_ok(pto_program_to_image(program, &image, &size));
    assert_ok(pto_program_from_image(image, size, "k.elf", &again));
    assert_fails(pto_program_validate(again, NULL), -ENOEXEC, "power of two");
    free(listing_of(again));
    free(image);
    pto_program_unref(again);
    pto_program_unref(program);
    return NULL;
}

static void the_deepest_inputs_fit_a_small_stack(void **state)
{
    static _Alignas(4096) uint8_t stack[STACK_SIZE];
    const uint8_t *top, *lowest = stack;
    pthread_attr_t attributes;
    pthread_t thread;

    if (!PLAIN_FRAMES)
        skip();
    memset(stack, PAINT, sizeof(stack));
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof(stack));
    assert_int_equal(pthread_create(&thread, &attributes, go_deep, &top), 0);
    pthread_join(thread, NULL);
    while (*lowest == PAINT)
        lowest++;
    print_message("%td bytes of stack\n", top - lowest);
    assert_in_range(top - lowest, 1, NEED_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_deepest_inputs_fit_a_small_stack)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
