/* SPDX-License-Identifier: MIT */
/* The checks of a kernel's parameters. */
#include "libpto/kernels/kernel.h"

#include <inttypes.h>

int kernel_check_dimension(const struct kernel_call *call, const char *name, uint32_t extent)
{
    if (!extent)
        return pto_fail(-EINVAL, "%s: %s is 0, and must be at least 1", call->name, name);
    if (extent > PTO_DIMENSION_MAX)
        return pto_fail(-EFBIG, "%s: %s is %u, and the limit is %u", call->name, name, extent,
                        PTO_DIMENSION_MAX);
    return 0;
}

int kernel_set_output(struct kernel_call *call, uint32_t dtype, uint32_t rows, uint32_t columns)
{
    call->shape.dtype = dtype;
    call->shape.rows = rows;
    call->shape.columns = columns;
    if (!kernel_element_size(dtype))
        return pto_fail(-EINVAL, "%s: %u is not a type of at least 8 bits", call->name, dtype);
    return kernel_check_dimension(call, "the number of rows", rows)
               ?: kernel_check_dimension(call, "the number of columns", columns);
}

int kernel_check_flags(const struct kernel_call *call, uint32_t flags, uint32_t known)
{
    return flags & ~known ? pto_fail(-EINVAL, "%s has no flag %#x", call->name, flags & ~known) : 0;
}

int kernel_check_float(const struct kernel_call *call, uint32_t dtype)
{
    if (dtype == PTO_FP32 || dtype == PTO_FP16 || dtype == PTO_BF16)
        return 0;
    return pto_fail(-EINVAL, "%s takes FP32, FP16 or BF16, not %s", call->name,
                    pto_dtype_name(dtype) ?: "an unknown type");
}

int kernel_set_matrix(struct kernel_call *call, unsigned index, const char *name,
                      struct pto_matrix matrix, uint64_t columns, unsigned element_size)
{
    uint64_t row = columns * element_size, stride = matrix.stride ?: row;

    if (stride < row)
        return pto_fail(-EINVAL,
                        "%s: the stride of %s is %" PRIu64 " bytes, and a row has %" PRIu64,
                        call->name, name, stride, row);
    if ((matrix.address | stride) % element_size)
        return pto_fail(-EINVAL, "%s: the address and the stride of %s must be multiples of %u",
                        call->name, name, element_size);
    call->operand[index] = name;
    call->shape.stride[index] = stride;
    call->argument[index] = (struct kernel_argument){matrix.address, stride, element_size};
    return 0;
}

void kernel_flatten(struct kernel_call *call, unsigned matrices)
{
    struct kernel_shape *shape = &call->shape;

    for (unsigned i = 0; i < matrices; i++)
        if (shape->stride[i] != shape->columns * call->argument[i].per_column)
            return;
    shape->columns *= shape->rows;
    shape->rows = 1;
}
