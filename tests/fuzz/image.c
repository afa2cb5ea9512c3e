/* SPDX-License-Identifier: MIT */
/* The ELF reader. What it accepts must validate without harm, and survive being written again. */
#include <stdlib.h>
#include <string.h>

#include <pto/pto.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool same(const struct pto_program *x, const struct pto_program *y)
{
    size_t x_size, y_size;
    const void *x_code = pto_program_get_code(x, &x_size),
               *y_code = pto_program_get_code(y, &y_size);

    return x_size == y_size && !memcmp(x_code, y_code, x_size) &&
           pto_program_get_entry(x) == pto_program_get_entry(y);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pto_validate_params fresh = {sizeof(fresh), PTO_VALIDATE_FRESH_SHARED};
    struct pto_program *program, *again;
    void *image;

    if (pto_program_from_image(data, size, "fuzz", &program))
        return 0;
    pto_program_validate(program, &fresh);
    if (pto_program_to_image(program, &image, &size) ||
        pto_program_from_image(image, size, NULL, &again) || !same(program, again))
        abort();
    free(image);
    pto_program_unref(program);
    pto_program_unref(again);
    return 0;
}
