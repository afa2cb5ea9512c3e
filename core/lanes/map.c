// SPDX-License-Identifier: MIT
/* Chooses the stages of each elementwise operation and conversion. */
#include "core/lanes/stage.h"

#define ALL_FLAGS (NUM_NV | NUM_DZ | NUM_OF | NUM_UF | NUM_NX)

/* A recipe keeps one as bytes. */
struct __attribute__((may_alias)) chain {
    struct lanes_plan plan;
    bool direct;         /* its one stage does the whole job */
    unsigned host_flags; /* those that count; with none, the floating-point unit is left alone */
    enum num_rounding host_mode;
};

static void add(struct chain *chain, lanes_stage *stage)
{
    if (stage)
        chain->plan.stages[chain->plan.count++] = stage;
}

static void read_all(struct chain *chain, lanes_stage *reader)
{
    for (unsigned i = 0; i < NUM_MAX_ARITY; i++)
        chain->plan.read[i] = reader;
}

/* Moving bits does not look at values, so unsigned integers of the same size stand for any type. */
static enum isa_dtype unsigned_type(unsigned bits)
{
    return bits == 4 ? ISA_U4X2 : bits == 8 ? ISA_U8 : bits == 16 ? ISA_U16 : ISA_U32;
}

static void round_on_host(struct chain *chain, enum num_rounding rounding)
{
    chain->host_mode = lanes_nearest_host_mode(rounding);
    chain->host_flags = ALL_FLAGS;
}

/* From FP32 words to the job's float. A writer that can round in the job's mode does so itself. */
static void add_rounding(struct chain *chain, const struct num_job *job, bool host_may_round)
{
    const struct num_env *env = job->env;
    const enum isa_dtype to = job->to;

    if (!env->saturate && to == ISA_FP16 && env->rounding <= NUM_RTZ && host_may_round) {
        round_on_host(chain, env->rounding);
        add(chain, lanes_writer(to));
    } else if (!env->saturate && env->rounding == NUM_RNE &&
               (to == ISA_BF16 || to == ISA_TF32 || to == ISA_HF32)) {
        add(chain, lanes_writer(to));
    } else {
        add(chain, lanes_round);
        add(chain, lanes_writer(to == ISA_HIF8 ? to : unsigned_type(chain->plan.to_bits)));
    }
}

static bool plan_integers(struct chain *chain, const struct num_job *job, enum isa_dtype type)
{
    lanes_stage *kernel = lanes_kernels[job->op].integer;

    read_all(chain, lanes_reader(type));
    add(chain, kernel);
    add(chain, lanes_writer(job->op == NUM_OP_COMPARE ? job->to : type));
    chain->host_flags = job->op == NUM_OP_DIV || job->op == NUM_OP_REM ? NUM_NV : 0;
    return kernel;
}

static bool plan_move(struct chain *chain, const struct num_job *job)
{
    plan_integers(chain, job, unsigned_type(chain->plan.to_bits));
    chain->plan.read[2] = lanes_reader(NUM_PREDICATE);
    return true;
}

static bool plan_floats(struct chain *chain, const struct num_job *job)
{
    const enum num_op op = job->op;
    const bool elementary = lanes_elementary[op].single;
    const struct lanes_kernel *kernel = elementary ? &lanes_elementary[op] : &lanes_kernels[op];
    const bool picks = op == NUM_OP_MIN || op == NUM_OP_MAX || op == NUM_OP_RELU;

    if (!kernel->single || num_formats[job->from].coding > NUM_CODING_ONE_NAN)
        return false;
    chain->host_flags = elementary ? NUM_NV | NUM_OF : ALL_FLAGS;
    /* An operand that is picked keeps its padding. */
    if (picks && chain->plan.to_bits == 32) {
        add(chain, kernel->single);
        return true;
    }
    read_all(chain, lanes_reader(job->from));
    if (!kernel->sticky || job->to == ISA_FP32) {
        add(chain, kernel->single);
        add(chain, lanes_writer(job->to));
        return true;
    }
    /* FP32 has over twice the digits of a short type, so rounding to it first spoils none of these.
     */
    if (chain->plan.to_bits <= 16 && !elementary && op != NUM_OP_FMA && op != NUM_OP_RSQRT)
        add(chain, kernel->single);
    else
        add(chain, kernel->sticky);
    add_rounding(chain, job, !elementary);
    return true;
}

static bool plan_from_word_integers(struct chain *chain, const struct num_job *job)
{
    const enum num_rounding rounding = job->env->rounding;

    if (job->to == ISA_FP32) {
        round_on_host(chain, rounding);
        add(chain, job->from == ISA_S32 && rounding <= NUM_RTZ
                       ? lanes_conversions.from_integer
                       : lanes_conversions.from_any_integer);
    } else {
        add(chain, lanes_conversions.from_integer_sticky);
        add_rounding(chain, job, true);
    }
    return job->to != ISA_E8M0;
}

