// SPDX-License-Identifier: MIT
/* Elementwise operations and conversions of the common types, computed in 32-bit lanes. */
#include "core/numerics/array_paths.h"
#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/numerics/ops_avx2.h"
#include "core/numerics/packed.h"

/* Stands for a conversion where an operation is expected. */
#define CONVERT ((enum num_op)(NUM_OP_FMA + 1))

#define GROUP 4 /* vectors */

/* A run of whole vectors. A source whose step is 0 repeats its first vector. */
struct span {
    uint8_t *to;
    const uint8_t *from[NUM_MAX_ARITY];
    size_t step[NUM_MAX_ARITY];
    unsigned redo;  /* the lanes of the last vector done that need the plain path */
    unsigned flags; /* beside the host's */
};

/* Does vectors from `index` up to `end`, or through the first that needs the plain path. */
typedef size_t span_kernel(struct span *span, size_t index, size_t end);

static inline unsigned arity_of(enum num_op op)
{
    return op == CONVERT ? 1 : num_op_arity(op);
}

/* The host has no instruction for these, and their vector methods round to nearest even alone. */
static inline bool is_estimated(enum num_op op)
{
    return op == NUM_OP_RSQRT || op == NUM_OP_EXP || op == NUM_OP_LOG;
}

/*
 * Rounding to FP32 and then to 16 bits is as good as rounding once for the basic operations. For
 * the others, it can differ only where the first rounding lands on a midpoint of the second.
 */
AVX2_INLINE void redo_midpoints(__m256 x, struct lane_notes *notes)
{
    __m256i zero = _mm256_cmpeq_epi32((__m256i)x, lanes_of(0));
    __m256i round = _mm256_cmpeq_epi32(_mm256_slli_epi32((__m256i)x, 20), lanes_of(0));

    lanes_redo(notes, _mm256_andnot_si256(zero, round));
}

/*
 * Raises OF and UF for an FP16 result of exp. The host's flags cannot tell, since they also hold
 * those of the estimate's own steps.
 */
AVX2_INLINE void note_fp16_range(__m256 x, struct lane_notes *notes)
{
    const uint32_t rounds_to_infinity = 0x477ff000, rounds_to_normal = 0x387ff000;
    __m256i nonzero = _mm256_cmpgt_epi32((__m256i)x, lanes_of(0));

    if (lanes_any(_mm256_cmpgt_epi32((__m256i)x, lanes_of(rounds_to_infinity))))
        notes->flags |= NUM_OF;
    if (lanes_any(
            _mm256_and_si256(nonzero, _mm256_cmpgt_epi32(lanes_of(rounds_to_normal), (__m256i)x))))
        notes->flags |= NUM_UF;
}

/* Returns all ones in the lanes that need the plain path. */
AVX2_INLINE __m256 run_vector(struct span *s, struct lane_notes *notes, enum num_op op,
                              enum isa_dtype to, enum isa_dtype from)
{
    const unsigned arity = arity_of(op);
    __m256 a = lanes_load(from, s->from[0]);
    __m256 b = arity > 1 ? lanes_load(from, s->from[1]) : a;
    __m256 c = arity > 2 ? lanes_load(from, s->from[2]) : a;

    notes->redo = _mm256_setzero_ps();
    if (op == CONVERT)
        a = lanes_convert(to, from, a, notes);
    else if (isa_dtype_is_integer(to))
        a = (__m256)lanes_apply_integer(op, isa_dtype_is_signed(to), (__m256i)a, (__m256i)b);
    else
        a = lanes_apply(op, a, b, c, notes);
    if (to != ISA_FP32 && is_estimated(op))
        redo_midpoints(a, notes);
    if (to == ISA_FP16 && op == NUM_OP_EXP)
        note_fp16_range(a, notes);
    lanes_store(to, s->to, a, notes);
    s->to += AVX2_LANES * lanes_bytes(to);
    for (unsigned i = 0; i < arity; i++)
        s->from[i] += s->step[i];
    return notes->redo;
}

