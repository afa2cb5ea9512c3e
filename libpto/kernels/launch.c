/* SPDX-License-Identifier: MIT */
/* A set of kernels is a stream that the calling thread drives. */
#include <stdlib.h>

#include "libpto/kernels/kernel.h"

int pto_kernels_new(struct pto_device *device, unsigned cores, struct pto_kernels **kernels)
{
    const struct pto_stream_params params = {sizeof(params), PTO_STREAM_DEFERRED, cores};
    struct pto_kernels *made = calloc(1, sizeof(*made));
    int error = made ? pto_stream_new(device, &params, &made->stream) : pto_fail_memory();

    if (error)
        pto_kernels_free(made);
    else
        *kernels = made;
    return error;
}

void pto_kernels_free(struct pto_kernels *kernels)
{
    if (!kernels)
        return;
    pto_stream_free(kernels->stream);
    free(kernels);
}

uint64_t pto_kernels_get_run_ns(const struct pto_kernels *kernels)
{
    struct pto_stream_counters counters = {sizeof(counters)};

    pto_stream_read_counters(kernels->stream, &counters);
    return counters.run_ns;
}

/* Reads the first byte of each operand. */
static int plan_probe(struct op_call *call, const void *params)
{
    struct op_view sink;
    int error = op_scratch_view(call, PTO_U8, (uint64_t[]){1, 1, 1, 1}, &sink);

    for (unsigned i = 0; i < OP_OPERANDS_MAX && !error; i++) {
        struct op_view byte = sink;

        byte.address = call->view[i].address;
        error = call->view[i].name ? op_copy(call, &sink, &byte) : 0;
    }
    return error;
}

/* Operands that overlap may also be unmapped, and that is the more useful thing to be told. */
static int refuse_overlap(struct pto_kernels *kernels, const struct op_kind *kind,
                          const void *params, const struct op_alias *alias)
{
    struct op_kind probe = *kind;
    char sentence[PTO_ERROR_MAX];

    snprintf(sentence, sizeof(sentence), "%s", pto_last_error());
    probe.plan = plan_probe;
    for (unsigned i = 0; i < OP_OPERANDS_MAX; i++)
        probe.operand[i].flags &= ~OP_OUTPUT;
    return op_queue_as(kernels->stream, &probe, params, alias)
               ?: pto_stream_wait(kernels->stream, PTO_FOREVER)
               ?: pto_fail(-EINVAL, "%s", sentence);
}

int kernel_call_op(struct pto_kernels *kernels, const struct op_kind *kind, const void *params,
                   const struct op_alias *alias)
{
    int error = op_queue_as(kernels->stream, kind, params, alias);

    if (error == -EADDRINUSE)
        return refuse_overlap(kernels, kind, params, alias);
    return error ?: pto_stream_wait(kernels->stream, PTO_FOREVER);
}
