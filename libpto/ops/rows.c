/* SPDX-License-Identifier: MIT */
/* Softmax, the norms and the reductions, each as passes over a strip of rows. */
#include <float.h>
#include <math.h>
#include <string.h>

#include <pto/elements.h>
#include <pto/rows.h>

#include "libpto/ops/kinds.h"
#include "libpto/ops/map.h"
#include "libpto/ops/strip.h"

/* Operands, after the output and x. */
enum {
    MASK = 2,
    SLOPES,
    SINKS,
    WEIGHT = 2,
    BIAS
};

/* Columns that a strip holds: the last pass's factor, two for softmax, and three for the rest. */
enum {
    FACTOR,
    PEAK,
    SLOPE,
    SCALE = PEAK,
    CENTRE,
    OFFSET
};

static pto_tile element(struct strip *strip)
{
    return strip_kept(strip).id ? strip_kept(strip) : strip_keep(strip, strip_load(strip, STRIP_X));
}

/* Checks types, and that the inputs past x broadcast. */
static int take_floats(const struct op_call *call, struct strip_plan *plan)
{
    const uint64_t *shape = call->view[STRIP_X].shape;
    const uint64_t column[] = {shape[0], shape[1], shape[2], 1};
    int error = op_check_shape(call, &call->view[STRIP_OUT], shape);

    plan->type = PTO_FP32;
    for (unsigned i = 0; i < STRIP_OPERANDS && !error; i++) {
        plan->view[i] = call->view[i];
        error = op_check_float(call, &plan->view[i])
                    ?: op_broadcast(call, &plan->view[i], plan->narrow & 1u << i ? column : shape);
    }
    return error;
}

/* Bits of a softmax's detail. */
enum {
    SCALED = 1,
    NAN_IF_MASKED = 2
};

static pto_tile score(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile x = strip_load(strip, STRIP_X);

    if (strip->detail & SCALED)
        x = pto_tmuls(b, x, pto_reg(STRIP_SCALAR));
    if (!strip_has(strip, MASK))
        return strip_keep(strip, x);

    pto_tile mask = strip_load(strip, MASK);
    pto_tile sum = pto_tadd(
        b, x, strip_has(strip, SLOPES) ? pto_trowexpandmul(b, mask, strip->held[SLOPE]) : mask);

    x = pto_tsels(b, pto_tcmps(b, mask, PTO_NE, pto_fp32(-INFINITY)), sum, pto_fp32(-INFINITY));
    return strip_keep(strip, x);
}

/* The output can keep a long row's exponentials for the last pass, unless it would round them. */
static bool stores_powers(const struct strip *strip)
{
    return !strip->tiles && strip->operand_type[STRIP_OUT] == PTO_FP32;
}

static pto_tile power(struct strip *strip)
{
    pto_tile x = strip->tiles ? strip_kept(strip) : score(strip);
    pto_tile tile = pto_trowexpandexpdif(strip->b, x, strip->held[PEAK]);

    if (stores_powers(strip))
        strip_store(strip, tile);
    return strip_keep(strip, tile);
}

static pto_tile share(struct strip *strip)
{
    pto_tile tile = strip_kept(strip);

    if (!tile.id)
        tile = stores_powers(strip) ? strip_load(strip, STRIP_OUT) : power(strip);
    return pto_trowexpandmul(strip->b, tile, strip->held[FACTOR]);
}

/* The floors under the peak and under the sum matter only to a row that is all -infinity. */
static void emit_softmax(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile floor = strip_column_of(strip, PTO_FP32, pto_fp32(-FLT_MAX));

    if (strip_has(strip, SLOPES))
        strip->held[SLOPE] = strip_load_column(strip, SLOPES);
    if (strip_has(strip, SINKS))
        floor = pto_tmax(b, floor, strip_load_column(strip, SINKS));
    strip->held[PEAK] = strip_fold(strip, "MAX", floor, score);

    pto_tile sum = pto_tcvt(b, strip_sum(strip, power), PTO_FP32);

    if (strip_has(strip, SINKS))
        sum = pto_tadd(b, sum,
                       pto_trowexpandexpdif(b, strip_load_column(strip, SINKS), strip->held[PEAK]));
    if (!(strip->detail & NAN_IF_MASKED))
        sum = pto_tadds(b, sum, pto_fp32(FLT_MIN));
    strip->held[FACTOR] = pto_trecip(b, sum);
    strip_write(strip, share);
}

