// SPDX-License-Identifier: MIT
/*
 * A sum must take its terms in order, so each lane is a fold of its own: of a column, or of a row,
 * transposed as it is read.
 */
#include "core/lanes/transpose.h"
#include "core/lanes/wide.h"

#define STEPS 64 /* that are read as words at a time */

enum method {
    ADD_INTEGERS,
    MULTIPLY_INTEGERS,
    ADD_SINGLES,
    MULTIPLY_SINGLES,
    ADD_ROUNDED, /* in doubles, which are rounded to the type at each step */
    MULTIPLY_ROUNDED,
    RANK_INTEGERS, /* the minimum or the maximum, and where it is */
    RANK_FLOATS,
};

/* A type's limits, as the bits of doubles. */
struct limits {
    int64_t min_normal, tiny_below, highest;
    int64_t overflow; /* what a greater magnitude gives */
    int64_t up;       /* from a power of two to the double whose last place is the type's there */
};

struct fold {
    const struct num_job *job;
    struct lanes_plan reading;
    struct limits limits;
    uint32_t flip; /* after which the winner has the highest rank, as a signed integer */
    vu32 initial;
    vu32 flags;
};

/* The folds of one vector. */
struct totals {
    vu32 words;
    vf64 wide[2];
    vu32 step, winner;
    vu32 flags;
};

static struct limits limits_of(enum isa_dtype type)
{
    const struct num_format *format = &num_formats[type];
    const int64_t min_normal = WIDE_POWER(format->min_exponent);
    const int64_t spare = FP64_FRACTION - format->fraction_bits, place = INT64_C(1) << spare;

    return (struct limits){
        .min_normal = min_normal,
        .tiny_below = min_normal - place / 2,
        .highest = min_normal + ((int64_t)format->highest - (1 << format->fraction_bits)) * place,
        .overflow = format->infinity ? FP64_INFINITY : INT64_MAX,
        .up = spare << FP64_FRACTION,
    };
}

/* To nearest even, with the host's NX. It is on each fold's critical path, so it is short. */
LANES_INLINE vf64 round_total(const struct limits *l, vf64 x, vu32 *flags)
{
    vs64 magnitude = wide_magnitude(x);
    /* The low words are all zero, so comparing words will do. */
    vs32 power =
        lanes_min(lanes_max((vs32)((vs64)x & FP64_INFINITY), (vs32)wide_of_bits(l->min_normal)),
                  (vs32)wide_of_bits(WIDE_POWER(512)));
    vf64 large = (vf64)((vs64)power + l->up), rounded = (vf64)magnitude + large - large;
    vs64 over = ((vs64)rounded > l->highest) & (magnitude < FP64_INFINITY);

    wide_raise(flags, ((vs64)rounded != magnitude) & (magnitude < l->tiny_below), NUM_UF);
    if (__builtin_expect(lanes_any((vs32)over), false)) {
        wide_raise(flags, over, NUM_OF | NUM_NX);
        rounded = lanes_select_wide(over, wide_of_bits(l->overflow), rounded);
    }
    return wide_with_sign(rounded, x);
}

/* A NaN's is the lowest, so it never wins. */
LANES_INLINE vs32 rank_of(enum method method, uint32_t flip, vu32 x)
{
    if (method == RANK_INTEGERS)
        return (vs32)(x ^ flip);
    return (vs32)lanes_unless_nan((vf32)x, (vu32)lanes_rank(x) ^ flip, FP32_SIGN);
}

LANES_INLINE vu32 value_of(enum method method, uint32_t flip, vu32 rank)
{
    return method == RANK_INTEGERS ? rank ^ flip : lanes_canonical((vf32)lanes_rank(rank ^ flip));
}

LANES_INLINE void step(const struct fold *fold, enum method method, struct totals *t, vu32 x)
{
    if (method <= MULTIPLY_INTEGERS) {
        t->words = method == ADD_INTEGERS ? t->words + x : t->words * x;
    } else if (method <= MULTIPLY_SINGLES) {
        t->words =
            (vu32)(method == ADD_SINGLES ? (vf32)t->words + (vf32)x : (vf32)t->words * (vf32)x);
    } else if (method <= MULTIPLY_ROUNDED) {
#pragma GCC unroll 2
        for (int upper = 0; upper < 2; upper++) {
            vf64 a = t->wide[upper], b = lanes_widen((vf32)x, upper);

            t->wide[upper] =
                round_total(&fold->limits, method == ADD_ROUNDED ? a + b : a * b, &t->flags);
        }
    } else {
        vs32 rank = rank_of(method, fold->flip, x);

        t->winner = lanes_select(rank > (vs32)t->words, t->step, t->winner);
        t->words = (vu32)lanes_max(rank, (vs32)t->words);
        t->step += 1;
    }
}

