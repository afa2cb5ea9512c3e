/* SPDX-License-Identifier: MIT */
#include <pto/matrix.h>

#include "libpto/kernels/kernel.h"

static int check_keys(const char *name, const struct pto_attention_params *p)
{
    int error = kernel_dimension(name, "the number of keys", p->keys);

    if (!error && (p->flags & PTO_ATTENTION_CAUSAL) && p->keys < p->queries)
        return pto_fail(-EINVAL, "causal attention needs a key for each query, and has %u for %u",
                        p->keys, p->queries);
    return error;
}

int pto_attention(struct pto_kernels *kernels, const struct pto_attention_params *params)
{
    static const struct op_alias alias = {"attention", {"out", "Q", "K", "V"}};
    struct pto_attention_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_attention_params, out),
                       "pto_attention_params");

    if (error)
        return error;

    struct pto_attend_params call = {
        sizeof(call), p.flags & PTO_ATTENTION_CAUSAL ? PTO_ATTEND_CAUSAL : 0, .scale = p.scale};

    return kernel_flags(alias.name, p.flags, PTO_ATTENTION_CAUSAL)
        ?: kernel_float(alias.name, p.dtype)
        ?: kernel_shape(alias.name, p.dtype, p.queries, p.head_size) ?: check_keys(alias.name, &p)
        ?: kernel_tensor(alias.name, "Q", p.q, p.dtype, p.queries, p.head_size, &call.q)
        ?: kernel_tensor(alias.name, "K", p.k, p.dtype, p.keys, p.head_size, &call.k)
        ?: kernel_tensor(alias.name, "V", p.v, p.dtype, p.keys, p.head_size, &call.v)
        ?: kernel_tensor(alias.name, "out", p.out, p.dtype, p.queries, p.head_size, &call.out)
        ?: kernel_call_op(kernels, &op_attend_kind, &call, &alias);
}