static int plan_softmax(struct op_call *call, const void *params)
{
    const struct pto_row_softmax_params *p = params;
    struct strip_plan plan = {emit_softmax,
                              .detail = (p->scale != 0 ? SCALED : 0) |
                                        (p->flags & PTO_SOFTMAX_NAN_IF_MASKED ? NAN_IF_MASKED : 0),
                              .narrow = 1u << SLOPES | 1u << SINKS,
                              .scalar = pto_fp32(p->scale).offset, .operations = 16};

    if (call->view[SLOPES].name && !call->view[MASK].name)
        return op_refuse(call, "it has slopes, and no mask for them to scale");
    return op_check_flags(call, p->flags, PTO_SOFTMAX_NAN_IF_MASKED) ?: take_floats(call, &plan)
                                             ?: strip_add_stage(call, &plan);
}

static pto_tile size(struct strip *strip)
{
    return pto_tabs(strip->b, element(strip));
}

/*
 * Holds the power of two that brings each row's largest size near 1, so that no sum overflows and
 * no square that matters underflows. E8M0 has nothing but such powers.
 */
static void find_scale(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile least = strip_column_of(strip, PTO_FP32, pto_fp32(FLT_MIN));
    pto_tile largest = pto_tmins(b, strip_fold(strip, "MAX", least, size), pto_fp32(1 / FLT_MIN));

    strip->held[SCALE] = pto_trecip(b, pto_tcvt(b, pto_tcvt(b, largest, PTO_E8M0), PTO_FP32));
}

/* The scaled element, less whatever means have been found so far. */
static pto_tile deviation(struct strip *strip)
{
    pto_tile x = pto_trowexpandmul(strip->b, element(strip), strip->held[SCALE]);

    for (unsigned i = CENTRE; i <= OFFSET && strip->held[i].id; i++)
        x = pto_trowexpandsub(strip->b, x, strip->held[i]);
    return x;
}

static pto_tile squared_deviation(struct strip *strip)
{
    pto_tile x = deviation(strip);

    return pto_tmul(strip->b, x, x);
}

static pto_tile mean_of(struct strip *strip, strip_term *term)
{
    return pto_tdivs(strip->b, strip_sum(strip, term), pto_reg(STRIP_LENGTH));
}

static pto_tile normalized(struct strip *strip)
{
    struct pto_builder *b = strip->b;
    pto_tile x = pto_trowexpandmul(b, deviation(strip), strip->held[FACTOR]);

    if (strip_has(strip, WEIGHT))
        x = pto_tmul(b, x, strip_load(strip, WEIGHT));
    return strip_has(strip, BIAS) ? pto_tadd(b, x, strip_load(strip, BIAS)) : x;
}

/*
 * The rounding of a mean may dwarf the deviations. So a second pass finds the first one's error,
 * and the mean is held as the nearest FP32 number and what that lacks.
 */
static void find_centre(struct strip *strip)
{
    struct pto_builder *b = strip->b;

    strip->held[CENTRE] = pto_tcvt(b, mean_of(strip, deviation), PTO_FP32);

    pto_tile error = mean_of(strip, deviation), rough = pto_tcvt(b, strip->held[CENTRE], PTO_FP64);

    strip->held[CENTRE] = pto_tcvt(b, pto_tadd(b, rough, error), PTO_FP32);

    pto_tile moved = pto_tsub(b, pto_tcvt(b, strip->held[CENTRE], PTO_FP64), rough);

    strip->held[OFFSET] = pto_tcvt(b, pto_tsub(b, error, moved), PTO_FP32);
}

static void emit_norm(struct strip *strip)
{
    struct pto_builder *b = strip->b;

    find_scale(strip);
    if (strip->detail != PTO_NORM_RMS)
        find_centre(strip);

    pto_tile variance = mean_of(strip, squared_deviation);
    pto_tile scale = pto_tcvt(b, strip->held[SCALE], PTO_FP64);
    pto_tile epsilon = pto_tmuls(b, pto_tmul(b, scale, scale), pto_reg(STRIP_SCALAR));
    pto_tile factor = pto_trsqrt(b, pto_tadd(b, variance, epsilon));

    /* If the deviations are all zero, a factor that only FP64 holds must not become infinite. */
    pto_with(b, PTO_WITH_ROUNDING, OP_TO_ZERO);
    strip->held[FACTOR] = pto_tcvt(b, factor, PTO_FP32);
    strip_write(strip, normalized);
}