/* Takes `count` steps over words. With `alone`, all the lanes have the first one's fold. */
LANES_INLINE void take_steps(const struct fold *fold, enum method method, struct totals *t,
                             struct num_source words, size_t count, bool alone)
{
    const bool along_rows = fold->job->along_rows;
    const size_t pitch = words.pitch * sizeof(uint32_t);
    const size_t along = along_rows ? sizeof(uint32_t) : pitch;
    const uint8_t *from = words.data;

    if (!alone && along_rows) {
        for (; count >= 4; count -= 4, from += LANES_PART_BYTES) {
            vu32 columns[4];

            lanes_load_columns(32, columns, from, pitch);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                step(fold, method, t, columns[i]);
        }
    }
    for (; count; count--, from += along) {
        uint32_t column[LANES];

        for (size_t lane = 0; !alone && along_rows && lane < LANES; lane++)
            column[lane] = num_load(from + lane * pitch, 32, 0);
        step(fold, method, t,
             alone ? lanes_of(num_load(from, 32, 0))
                   : lanes_load(along_rows ? column : (const void *)from));
    }
}

/* So many steps of `width` folds, from step `done` of fold `first`, as words. */
static struct num_source read_steps(struct fold *fold, size_t first, size_t width, size_t done,
                                    size_t count, uint32_t *words)
{
    const struct num_job *job = fold->job;
    const unsigned bits = num_bits(job->from);
    struct num_source source = job->along_rows ? num_source_at(job->sources, bits, first, done)
                                               : num_source_at(job->sources, bits, done, first);
    struct num_target target = job->along_rows ? (struct num_target){words, count, width, count}
                                               : (struct num_target){words, width, count, width};

    if (bits == 32)
        return source;
    fold->flags |= lanes_plan_run(&fold->reading, job, &target, &source);
    return (struct num_source){words, target.pitch};
}

static void write_results(const struct fold *fold, size_t first, size_t width, vu32 results)
{
    const struct num_job *job = fold->job;
    const size_t apart = job->along_rows ? job->target.pitch : 1, bits = num_bits(job->to);
    uint32_t words[LANES], elements[LANES];

    lanes_store(words, results);
    lanes_store(elements, results);
    /* The words are exact, so this raises no flag. */
    if (bits < 32)
        lanes_writer(job->to)(job, &(struct num_target){elements, LANES, 1, LANES},
                              &(struct num_source){words});
    if (apart == 1 && width == LANES && bits == 32)
        lanes_store((uint32_t *)job->target.data + first, results);
    else
        for (size_t lane = 0; lane < width; lane++)
            num_store(job->target.data, bits, (first + lane) * apart,
                      num_load(elements, bits, lane));
}

LANES_INLINE void fold_lanes(struct fold *fold, enum method method, size_t first, size_t width)
{
    const size_t count = fold->job->count, most = num_bits(fold->job->from) == 32 ? count : STEPS;
    const bool rounded = method == ADD_ROUNDED || method == MULTIPLY_ROUNDED;
    _Alignas(LANES_BYTES) uint32_t words[STEPS * LANES];
    struct totals t = {fold->initial};

    if (rounded) {
        t.wide[0] = t.wide[1] = lanes_widen((vf32)fold->initial, false);
    } else if (method >= RANK_INTEGERS) {
        t.words = (vu32)rank_of(method, fold->flip, fold->initial);
    }
    for (size_t done = 0; done < count; done += most) {
        const size_t steps = count - done < most ? count - done : most;

        take_steps(fold, method, &t, read_steps(fold, first, width, done, steps, words), steps,
                   width == 1);
    }
    if (rounded)
        t.words = lanes_canonical(lanes_narrow(t.wide[0], t.wide[1]));
    else if (method >= RANK_INTEGERS)
        t.words = fold->job->locates ? t.winner : value_of(method, fold->flip, t.words);
    else if (method >= ADD_SINGLES)
        t.words = lanes_canonical((vf32)t.words);
    fold->flags |= t.flags;
    write_results(fold, first, width, t.words);
}

/* The last vector of folds may overlap the one before. Fewer than fill one go one by one. */
LANES_INLINE void fold_all(struct fold *fold, enum method method)
{
    const struct num_job *job = fold->job;
    const size_t folds = job->along_rows ? job->target.rows : job->target.cols;
    const size_t width = folds < LANES ? 1 : LANES;

    for (size_t first = 0; first < folds; first += width)
        fold_lanes(fold, method, first + width > folds ? folds - width : first, width);
}

