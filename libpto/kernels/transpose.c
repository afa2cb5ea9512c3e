/* SPDX-License-Identifier: MIT */
#include <pto/elements.h>

#include "libpto/kernels/kernel.h"

int pto_transpose(struct pto_kernels *kernels, const struct pto_transpose_params *params)
{
    static const struct op_alias alias = {"transpose"};
    struct pto_apply_params call = {sizeof(call), PTO_FN_COPY};
    struct pto_transpose_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_transpose_params, out),
                       "pto_transpose_params");

    error = error ?: kernel_flags(alias.name, p.flags, 0)
                  ?: kernel_shape(alias.name, p.dtype, p.rows, p.columns)
                  ?: kernel_tensor(alias.name, "x", p.x, p.dtype, p.rows, p.columns, &call.x)
                  ?: kernel_tensor(alias.name, "out", p.out, p.dtype, p.columns, p.rows, &call.out);
    if (error)
        return error;
    call.x = pto_tensor_transpose(call.x, 0, 1);
    return kernel_call_op(kernels, &op_apply_kind, &call, &alias);
}
