/* SPDX-License-Identifier: MIT */
/* Softmax and RMS norm. */
#include <pto/rows.h>

#include "libpto/kernels/kernel.h"

int pto_softmax(struct pto_kernels *kernels, const struct pto_softmax_params *params)
{
    static const struct op_alias alias = {"softmax"};
    struct pto_row_softmax_params call = {sizeof(call), PTO_SOFTMAX_NAN_IF_MASKED};
    struct pto_softmax_params p;

    return pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_softmax_params, out),
                          "pto_softmax_params")
        ?: kernel_flags(alias.name, p.flags, 0) ?: kernel_float(alias.name, p.dtype)
        ?: kernel_shape(alias.name, p.dtype, p.rows, p.columns)
        ?: kernel_tensor(alias.name, "x", p.x, p.dtype, p.rows, p.columns, &call.x)
        ?: kernel_tensor(alias.name, "out", p.out, p.dtype, p.rows, p.columns, &call.out)
        ?: kernel_call_op(kernels, &op_softmax_kind, &call, &alias);
}

int pto_rms_norm(struct pto_kernels *kernels, const struct pto_rms_norm_params *params)
{
    static const struct op_alias alias = {"RMS norm", {[2] = "the weight"}};
    struct pto_normalize_params call = {sizeof(call), PTO_NORM_RMS};
    struct pto_rms_norm_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_rms_norm_params, weight),
                       "pto_rms_norm_params");

    error = error ?: kernel_float(alias.name, p.dtype)
                  ?: kernel_shape(alias.name, p.dtype, p.rows, p.columns);
    if (!error && p.weight)
        error = kernel_tensor(alias.name, "the weight", (struct pto_matrix){p.weight}, p.dtype, 1,
                              p.columns, &call.weight);
    if (error)
        return error;
    call.epsilon = p.epsilon;
    return kernel_tensor(alias.name, "x", p.x, p.dtype, p.rows, p.columns, &call.x)
        ?: kernel_tensor(alias.name, "out", p.out, p.dtype, p.rows, p.columns, &call.out)
        ?: kernel_call_op(kernels, &op_normalize_kind, &call, &alias);
}