/* In working memory each group is one row. The weight and the bias then follow as a map. */
static int add_group_norm(struct op_call *call, const struct strip_plan *plan, uint32_t groups)
{
    const struct op_view *x = &plan->view[STRIP_X];
    const struct op_view *weight = &plan->view[WEIGHT], *bias = &plan->view[BIAS];
    struct map affine = {
        PTO_FP32,
        .out = plan->view[STRIP_OUT],
        .input = {[1] = *weight, *bias},
        .scalar = {pto_fp32(1).offset, 0},
        .link = {{PTO_FN_FMA,
                  {PTO_CHAIN_TENSOR, weight->name ? PTO_CHAIN_TENSOR + 1 : PTO_CHAIN_SCALAR,
                   bias->name ? PTO_CHAIN_TENSOR + 2 : PTO_CHAIN_SCALAR + 1}}},
    };
    struct strip_plan rows = {plan->emit, PTO_NORM_LAYER, PTO_FP32, .scalar = plan->scalar,
                              .operations = plan->operations};

    if (!groups || x->shape[1] % groups)
        return op_refuse(call, "x has %" PRIu64 " channels, which %u groups do not divide",
                         x->shape[1], groups);
    if (!op_elements(x))
        return 0;

    int error = op_scratch_view(call, PTO_FP32, x->shape, &affine.input[0]);
    uint64_t count = x->shape[0] * groups, length = op_elements(x) / count;

    rows.view[STRIP_OUT] = rows.view[STRIP_X] = (struct op_view){
        x->name, affine.input[0].address, PTO_FP32,
        2,       {1, 1, count, length},   {0, 0, (int64_t)(length * sizeof(float)), sizeof(float)}};
    return error ?: op_copy(call, &affine.input[0], x)
                 ?: strip_add_stage(call, &rows)
                 ?: map_add_stage(call, &affine);
}

static int plan_norm(struct op_call *call, const void *params)
{
    static const char *const names[] = {"RMS norm", "layer norm", "group norm"};
    const struct pto_normalize_params *p = params;
    struct strip_plan plan = {emit_norm, p->norm, .scalar = pto_fp64(p->epsilon).offset,
                              .operations = 16};

    if (p->norm > PTO_NORM_GROUP)
        return op_refuse(call, "there is no norm %u", p->norm);
    call->name = names[p->norm];

    int error = op_check_flags(call, p->flags, 0) ?: take_floats(call, &plan);

    if (error || p->norm == PTO_NORM_GROUP)
        return error ?: add_group_norm(call, &plan, p->groups);
    return strip_add_stage(call, &plan);
}

static void emit_float_sum(struct strip *strip)
{
    struct pto_builder *b = strip->b;

    find_scale(strip);

    pto_tile sum =
        strip->detail == PTO_REDUCE_MEAN ? mean_of(strip, deviation) : strip_sum(strip, deviation);

    sum = pto_tdiv(b, sum, pto_tcvt(b, strip->held[SCALE], PTO_FP64));
    strip_store_column(strip, pto_tcvt(b, sum, PTO_FP32));
}

/* A fold's detail is its reduction, and this bit. */
#define NAN_WINS 0x100

static pto_tile nan_or_zero(struct strip *strip)
{
    pto_tile x = element(strip);

    return pto_tsels(strip->b, pto_tcmp(strip->b, x, PTO_NE, x), x, pto_imm(0));
}

static pto_tile fold_from(struct strip *strip, const char *how, pto_scalar start, strip_term *term)
{
    return strip_fold(strip, how, strip_column_of(strip, strip->type, start), term);
}

static void emit_extreme(struct strip *strip)
{
    const char *how = (strip->detail & ~NAN_WINS) == PTO_REDUCE_MIN ? "MIN" : "MAX";
    pto_tile best = strip_fold(strip, how, strip_load_column(strip, STRIP_X), element);

    if (strip->detail & NAN_WINS)
        best = pto_tsub(strip->b, best, fold_from(strip, "SUM", pto_imm(0), nan_or_zero));
    strip_store_column(strip, best);
}

