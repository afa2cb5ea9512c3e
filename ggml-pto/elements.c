/* SPDX-License-Identifier: MIT */
/* Operations that work element by element. */
#include "operands.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* In these tables a gap is PTO_FN_COPY, and stands for a function that libpto lacks. */
static const uint8_t functions[GGML_OP_COUNT] = {
    [GGML_OP_ADD] = PTO_FN_ADD,     [GGML_OP_SUB] = PTO_FN_SUB,
    [GGML_OP_MUL] = PTO_FN_MUL,     [GGML_OP_DIV] = PTO_FN_DIV,
    [GGML_OP_SQR] = PTO_FN_SQUARE,  [GGML_OP_SQRT] = PTO_FN_SQRT,
    [GGML_OP_LOG] = PTO_FN_LOG,     [GGML_OP_SIN] = PTO_FN_SIN,
    [GGML_OP_COS] = PTO_FN_COS,     [GGML_OP_SCALE] = PTO_FN_FMA,
    [GGML_OP_CLAMP] = PTO_FN_CLAMP, [GGML_OP_LEAKY_RELU] = PTO_FN_LEAKY_RELU,
};

static const uint8_t unary_functions[GGML_UNARY_OP_COUNT] = {
    [GGML_UNARY_OP_ABS] = PTO_FN_ABS,
    [GGML_UNARY_OP_SGN] = PTO_FN_SIGN,
    [GGML_UNARY_OP_NEG] = PTO_FN_NEG,
    [GGML_UNARY_OP_STEP] = PTO_FN_STEP,
    [GGML_UNARY_OP_TANH] = PTO_FN_TANH,
    [GGML_UNARY_OP_ELU] = PTO_FN_ELU,
    [GGML_UNARY_OP_RELU] = PTO_FN_RELU,
    [GGML_UNARY_OP_SIGMOID] = PTO_FN_SIGMOID,
    [GGML_UNARY_OP_GELU] = PTO_FN_GELU_TANH,
    [GGML_UNARY_OP_GELU_ERF] = PTO_FN_GELU,
    [GGML_UNARY_OP_GELU_QUICK] = PTO_FN_GELU_QUICK,
    [GGML_UNARY_OP_SILU] = PTO_FN_SILU,
    [GGML_UNARY_OP_HARDSWISH] = PTO_FN_HARD_SWISH,
    [GGML_UNARY_OP_HARDSIGMOID] = PTO_FN_HARD_SIGMOID,
    [GGML_UNARY_OP_EXP] = PTO_FN_EXP,
    [GGML_UNARY_OP_EXPM1] = PTO_FN_EXPM1,
    [GGML_UNARY_OP_SOFTPLUS] = PTO_FN_SOFTPLUS,
    [GGML_UNARY_OP_FLOOR] = PTO_FN_FLOOR,
    [GGML_UNARY_OP_CEIL] = PTO_FN_CEIL,
    [GGML_UNARY_OP_ROUND] = PTO_FN_ROUND,
    [GGML_UNARY_OP_TRUNC] = PTO_FN_TRUNC,
};

static const uint8_t gated_functions[GGML_GLU_OP_COUNT] = {
    [GGML_GLU_OP_REGLU] = PTO_FN_REGLU,     [GGML_GLU_OP_GEGLU] = PTO_FN_GEGLU_TANH,
    [GGML_GLU_OP_GEGLU_ERF] = PTO_FN_GEGLU, [GGML_GLU_OP_GEGLU_QUICK] = PTO_FN_GEGLU_QUICK,
    [GGML_GLU_OP_SWIGLU] = PTO_FN_SWIGLU,   [GGML_GLU_OP_SWIGLU_OAI] = PTO_FN_SWIGLU_CLAMPED,
};

static bool all_float(const struct ggml_tensor *node)
{
    return is_float(node) && is_float(node->src[0]) && (!node->src[1] || is_float(node->src[1]));
}

