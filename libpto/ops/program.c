/* SPDX-License-Identifier: MIT */
/* The caller's own program as a step. */
#include <stdlib.h>

#include <pto/validate.h>

#include "libpto/ops/step.h"

int program_keep_launch(struct step *step, const struct pto_launch *launch)
{
    struct own_launch own = {0};
    int error = pto_sized_read(&own.launch, sizeof(own.launch), launch,
                               SIZE_THROUGH(struct pto_launch, code_entry), "pto_launch");

    if (!error && own.launch.feature_map)
        error = pto_sized_read(&own.feature_map, sizeof(own.feature_map), own.launch.feature_map,
                               SIZE_THROUGH(struct pto_feature_map, reserved), "pto_feature_map");
    if (error)
        return error;
    if (!own.launch.program || own.launch.after_count || own.launch.trace)
        return op_refuse(&step->call, "its launch needs a program, and takes neither `after` "
                                      "nor a trace");
    step->launch = malloc(sizeof(own));
    if (!step->launch)
        return pto_fail_memory();
    own.launch.struct_size = sizeof(own.launch);
    own.feature_map.struct_size = sizeof(own.feature_map);
    if (own.launch.feature_map)
        own.launch.feature_map = &step->launch->feature_map;
    pto_program_ref(own.launch.program);
    *step->launch = own;
    return 0;
}

int program_check(const struct pto_launch *launch)
{
    const struct pto_validate_params checks = {sizeof(checks),
                                               .pe_mask = launch->pe_mask ?: PTO_PE(0)};

    return launch->flags & PTO_LAUNCH_NO_VALIDATE ? 0
                                                  : pto_program_validate(launch->program, &checks);
}

static int plan(struct op_call *call, const void *params)
{
    struct pto_launch *launch = &((struct step *)call)->launch->launch;

    for (unsigned i = 0; i < PTO_STEP_TENSORS; i++)
        if (call->view[i].name)
            pto_launch_set_gpr(launch, PTO_GPR_A0 + i, call->view[i].address);
    return program_check(launch);
}

#define TENSOR(n) OP_OPERAND(struct pto_program_step, tensor[n], OP_OPTIONAL)

static const struct op_kind kind = {
    "program",
    OP_PARAMS(pto_program_step, tensor),
    plan,
    {TENSOR(0), TENSOR(1), TENSOR(2), TENSOR(3), TENSOR(4), TENSOR(5), TENSOR(6), TENSOR(7)},
};

int pto_stream_run_program(struct pto_stream *stream, const struct pto_program_step *step)
{
    struct pto_program_step ours;
    int error = pto_sized_read(&ours, sizeof(ours), step, kind.oldest_size, kind.params_name);

    if (!error && !ours.launch)
        error = pto_fail(-EINVAL, "a program's step needs a launch");
    return error ?: step_queue(stream, &kind, step, NULL, ours.launch);
}

int program_run(const struct step *step, struct pto_context *context, uint64_t *device_ns)
{
    const struct pto_program_step *params = (const void *)step->params;
    struct pto_result result = {sizeof(result)};

    pto_context_set_trap_handler(context, params->handler, params->data);

    int error = pto_context_run(context, &step->launch->launch, &result);

    *device_ns = result.run_ns;
    return error;
}