/* A sum, a mean or a product, in 64 bits. */
static void emit_total(struct strip *strip)
{
    pto_tile total = strip->detail == PTO_REDUCE_PRODUCT
                         ? fold_from(strip, "PROD", pto_fp32(1), element)
                         : fold_from(strip, "SUM", pto_imm(0), element);

    if (strip->detail == PTO_REDUCE_MEAN)
        total = pto_tdivs(strip->b, total, pto_reg(STRIP_LENGTH));
    strip_store_column(strip, total);
}

static int plan_reduce(struct op_call *call, const void *params)
{
    static const char *const names[] = {"sum", "mean", "min", "max", "argmin", "argmax", "product"};
    const struct pto_reduce_params *p = params;
    const struct op_view *out = &call->view[STRIP_OUT], *x = &call->view[STRIP_X];
    bool is_extreme = p->reduction == PTO_REDUCE_MIN || p->reduction == PTO_REDUCE_MAX;
    bool is_index = p->reduction == PTO_REDUCE_ARGMIN || p->reduction == PTO_REDUCE_ARGMAX;
    struct strip_plan plan = {is_extreme ? emit_extreme : emit_total,
                              p->reduction,
                              PTO_FP64,
                              {*out, *x},
                              .operations = 8};

    if (p->reduction > PTO_REDUCE_PRODUCT)
        return op_refuse(call, "there is no reduction %u", p->reduction);
    call->name = names[p->reduction];

    int error = op_check_flags(call, p->flags, is_extreme ? PTO_REDUCE_NAN_WINS : 0) ?: op_check_plain(call, out)
                    ?: op_check_shape(call, out, (uint64_t[]){x->shape[0], x->shape[1], x->shape[2], 1});

    if (error)
        return error;
    if ((is_extreme || is_index) && !x->shape[OP_ROW])
        return op_refuse(call, "a row of x has 0 elements, and must have at least 1");
    if (is_index)
        return op_argsort(call, out, x, &(struct op_view){0}, p->reduction == PTO_REDUCE_ARGMAX);
    if (op_is_integer(x->type) && p->reduction != PTO_REDUCE_MEAN) {
        plan.type = x->type >= PTO_U64 ? PTO_U64 : PTO_S64;
        return strip_add_stage(call, &plan);
    }
    plan.detail |= p->flags & PTO_REDUCE_NAN_WINS ? NAN_WINS : 0;
    if (x->type == PTO_FP64)
        return strip_add_stage(call, &plan);
    if (p->reduction != PTO_REDUCE_PRODUCT)
        plan.type = PTO_FP32;
    if (p->reduction <= PTO_REDUCE_MEAN)
        plan.emit = emit_float_sum;
    return op_check_float(call, x) ?: strip_add_stage(call, &plan);
}

#define OUT_AND_X(tag) \
    OP_OPERAND(struct tag, out, OP_OUTPUT), OP_OPERAND(struct tag, x, OP_IN_PLACE)

const struct op_kind op_softmax_kind = {
    "softmax",
    OP_PARAMS(pto_row_softmax_params, sinks),
    plan_softmax,
    {OUT_AND_X(pto_row_softmax_params),
     OP_OPERAND(struct pto_row_softmax_params, mask, OP_OPTIONAL),
     OP_OPERAND(struct pto_row_softmax_params, slopes, OP_OPTIONAL),
     OP_OPERAND(struct pto_row_softmax_params, sinks, OP_OPTIONAL)},
};

const struct op_kind op_normalize_kind = {
    "normalize",
    OP_PARAMS(pto_normalize_params, bias),
    plan_norm,
    {OUT_AND_X(pto_normalize_params), OP_OPERAND(struct pto_normalize_params, weight, OP_OPTIONAL),
     OP_OPERAND(struct pto_normalize_params, bias, OP_OPTIONAL)},
};

static const struct op_kind reduce_kind = {
    "reduce",
    OP_PARAMS(pto_reduce_params, x),
    plan_reduce,
    {OP_OPERAND(struct pto_reduce_params, out, OP_OUTPUT),
     OP_OPERAND(struct pto_reduce_params, x, 0)},
};

int pto_row_softmax(struct pto_stream *stream, const struct pto_row_softmax_params *params)
{
    return op_queue(stream, &op_softmax_kind, params);
}

int pto_normalize(struct pto_stream *stream, const struct pto_normalize_params *params)
{
    return op_queue(stream, &op_normalize_kind, params);
}

int pto_reduce(struct pto_stream *stream, const struct pto_reduce_params *params)
{
    return op_queue(stream, &reduce_kind, params);
}