/* An extreme is the same in any order, so a row of words can fill all the lanes itself. */
LANES_INLINE void rank_rows(struct fold *fold, enum method method)
{
    const struct num_job *job = fold->job;
    const size_t last = job->count - LANES, rows = job->target.rows;
    const uint32_t flip = fold->flip;
    const vs32 initial = rank_of(method, flip, fold->initial);

    for (size_t first = 0; first < rows; first += LANES) {
        const size_t width = rows - first < LANES ? rows - first : LANES;
        vs32 ranks[LANES], best = initial;

        for (size_t lane = 0; lane < LANES; lane++)
            ranks[lane] = initial;
        for (size_t lane = 0; lane < width; lane++) {
            const uint32_t *row = num_source_at(job->sources, 32, first + lane, 0).data;
            vs32 highest = rank_of(method, flip, lanes_load(row + last));

            for (size_t col = 0; col < last; col += LANES)
                highest = lanes_max(highest, rank_of(method, flip, lanes_load(row + col)));
            ranks[lane] = highest;
        }
        for (size_t at = 0; at < LANES_BYTES; at += LANES_PART_BYTES) {
            vu32 columns[4];

            lanes_load_columns(32, columns, (const uint8_t *)ranks + at, LANES_BYTES);
            for (int i = 0; i < 4; i++)
                best = lanes_max(best, (vs32)columns[i]);
        }
        write_results(fold, first, width, value_of(method, flip, (vu32)best));
    }
}

static bool can_rank_rows(const struct num_job *job)
{
    return (job->op == NUM_OP_MIN || job->op == NUM_OP_MAX) && job->along_rows && !job->locates &&
           num_bits(job->from) == 32 && job->count >= LANES;
}

LANES_INLINE void rank_all(struct fold *fold, enum method method)
{
    const struct num_job *job = fold->job;

    fold->flip = lanes_integer_bias(job->from) ^ (job->op == NUM_OP_MIN ? UINT32_MAX : 0);
    if (can_rank_rows(job))
        rank_rows(fold, method);
    else
        fold_all(fold, method);
}

static void fold_integers(struct fold *fold)
{
    if (fold->job->op == NUM_OP_ADD)
        fold_all(fold, ADD_INTEGERS);
    else if (fold->job->op == NUM_OP_MUL)
        fold_all(fold, MULTIPLY_INTEGERS);
    else
        rank_all(fold, RANK_INTEGERS);
}

static __attribute__((noinline)) void fold_floats(struct fold *fold)
{
    const enum num_op op = fold->job->op;
    const bool single = fold->job->from == ISA_FP32;

    if (op == NUM_OP_MIN || op == NUM_OP_MAX) {
        rank_all(fold, RANK_FLOATS);
    } else if (single && op == NUM_OP_ADD) {
        fold_all(fold, ADD_SINGLES);
    } else if (single && !LANES_EARLY_UNDERFLOW) {
        fold_all(fold, MULTIPLY_SINGLES);
    } else {
        fold->limits = limits_of(fold->job->from);
        if (op == NUM_OP_ADD)
            fold_all(fold, ADD_ROUNDED);
        else
            fold_all(fold, MULTIPLY_ROUNDED);
    }
}

bool LANES_NAME(num_fold)(const struct num_job *job)
{
    const unsigned bits = num_bits(job->from);
    const bool integer = isa_dtype_is_integer(job->from);
    struct fold fold;
    uint32_t initial[LANES], words[LANES];
    uint64_t saved;

    if (bits < 8 || bits > 32 || !job->count || job->sources->splat || job->env->saturate ||
        job->env->rounding != NUM_RNE ||
        (!integer && num_formats[job->from].coding > NUM_CODING_ONE_NAN))
        return false;
    if (LANES > 4 && job->target.rows * job->target.cols < LANES && !can_rank_rows(job))
        return LANES_NARROWER(num_fold)(job);
    fold.job = job;
    fold.reading = (struct lanes_plan){1, 32, {bits}, {lanes_reader(job->from)}};
    fold.flags = (vu32){0};
    fold.initial = lanes_of(job->initial);
    saved = lanes_enter(NUM_RNE);
    if (bits < 32) {
        lanes_store(initial, lanes_of(num_repeat(job->initial & num_mask(job->from), bits)));
        fold.flags = fold.reading.read[0](job, &(struct num_target){words, LANES, 1, LANES},
                                          &(struct num_source){initial});
        fold.initial = lanes_load(words);
    }
    (integer ? fold_integers : fold_floats)(&fold);
    job->env->flags |= lanes_leave(saved) | lanes_flags(fold.flags);
    job->env->plain_steps += job->target.rows * job->target.cols * job->count / LANES_PER_STEP;
    return true;
}
