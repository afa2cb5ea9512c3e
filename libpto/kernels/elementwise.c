/* SPDX-License-Identifier: MIT */
/* The kernels that work element by element: any such operation of the ISA, and GELU. */
#include <strings.h>

#include <pto/elements.h>

#include "isa/operation.h"
#include "libpto/kernels/kernel.h"
#include "libpto/ops/map.h"

#define SOURCES_MAX 3

struct instruction_params {
    size_t struct_size;
    const struct isa_operation *operation;
    struct pto_tensor out, x, y, z;
    uint64_t scalar;
};

static int plan_instruction(struct op_call *call, const void *params)
{
    const struct instruction_params *p = params;
    const struct op_view *view = call->view;
    struct map map = {view[0].type, .out = view[0], .input = {view[1], view[2], view[3]},
                      .scalar = {p->scalar}, .instruction = p->operation->name};
    unsigned count = 0;

    for (; count < SOURCES_MAX && view[1 + count].name; count++)
        map.link[0].input[count] = PTO_CHAIN_TENSOR + count;
    if (p->operation->arity.gprs)
        map.link[0].input[count] = PTO_CHAIN_SCALAR;
    return map_add_stage(call, &map);
}

#define SOURCE(member) OP_OPERAND(struct instruction_params, member, OP_OPTIONAL | OP_IN_PLACE)

static const struct op_kind instruction_kind = {
    "the elementwise kernel",
    OP_PARAMS(instruction_params, scalar),
    plan_instruction,
    {OP_OPERAND(struct instruction_params, out, OP_OUTPUT), SOURCE(x), SOURCE(y), SOURCE(z)},
};

/* The reductions and the broadcasts are all named for their rows or columns. */
static int choose_operation(const char *name, const struct isa_operation **chosen)
{
    for (unsigned i = 0; name && i < ISA_OPERATION_COUNT; i++) {
        const struct isa_operation *operation = &isa_operations[i];

        if (strcasecmp(operation->name, name) != 0 || operation->family != ISA_FAMILY_ELEMENTWISE ||
            !operation->arity.sources || !strncasecmp(name, "TROW", 4) ||
            !strncasecmp(name, "TCOL", 4))
            continue;
        *chosen = operation;
        return 0;
    }
    return pto_fail(-EINVAL, "%s is not an elementwise operation, such as TADD", name ?: "NULL");
}

int pto_elementwise(struct pto_kernels *kernels, const struct pto_elementwise_params *params)
{
    static const struct op_alias alias = {"the elementwise kernel"};
    struct instruction_params call = {sizeof(call)};
    struct pto_elementwise_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_elementwise_params, scalar),
                       "pto_elementwise_params");

    error = error ?: kernel_flags(alias.name, p.reserved, 0)
                  ?: choose_operation(p.operation, &call.operation)
                  ?: kernel_shape(alias.name, p.dtype, p.rows, p.columns);
    if (error)
        return error;

    const struct pto_matrix matrices[] = {p.out, p.x, p.y, p.z};
    struct pto_tensor *const tensors[] = {&call.out, &call.x, &call.y, &call.z};

    for (unsigned i = 0; i <= MIN(call.operation->arity.sources, SOURCES_MAX) && !error; i++)
        error = kernel_tensor(alias.name, instruction_kind.operand[i].name, matrices[i], p.dtype,
                              p.rows, p.columns, tensors[i]);
    call.scalar = p.scalar;
    return error ?: kernel_call_op(kernels, &instruction_kind, &call, &alias);
}

int pto_gelu(struct pto_kernels *kernels, const struct pto_gelu_params *params)
{
    static const struct op_alias alias = {"GELU"};
    struct pto_apply_params call = {sizeof(call)};
    struct pto_gelu_params p;
    int error = pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_gelu_params, out),
                               "pto_gelu_params");

    if (error)
        return error;
    call.function = p.flags & PTO_GELU_TANH ? PTO_FN_GELU_TANH : PTO_FN_GELU;
    return kernel_flags(alias.name, p.flags, PTO_GELU_TANH) ?: kernel_float(alias.name, p.dtype)
        ?: kernel_shape(alias.name, p.dtype, p.rows, p.columns)
        ?: kernel_tensor(alias.name, "out", p.out, p.dtype, p.rows, p.columns, &call.out)
        ?: kernel_tensor(alias.name, "x", p.x, p.dtype, p.rows, p.columns, &call.x)
        ?: kernel_call_op(kernels, &op_apply_kind, &call, &alias);
}
