/* SPDX-License-Identifier: MIT */
#include <pto/matrix.h>

#include "libpto/kernels/kernel.h"

static int check_dtype(uint32_t dtype)
{
    if (dtype == PTO_FP32 || dtype == PTO_FP16 || dtype == PTO_BF16 || dtype == PTO_S8)
        return 0;
    return pto_fail(-EINVAL, "GEMM takes FP32, FP16, BF16 or S8, not %s",
                    pto_dtype_name(dtype) ?: "an unknown type");
}

int pto_gemm(struct pto_kernels *kernels, const struct pto_gemm_params *params)
{
    static const struct op_alias alias = {"GEMM", {"C", "A", "B", "the bias"}};
    struct pto_matmul_params call = {sizeof(call)};
    struct pto_gemm_params p;
    int error = pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_gemm_params, bias),
                               "pto_gemm_params");

    if (error)
        return error;

    const uint32_t sum = p.dtype == PTO_S8 ? PTO_S32 : PTO_FP32;

    error = check_dtype(p.dtype) ?: kernel_shape(alias.name, p.dtype, p.m, p.n)
        ?: kernel_dimension(alias.name, "K", p.k)
        ?: kernel_tensor(alias.name, "A", p.a, p.dtype, p.m, p.k, &call.a)
        ?: kernel_tensor(alias.name, "B", p.b, p.dtype, p.k, p.n, &call.b)
        ?: kernel_tensor(alias.name, "C", p.c, sum, p.m, p.n, &call.out);
    if (!error && p.bias)
        error = kernel_tensor(alias.name, "the bias", (struct pto_matrix){p.bias}, sum, 1, p.n,
                              &call.bias);
    return error ?: kernel_call_op(kernels, &op_matmul_kind, &call, &alias);
}