AVX2_INLINE size_t run_span(struct span *span, size_t index, size_t end, enum num_op op,
                            enum isa_dtype to, enum isa_dtype from)
{
    struct span s = *span;
    struct lane_notes notes = {.inexact = lanes_of(0)};
    unsigned redo = 0;

    s.to += index * AVX2_LANES * lanes_bytes(to);
    for (unsigned i = 0; i < arity_of(op); i++)
        s.from[i] += index * s.step[i];
    /* A cheap operation would spend most of its time on the loop and its test. */
    for (; !is_estimated(op) && end - index >= GROUP; index += GROUP) {
        struct span before = s;
        __m256 any = _mm256_setzero_ps();

#pragma GCC unroll 4
        for (unsigned i = 0; i < GROUP; i++)
            any = _mm256_or_ps(any, run_vector(&s, &notes, op, to, from));
        if (__builtin_expect(_mm256_movemask_ps(any), 0)) {
            s = before;
            break;
        }
    }
    for (; index < end && __builtin_expect(!redo, true); index++)
        redo = _mm256_movemask_ps(run_vector(&s, &notes, op, to, from));
    span->redo = redo;
    span->flags |= notes.flags | (_mm256_testz_si256(notes.inexact, notes.inexact) ? 0 : NUM_NX);
    return index;
}

/* clang-format off */
#define OF_FLOATS(X, op)  X(op, FP32) X(op, FP16) X(op, BF16)
#define OF_NUMBERS(X, op) \
    OF_FLOATS(X, op) X(op, S32) X(op, U32) X(op, S16) X(op, U16) X(op, S8) X(op, U8)
#define MAPS(X)                                                                          \
    OF_FLOATS(X, NEG)   OF_FLOATS(X, ABS)  OF_FLOATS(X, SQRT) OF_FLOATS(X, RECIP)        \
    OF_FLOATS(X, RSQRT) OF_FLOATS(X, EXP)  OF_FLOATS(X, LOG)  OF_FLOATS(X, DIV)          \
    OF_NUMBERS(X, ADD)  OF_NUMBERS(X, SUB) OF_NUMBERS(X, MUL) OF_NUMBERS(X, MIN)         \
    OF_NUMBERS(X, MAX)  X(FMA, FP32)

/* To, from. */
#define CONVERSIONS(X)                                                                   \
    X(FP32, FP32) X(FP32, FP16) X(FP32, BF16) X(FP32, E4M3) X(FP32, E5M2) X(FP32, S32)   \
    X(FP32, S16)  X(FP32, U16)  X(FP32, S8)   X(FP32, U8)                                \
    X(FP16, FP32) X(BF16, FP32) X(S32, FP32) X(S16, S32)
/* clang-format on */

#define KERNEL(name, op, to, from)                                       \
    static AVX2 size_t name(struct span *span, size_t index, size_t end) \
    {                                                                    \
        return run_span(span, index, end, op, to, from);                 \
    }
#define MAP_KERNEL(op, type)     KERNEL(map_##op##_##type, NUM_OP_##op, ISA_##type, ISA_##type)
#define MAP_ENTRY(op, type)      [NUM_OP_##op][ISA_##type] = map_##op##_##type,
#define CONVERT_KERNEL(to, from) KERNEL(convert_##to##_##from, CONVERT, ISA_##to, ISA_##from)
#define CONVERT_ENTRY(to, from)  [ISA_##to][ISA_##from] = convert_##to##_##from,

MAPS(MAP_KERNEL)
CONVERSIONS(CONVERT_KERNEL)

static span_kernel *const map_kernels[NUM_OP_FMA + 1][ISA_DTYPE_CODES] = {MAPS(MAP_ENTRY)};
static span_kernel *const convert_kernels[ISA_DTYPE_CODES][ISA_DTYPE_CODES] = {
    CONVERSIONS(CONVERT_ENTRY)};

struct walk {
    const struct num_job *job;
    span_kernel *kernel;
    void (*plain)(const struct num_job *job, size_t row, size_t col);
    unsigned arity;
    unsigned to_bits;
    unsigned from_bits;
    struct span span;
    __m256i spare[NUM_MAX_ARITY]; /* for a source that is not a whole vector in memory */
};

