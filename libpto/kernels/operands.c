/* SPDX-License-Identifier: MIT */
/* The checks of a kernel's parameters. */
#include "libpto/kernels/kernel.h"

#include <inttypes.h>

int kernel_dimension(const char *kernel, const char *name, uint32_t extent)
{
    if (!extent)
        return pto_fail(-EINVAL, "%s: %s is 0, and must be at least 1", kernel, name);
    if (extent > PTO_DIMENSION_MAX)
        return pto_fail(-EFBIG, "%s: %s is %u, and the limit is %u", kernel, name, extent,
                        PTO_DIMENSION_MAX);
    return 0;
}

int kernel_shape(const char *kernel, uint32_t dtype, uint32_t rows, uint32_t columns)
{
    if (pto_dtype_bits(dtype) < 8)
        return pto_fail(-EINVAL, "%s: %u is not a type of at least 8 bits", kernel, dtype);
    return kernel_dimension(kernel, "the number of rows", rows)
               ?: kernel_dimension(kernel, "the number of columns", columns);
}

int kernel_flags(const char *kernel, uint32_t flags, uint32_t known)
{
    return flags & ~known ? pto_fail(-EINVAL, "%s has no flag %#x", kernel, flags & ~known) : 0;
}

int kernel_float(const char *kernel, uint32_t dtype)
{
    if (dtype == PTO_FP32 || dtype == PTO_FP16 || dtype == PTO_BF16)
        return 0;
    return pto_fail(-EINVAL, "%s takes FP32, FP16 or BF16, not %s", kernel,
                    pto_dtype_name(dtype) ?: "an unknown type");
}

int kernel_tensor(const char *kernel, const char *name, struct pto_matrix matrix, uint32_t dtype,
                  uint32_t rows, uint32_t columns, struct pto_tensor *tensor)
{
    unsigned element = pto_type_block_bytes(dtype);
    uint64_t row = (uint64_t)columns * element, stride = matrix.stride ?: row;

    if (stride < row)
        return pto_fail(-EINVAL,
                        "%s: the stride of %s is %" PRIu64 " bytes, and a row has %" PRIu64, kernel,
                        name, stride, row);
    if ((matrix.address | stride) % element)
        return pto_fail(-EINVAL, "%s: the address and the stride of %s must be multiples of %u",
                        kernel, name, element);
    *tensor = (struct pto_tensor){NULL, matrix.address,  dtype,
                                  2,    {rows, columns}, {(int64_t)stride, element}};
    return 0;
}
