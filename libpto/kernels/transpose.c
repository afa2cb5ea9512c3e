/* SPDX-License-Identifier: MIT */
#include "libpto/kernels/sweep.h"

#define TILE_ROWS 32
#define COST      32

enum {
    X,
    OUT
};

/* Elements travel as unsigned integers, of which every bit pattern is valid. */
static void build(struct pto_builder *b, const struct kernel_shape *shape)
{
    static const enum pto_dtype carrier[] = {
        [1] = PTO_U8, [2] = PTO_U16, [4] = PTO_U32, [8] = PTO_U64};
    unsigned element = kernel_element_size(shape->dtype);
    struct sweep rows = {b, shape->rows, TILE_ROWS,
                         .step = {[X] = shape->stride[X], [OUT] = element}};

    while (sweep_next(&rows)) {
        struct sweep columns = {b, shape->columns, TILE_BYTES / TILE_ROWS / element,
                                .step = {[X] = element, [OUT] = shape->stride[OUT]}};

        while (sweep_next(&columns))
            kernel_store(
                b, OUT,
                pto_ttrans(b, kernel_load(b, X, carrier[element], rows.size, columns.size)));
    }
}

int pto_transpose(struct pto_kernels *kernels, const struct pto_transpose_params *params)
{
    struct kernel_call call = {"transpose",
                               {build},
                               .row_granule = TILE_ROWS,
                               .column_granule = TILE_BYTES / TILE_ROWS,
                               .cost = COST};
    struct pto_transpose_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_transpose_params, out),
                       "pto_transpose_params");

    error = error ?: kernel_check_flags(&call, p.flags, 0)
                  ?: kernel_set_output(&call, p.dtype, p.rows, p.columns)
                  ?: kernel_set_matrix(&call, X, "x", p.x, p.columns, kernel_element_size(p.dtype))
                  ?: kernel_set_matrix(&call, OUT, "out", p.out, p.rows, kernel_element_size(p.dtype));
    if (error)
        return error;
    call.argument[OUT].per_row = kernel_element_size(p.dtype);
    call.argument[OUT].per_column = call.shape.stride[OUT];
    return kernel_run(kernels, &call);
}
