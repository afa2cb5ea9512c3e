/* SPDX-License-Identifier: MIT */
/* Adds two vectors, x = x + y, one tile of 1024 numbers at a time. */
#include <err.h>

#include <pto/pto.h>

enum {
    N = 8192,
    TILE = 1024
};

int main(void)
{
    struct pto_launch launch = {.struct_size = sizeof(launch)};
    struct pto_device *device;
    struct pto_context *context;
    struct pto_buffer *buffer;
    struct pto_builder *b;

    if (pto_device_open(NULL, &device) || pto_context_new(device, NULL, &context) ||
        pto_buffer_new(device, sizeof(float[2][N]), 0, &buffer) || pto_builder_new(&b))
        errx(1, "%s", pto_last_error());

    /* The program: a0 points into x, and y lies N numbers further on. */
    pto_scalar at_x = pto_reg(PTO_GPR_A0), at_y = pto_reg_plus(PTO_GPR_A0, sizeof(float[N]));
    pto_loop_begin(b, pto_imm(N / TILE), NULL, 0);
    pto_tile x = pto_tload(b, PTO_FP32, 1, TILE, at_x, pto_imm(0));
    pto_tile y = pto_tload(b, PTO_FP32, 1, TILE, at_y, pto_imm(0));
    pto_tstore(b, pto_tadd(b, x, y), at_x, pto_imm(0));
    pto_add(b, PTO_GPR_A0, at_x, pto_imm(sizeof(float[TILE])));
    pto_loop_end(b, NULL, 0);

    float *data = pto_buffer_get_data(buffer);
    for (int i = 0; i < 2 * N; i++)
        data[i] = (float)i;
    pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(buffer));
    if (pto_builder_finish(b, &launch.program) || pto_context_run(context, &launch, NULL))
        errx(1, "%s", pto_last_error());
    printf("x[0] = %g, x[%d] = %g\n", data[0], N - 1, data[N - 1]);

    pto_program_unref(launch.program);
    pto_builder_free(b);
    pto_buffer_free(buffer);
    pto_context_free(context);
    pto_device_close(device);
}
