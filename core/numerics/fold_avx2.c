// SPDX-License-Identifier: MIT
/*
 * FP32 folds. A sum must take its terms in order, so each lane is a fold of its own: eight rows,
 * transposed as they are read, or eight columns. Spare lanes repeat the last fold.
 */
#include "core/numerics/array_paths.h"
#include "core/numerics/vector.h"

#if NUM_HAVE_AVX2
#include "core/numerics/ops_avx2.h"
#include "core/numerics/packed.h"

AVX2_INLINE bool is_extreme(enum num_op op)
{
    return op == NUM_OP_MIN || op == NUM_OP_MAX;
}

/* A NaN propagates through a sum or a product, so only their final totals are checked for one. */
AVX2_INLINE __m256 step(enum num_op op, __m256 total, __m256 x, struct lane_notes *notes)
{
    return is_extreme(op) ? lanes_apply(op, total, x, x, notes) : lanes_arithmetic(op, total, x, x);
}

/* A minimum or a maximum may start from the canonical NaN, which gives way to any number. */
AVX2_INLINE __m256 first_total(const struct num_job *job, enum num_op op)
{
    if (is_extreme(op) && (uint32_t)job->initial == FP32_NAN)
        return (__m256)lanes_of(op == NUM_OP_MAX ? FP32_SIGN | FP32_INFINITY : FP32_INFINITY);
    return (__m256)lanes_of(job->initial);
}

AVX2_INLINE __m256 gather(const float *const *lanes, size_t offset)
{
    return _mm256_setr_ps(lanes[0][offset], lanes[1][offset], lanes[2][offset], lanes[3][offset],
                          lanes[4][offset], lanes[5][offset], lanes[6][offset], lanes[7][offset]);
}

/* Four steps along eight rows. */
AVX2_INLINE __m256 step_four(enum num_op op, __m256 total, const float *const *rows, size_t col,
                             struct lane_notes *notes)
{
    __m256 r0 = _mm256_loadu2_m128(rows[4] + col, rows[0] + col);
    __m256 r1 = _mm256_loadu2_m128(rows[5] + col, rows[1] + col);
    __m256 r2 = _mm256_loadu2_m128(rows[6] + col, rows[2] + col);
    __m256 r3 = _mm256_loadu2_m128(rows[7] + col, rows[3] + col);
    __m256 low01 = _mm256_unpacklo_ps(r0, r1), low23 = _mm256_unpacklo_ps(r2, r3);
    __m256 high01 = _mm256_unpackhi_ps(r0, r1), high23 = _mm256_unpackhi_ps(r2, r3);

    total = step(op, total, _mm256_shuffle_ps(low01, low23, 0x44), notes);
    total = step(op, total, _mm256_shuffle_ps(low01, low23, 0xee), notes);
    total = step(op, total, _mm256_shuffle_ps(high01, high23, 0x44), notes);
    return step(op, total, _mm256_shuffle_ps(high01, high23, 0xee), notes);
}

/* The folds of `width` rows or columns, from number `first`. */
AVX2_INLINE void fold_lanes(const struct num_job *job, enum num_op op, size_t first, unsigned width)
{
    size_t across = job->along_rows ? job->sources->pitch : 1;
    size_t along = job->along_rows ? 1 : job->sources->pitch;
    struct lane_notes notes = {.redo = _mm256_setzero_ps()};
    __m256 total = first_total(job, op);
    const float *lanes[AVX2_LANES];
    unsigned redo;
    size_t i = 0;

    for (unsigned lane = 0; lane < AVX2_LANES; lane++)
        lanes[lane] = (const float *)job->sources->data +
                      (first + (lane < width ? lane : width - 1)) * across;
    if (job->along_rows) {
        for (; i + 4 <= job->count; i += 4)
            total = step_four(op, total, lanes, i, &notes);
    } else if (width == AVX2_LANES) {
        for (; i < job->count; i++)
            total = step(op, total, _mm256_loadu_ps(lanes[0] + i * along), &notes);
    }
    for (; i < job->count; i++)
        total = step(op, total, gather(lanes, i * along), &notes);

    redo = _mm256_movemask_ps(_mm256_or_ps(notes.redo, avx2_either_is_nan(total, total)));
    for (unsigned lane = 0; lane < width; lane++) {
        size_t row = job->along_rows ? first + lane : 0, col = job->along_rows ? 0 : first + lane;

        if (redo >> lane & 1)
            num_fold_one(job, row, col);
        else
            num_store(job->target.data, 32, row * job->target.pitch + col,
                      num_load(&total, 32, lane));
    }
}

/*
 * A minimum or a maximum without NaNs is the same in any order, so a long row fills all the lanes.
 */
AVX2_INLINE void fold_row_extreme(const struct num_job *job, enum num_op op, size_t row)
{
    const float *from = (const float *)job->sources->data + row * job->sources->pitch;
    const size_t stride = (size_t)2 * AVX2_LANES;
    struct lane_notes notes = {.redo = _mm256_setzero_ps()};
    __m256 total = first_total(job, op);

    for (size_t i = 0; i < job->count; i += stride) {
        /* The last stride may overlap the one before. */
        const float *at = from + (i + stride <= job->count ? i : job->count - stride);
        __m256 pair = step(op, _mm256_loadu_ps(at), _mm256_loadu_ps(at + AVX2_LANES), &notes);

        total = step(op, total, pair, &notes);
    }
    total = lanes_extreme(op, total, _mm256_permute2f128_ps(total, total, 1));
    total = lanes_extreme(op, total, _mm256_permute_ps(total, 0x4e));
    total = lanes_extreme(op, total, _mm256_permute_ps(total, 0xb1));
    if (_mm256_movemask_ps(notes.redo))
        num_fold_one(job, row, 0);
    else
        num_store(job->target.data, 32, row * job->target.pitch, num_load(&total, 32, 0));
}

AVX2_INLINE void fold_all(const struct num_job *job, enum num_op op)
{
    size_t folds = job->along_rows ? job->target.rows : job->target.cols;
    uint32_t saved = avx2_enter(job->env->rounding);

    if (is_extreme(op) && job->along_rows && job->count >= (size_t)4 * AVX2_LANES) {
        for (size_t row = 0; row < folds; row++)
            fold_row_extreme(job, op, row);
    } else {
        for (size_t first = 0; first < folds; first += AVX2_LANES)
            fold_lanes(job, op, first, folds - first < AVX2_LANES ? folds - first : AVX2_LANES);
    }
    job->env->flags |= avx2_leave(saved) & lanes_host_flags(op);
}

AVX2 bool num_fold_avx2(const struct num_job *job)
{
    if (job->to != ISA_FP32 || job->sources->splat || !job->count || job->env->saturate ||
        !avx2_has_rounding(job->env->rounding))
        return false;
    if (job->op == NUM_OP_ADD)
        fold_all(job, NUM_OP_ADD);
    else if (job->op == NUM_OP_MUL)
        fold_all(job, NUM_OP_MUL);
    else if (job->op == NUM_OP_MIN)
        fold_all(job, NUM_OP_MIN);
    else if (job->op == NUM_OP_MAX)
        fold_all(job, NUM_OP_MAX);
    else
        return false;
    return true;
}
#endif