static void redo_lanes(const struct walk *walk, size_t row, size_t col, unsigned lanes)
{
    for (; lanes; lanes &= lanes - 1)
        walk->plain(walk->job, row, col + __builtin_ctz(lanes));
}

AVX2_INLINE __m256i broadcast(const void *data, unsigned bits)
{
    uint32_t value = num_load(data, bits, 0);

    return lanes_of(bits == 32 ? value : value * (bits == 16 ? 0x00010001 : 0x01010101));
}

/* The lanes past a row's end repeat one of its elements, so they raise no flag of their own. */
static AVX2 void walk_tail(struct walk *walk, size_t row, size_t col, unsigned count)
{
    struct span *span = &walk->span;
    uint8_t *to = span->to;
    __m256i result;

    for (unsigned i = 0; i < walk->arity; i++) {
        const uint8_t *from = span->from[i] + col * walk->from_bits / 8;

        if (!span->step[i])
            continue;
        walk->spare[i] = broadcast(from, walk->from_bits);
        for (unsigned lane = 1; lane < count; lane++)
            num_store(&walk->spare[i], walk->from_bits, lane,
                      num_load(from, walk->from_bits, lane));
        span->from[i] = (const uint8_t *)&walk->spare[i];
    }
    span->to = (uint8_t *)&result;
    walk->kernel(span, 0, 1);
    for (unsigned lane = 0; lane < count; lane++)
        num_store(to, walk->to_bits, col + lane, num_load(&result, walk->to_bits, lane));
    redo_lanes(walk, row, col, span->redo & ((1u << count) - 1));
}

AVX2_INLINE void walk_row(struct walk *walk, size_t row)
{
    const struct num_job *job = walk->job;
    size_t vectors = job->target.cols / AVX2_LANES;
    struct span *span = &walk->span;

    span->to = (uint8_t *)job->target.data + row * job->target.pitch * walk->to_bits / 8;
    for (unsigned i = 0; i < walk->arity; i++) {
        const struct num_source *source = &job->sources[i];

        span->from[i] = (const uint8_t *)source->data + row * source->pitch * walk->from_bits / 8;
        if (source->splat) {
            walk->spare[i] = broadcast(span->from[i], walk->from_bits);
            span->from[i] = (const uint8_t *)&walk->spare[i];
        }
    }
    for (size_t done = 0; done < vectors;) {
        done = walk->kernel(span, done, vectors);
        redo_lanes(walk, row, (done - 1) * AVX2_LANES, span->redo);
    }
    if (job->target.cols % AVX2_LANES)
        walk_tail(walk, row, vectors * AVX2_LANES, job->target.cols % AVX2_LANES);
}

static AVX2 bool run(const struct num_job *job, enum num_op op, span_kernel *kernel)
{
    struct num_env *env = job->env;
    bool nearest_only = job->to == ISA_BF16 || is_estimated(op);
    struct walk walk;
    uint32_t saved;

    if (!kernel || env->saturate || !avx2_has_rounding(env->rounding) ||
        (nearest_only && env->rounding != NUM_RNE) || !job->target.cols)
        return false;
    walk.job = job;
    walk.kernel = kernel;
    walk.plain = op == CONVERT ? num_convert_one : num_map_one;
    walk.arity = arity_of(op);
    walk.to_bits = isa_dtype_bits(job->to);
    walk.from_bits = isa_dtype_bits(job->from);
    walk.span = (struct span){0};
    for (unsigned i = 0; i < walk.arity; i++)
        walk.span.step[i] = job->sources[i].splat ? 0 : AVX2_LANES * walk.from_bits / 8;

    saved = avx2_enter(env->rounding);
    for (size_t row = 0; row < job->target.rows; row++)
        walk_row(&walk, row);
    env->flags |= (avx2_leave(saved) & lanes_host_flags(op)) | walk.span.flags;
    return true;
}

bool num_map_avx2(const struct num_job *job)
{
    return run(job, job->op, map_kernels[job->op][job->to]);
}

bool num_convert_avx2(const struct num_job *job)
{
    return run(job, CONVERT, convert_kernels[job->to][job->from]);
}
#endif