static bool plan_conversion(struct chain *chain, const struct num_job *job)
{
    const enum isa_dtype to = job->to, from = job->from;

    if (isa_dtype_is_integer(from) && isa_dtype_is_integer(to)) {
        read_all(chain, lanes_reader(from));
        add(chain, job->env->saturate ? lanes_conversions.clamp : NULL);
        add(chain, lanes_writer(to));
        return true;
    }
    chain->host_flags = NUM_NV;
    if (from == ISA_S32 || from == ISA_U32)
        return plan_from_word_integers(chain, job);
    read_all(chain, lanes_float_reader(from));
    if (isa_dtype_is_integer(to) || to == ISA_E8M0) {
        add(chain, to == ISA_E8M0 ? lanes_conversions.to_scale : lanes_conversions.to_integer);
        add(chain, lanes_writer(unsigned_type(chain->plan.to_bits)));
    } else if (to == ISA_FP32 && isa_dtype_is_integer(from)) {
        chain->host_flags = 0;
    } else if (to == ISA_FP32 && !job->env->saturate) {
        add(chain, from == ISA_FP32 ? lanes_conversions.canonical : NULL);
    } else {
        add_rounding(chain, job, true);
    }
    return true;
}

static bool plan_quantizing(struct chain *chain, const struct num_job *job)
{
    const enum num_rounding rounding = job->env->rounding;

    read_all(chain, lanes_reader(job->from));
    if (job->op == NUM_OP_QUANTIZE) {
        chain->host_flags = NUM_NV;
        add(chain, lanes_conversions.quantize);
        add(chain, lanes_writer(job->to));
        return true;
    }
    round_on_host(chain, rounding);
    add(chain,
        rounding <= NUM_RTZ ? lanes_conversions.dequantize : lanes_conversions.dequantize_any);
    /* TDEQUANT takes no Sat. */
    return !job->env->saturate;
}

static bool plan(struct chain *chain, const struct num_job *job)
{
    if (job->op == NUM_OP_CONVERT)
        return plan_conversion(chain, job);
    if (job->op == NUM_OP_QUANTIZE || job->op == NUM_OP_DEQUANTIZE)
        return plan_quantizing(chain, job);
    if (job->op == NUM_OP_COPY || job->op == NUM_OP_SELECT)
        return plan_move(chain, job);
    /* No tile operation has arithmetic in any other mode. */
    if (job->env->rounding != NUM_RNE || job->env->saturate)
        return false;
    return isa_dtype_is_integer(job->from) ? plan_integers(chain, job, job->from)
                                           : plan_floats(chain, job);
}

/* Only a result that became the least normal number can have been tiny before rounding alone. */
static bool has_least_normal(const struct num_job *job)
{
    const struct num_format *format = &num_formats[job->to];
    const struct num_source results = {job->target.data, job->target.pitch};

    for (size_t row = 0; row < job->target.rows; row++) {
        for (size_t col = 0; col < job->target.cols; col++) {
            uint64_t result = num_source_get(&results, num_bits(job->to), row, col);

            if ((result & (format->sign - 1)) == UINT64_C(1) << format->fraction_bits)
                return true;
        }
    }
    return false;
}

static bool make_chain(struct chain *chain, const struct num_job *job)
{
    const unsigned bits = num_bits(job->from);

    *chain = (struct chain){
        {num_op_arity(job->op), num_bits(job->to), {bits, bits, num_source_bits(job, 2)}}};
    if (bits > 32 || chain->plan.to_bits > 32 || !plan(chain, job))
        return false;
    chain->direct = lanes_plan_complete(&chain->plan, &job->target, job->sources);
    return true;
}

LANES_INLINE bool run_chain(struct chain *chain, const struct num_job *job)
{
    unsigned host_flags = 0;
    uint64_t saved = 0;
    vu32 flags;

    if (chain->host_flags)
        saved = lanes_enter(chain->host_mode);
    flags = chain->direct ? chain->plan.stages[0](job, &job->target, job->sources)
                          : lanes_plan_run(&chain->plan, job, &job->target, job->sources);
    if (chain->host_flags)
        host_flags = lanes_leave(saved) & chain->host_flags;
    if (LANES_EARLY_UNDERFLOW && host_flags & NUM_UF && has_least_normal(job))
        return false;
    job->env->flags |= host_flags | lanes_flags(flags);
    job->env->plain_steps +=
        (chain->plan.count - 1) * job->target.rows * job->target.cols / LANES_PER_STEP;
    return true;
}

static bool may_be_bitwise(const struct num_job *job)
{
    return NUM_BITWISE_OPS >> job->op & 1;
}

static bool is_too_narrow(const struct num_job *job)
{
    return LANES > 4 && job->target.cols < LANES;
}

bool LANES_NAME(num_map)(const struct num_job *job)
{
    struct chain chain;

    if (may_be_bitwise(job) && LANES_NAME(num_bitwise)(job))
        return true;
    if (is_too_narrow(job))
        return LANES_NARROWER(num_map)(job);
    return make_chain(&chain, job) && run_chain(&chain, job);
}

static bool run_recipe(struct num_recipe *recipe)
{
    return run_chain((struct chain *)recipe->chain, &recipe->job);
}

static bool run_unplanned(struct num_recipe *recipe)
{
    return LANES_NAME(num_map)(&recipe->job);
}

bool LANES_NAME(num_prepare_map)(struct num_recipe *recipe)
{
    _Static_assert(sizeof(struct chain) <= sizeof(recipe->chain), "room");

    recipe->run = may_be_bitwise(&recipe->job) ? run_unplanned : run_recipe;
    if (may_be_bitwise(&recipe->job))
        return true;
    if (is_too_narrow(&recipe->job))
        return LANES_NARROWER(num_prepare_map)(recipe);
    return make_chain((struct chain *)recipe->chain, &recipe->job);
}