static struct pto_apply_params applying(unsigned function, const struct ggml_tensor *node)
{
    return (struct pto_apply_params){sizeof(struct pto_apply_params), function, .out = view(node),
                                     .x = view(node->src[0]), .y = view(node->src[1])};
}

int translate_binary(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_apply_params p = applying(functions[node->op], node);

    p.flags = PTO_APPLY_REPEAT;
    return all_float(node) ? QUEUE(t, pto_apply, &p) : DECLINED;
}

/* A function of one tensor, and of up to two numbers among the node's parameters. */
int translate_scalar(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_apply_params p = applying(functions[node->op], node);

    if (!all_float(node))
        return DECLINED;
    p.alpha = float_parameter(node, 0);
    p.beta = float_parameter(node, 1);
    if (node->op == GGML_OP_FILL)
        return QUEUE(t, pto_fill, &p.out, p.alpha);
    /* Adding a bias of 0 would lose the sign of a zero. */
    if (node->op == GGML_OP_SCALE && p.beta == 0)
        p.function = PTO_FN_MUL;
    return QUEUE(t, pto_apply, &p);
}

int translate_unary(struct translation *t, const struct ggml_tensor *node)
{
    unsigned kind = node->op_params[0];

    if (!all_float(node) || kind >= COUNT(unary_functions) || !unary_functions[kind])
        return DECLINED;

    struct pto_apply_params p = applying(unary_functions[kind], node);

    return QUEUE(t, pto_apply, &p);
}

#ifdef HAVE_SWIGLU_CLAMP
/* swiglu(min(x, limit), clamp(y, -limit, limit)) */
static int clamp_and_gate(struct translation *t, const struct pto_apply_params *p)
{
    struct pto_chain_params chain = {
        sizeof(chain),
        .links = 3,
        .out = p->out,
        .tensor = {p->x, p->y},
        .scalar = {p->beta, -p->beta},
        .function = {PTO_FN_MIN, PTO_FN_CLAMP, PTO_FN_SWIGLU},
        .input = {{PTO_CHAIN_TENSOR, PTO_CHAIN_SCALAR},
                  {PTO_CHAIN_TENSOR + 1, PTO_CHAIN_SCALAR + 1, PTO_CHAIN_SCALAR},
                  {PTO_CHAIN_RESULT, PTO_CHAIN_RESULT + 1}},
    };

    return QUEUE(t, pto_chain, &chain);
}
#endif

int translate_glu(struct translation *t, const struct ggml_tensor *node)
{
    unsigned kind = node->op_params[0];
    bool swapped = node->op_params[1];

    if (!all_float(node) || kind >= COUNT(gated_functions))
        return DECLINED;

    struct pto_apply_params p = applying(gated_functions[kind], node);
    uint64_t half = node->ne[0];

    if (!node->src[1]) {
        p.y = pto_tensor_slice(p.x, COLUMNS, swapped ? 0 : half, half);
        p.x = pto_tensor_slice(p.x, COLUMNS, swapped ? half : 0, half);
    }
    p.alpha = float_parameter(node, 2);
    p.beta = float_parameter(node, 3);
#ifdef HAVE_SWIGLU_CLAMP
    if (kind == GGML_GLU_OP_SWIGLU_CLAMP)
        return clamp_and_gate(t, &p);
#endif
    return p.function ? QUEUE(t, pto_apply, &p) : DECLINED;
}

/* Adds to each row the bias of its expert. */
int translate_add_id(struct translation *t, const struct ggml_tensor *node)
{
    struct pto_apply_params add = applying(PTO_FN_ADD, node);
    struct pto_rows_params gather = {sizeof(gather), .x = add.y,
                                     .indices = view_of_rank(node->src[2], 3)};

    if (!all_float(node))
        return DECLINED;

    int error = temporary(t, add.y.type, PTO_RANK_MAX, add.out.shape, &gather.out);

    add.y = gather.out;
    return error ?: QUEUE(t, pto_gather_rows, &gather) ?: QUEUE(t, pto_apply, &add);
}
