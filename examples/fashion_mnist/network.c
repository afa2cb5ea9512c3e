/* SPDX-License-Identifier: MIT */
/* The ready kernels do all but one step, for which there is a small program of our own. */
#include "network.h"

#define GATE_ROWS 16

/* The device's address of something in `tensors`. */
static struct pto_matrix at(const struct network *network, const void *tensor)
{
    return (struct pto_matrix){network->example.address +
                               ((const char *)tensor - (char *)network->tensors)};
}

/* c = a x b + bias, where a is m x k. */
static void multiply(const struct network *network, void *c, const void *a, const void *b,
                     const void *bias, unsigned m, unsigned n, unsigned k)
{
    struct pto_gemm_params params = {
        .struct_size = sizeof(params),
        .dtype = PTO_FP32,
        .m = m,
        .n = n,
        .k = k,
        .a = at(network, a),
        .b = at(network, b),
        .c = at(network, c),
        .bias = bias ? at(network, bias).address : 0,
    };

    check(pto_gemm(network->kernels, &params));
}

/* The result lasts until the next call. */
static const float *transposed(const struct network *network, const void *x, unsigned rows,
                               unsigned columns)
{
    struct pto_transpose_params params = {
        .struct_size = sizeof(params),
        .dtype = PTO_FP32,
        .rows = rows,
        .columns = columns,
        .x = at(network, x),
        .out = at(network, network->tensors->transposed),
    };

    check(pto_transpose(network->kernels, &params));
    return network->tensors->transposed;
}

/* out = operation(x, y or the scalar), over `size` bytes. */
static void apply(const struct network *network, const char *operation, void *out, const void *x,
                  const void *y, float scalar, size_t size)
{
    struct pto_elementwise_params params = {
        .struct_size = sizeof(params),
        .operation = operation,
        .dtype = PTO_FP32,
        .rows = 1,
        .columns = size / sizeof(float),
        .x = at(network, x),
        .y = at(network, y ? y : x),
        .out = at(network, out),
        .scalar = pto_fp32(scalar).offset,
    };

    check(pto_elementwise(network->kernels, &params));
}

/* ReLU's derivative: an error passes back only through a unit that was active. */
static void gate(struct pto_builder *b)
{
    pto_scalar hidden_at = pto_reg_plus(PTO_GPR_A0, offsetof(struct tensors, hidden));
    pto_scalar error_at = pto_reg_plus(PTO_GPR_A0, offsetof(struct tensors, hidden_error));
    pto_scalar stride = pto_imm(sizeof(float[HIDDEN]));

    pto_loop_begin(b, pto_imm(BATCH / GATE_ROWS), NULL, 0);

    pto_tile hidden = pto_tload(b, PTO_FP32, GATE_ROWS, HIDDEN, hidden_at, stride);
    pto_tile error = pto_tload(b, PTO_FP32, GATE_ROWS, HIDDEN, error_at, stride);
    pto_tile active = pto_tcmps(b, hidden, PTO_GT, pto_fp32(0));

    pto_tstore(b, pto_tsels(b, active, error, pto_fp32(0)), error_at, stride);
    pto_add(b, PTO_GPR_A0, pto_reg(PTO_GPR_A0), pto_imm(sizeof(float[GATE_ROWS][HIDDEN])));
    pto_loop_end(b, NULL, 0);
}

struct network network_new(void)
{
    struct network network = {.example = example_open(sizeof(struct tensors)), .gate = build(gate)};

    network.tensors = network.example.data;
    for (int i = 0; i < BATCH; i++)
        network.tensors->ones[i] = 1;
    check(pto_kernels_new(network.example.device, 0, &network.kernels));
    return network;
}

void network_free(struct network *network)
{
    pto_program_unref(network->gate);
    pto_kernels_free(network->kernels);
    example_close(&network->example);
}

void network_predict(const struct network *network)
{
    struct tensors *t = network->tensors;
    struct pto_softmax_params softmax = {
        .struct_size = sizeof(softmax),
        .dtype = PTO_FP32,
        .rows = BATCH,
        .columns = CLASSES,
        .x = at(network, t->chance),
        .out = at(network, t->chance),
    };

    multiply(network, t->hidden, t->input, t->weights.first, t->weights.first_bias, BATCH, HIDDEN,
             PIXELS);
    apply(network, "TRELU", t->hidden, t->hidden, NULL, 0, sizeof(t->hidden));
    multiply(network, t->chance, t->hidden, t->weights.second, t->weights.second_bias, BATCH,
             CLASSES, HIDDEN);
    check(pto_softmax(network->kernels, &softmax));
}

/* What a layer's weights and bias should change by, given its input and its output's error. */
static void find_change(const struct network *network, void *weights, void *bias, const void *input,
                        const void *error, unsigned inputs, unsigned outputs)
{
    multiply(network, weights, transposed(network, input, BATCH, inputs), error, NULL, inputs,
             outputs, BATCH);
    multiply(network, bias, network->tensors->ones, error, NULL, 1, outputs, BATCH);
}

void network_learn(const struct network *network, float rate)
{
    struct pto_launch launch = {.struct_size = sizeof(launch), .program = network->gate};
    struct tensors *t = network->tensors;
    struct weights *change = &t->change;

    /* Scaling this small matrix by the rate scales every change that follows from it. */
    apply(network, "TSUB", t->output_error, t->target, t->chance, 0, sizeof(t->chance));
    apply(network, "TMULS", t->output_error, t->output_error, NULL, rate / BATCH,
          sizeof(t->chance));

    multiply(network, t->hidden_error, t->output_error,
             transposed(network, t->weights.second, HIDDEN, CLASSES), NULL, BATCH, HIDDEN, CLASSES);
    pto_launch_set_gpr(&launch, PTO_GPR_A0, network->example.address);
    check(pto_context_run(network->example.context, &launch, NULL));

    find_change(network, change->second, change->second_bias, t->hidden, t->output_error, HIDDEN,
                CLASSES);
    find_change(network, change->first, change->first_bias, t->input, t->hidden_error, PIXELS,
                HIDDEN);
    apply(network, "TADD", &t->weights, &t->weights, change, 0, sizeof(*change));
}
