/* SPDX-License-Identifier: MIT */
/*
 * Every elementwise operation is one function of up to three operands. A scalar and a broadcast
 * row or column are views of an operand, so they need no code of their own.
 */
#include "core/engines/bulk.h"

#define OPERANDS_MAX 3

struct map {
    struct core_work *work;
    struct num_env env;
    enum isa_function function;
    enum isa_dtype dtype;
    unsigned bits;
    struct num_target target;
    struct num_source operand[OPERANDS_MAX];
    size_t bulk_columns; /* the leading columns of each row, which bulk.h has already done */
    uint64_t scalar;
    uint64_t highest;  /* a float of greater magnitude is an infinity or a NaN */
    unsigned relation; /* the orders for which a comparison holds */
};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t operand(const struct map *map, unsigned n, size_t row, size_t column)
{
    return core_source_get(&map->operand[n], map->bits, row, column);
}

ALWAYS_INLINE void put(const struct map *map, size_t row, size_t column, uint64_t value)
{
    num_store(map->target.data, map->bits, row * map->target.pitch + column, value);
}

/* Does one element. `map` is a copy, so flags go to `env`. */
typedef void element_step(const struct map *map, struct num_env *env, size_t row, size_t column);

ALWAYS_INLINE void sweep_bits(struct map *map, element_step *step, unsigned bits)
{
    /*
     * The compiler keeps a local copy in registers. It would reload `map` after each store to a
     * tile.
     */
    struct map copy = *map;

    copy.bits = bits;
    for (size_t r = 0; r < copy.target.rows; r++)
        for (size_t c = copy.bulk_columns; c < copy.target.cols; c++)
            step(&copy, &map->env, r, c);
}

/* A loop for each element size, with the step inlined. */
ALWAYS_INLINE void sweep(struct map *map, element_step *step)
{
    if (map->bits == 8)
        sweep_bits(map, step, 8);
    else if (map->bits == 16)
        sweep_bits(map, step, 16);
    else if (map->bits == 32)
        sweep_bits(map, step, 32);
    else
        sweep_bits(map, step, 64);
    map->work->cost += map->target.rows * (map->target.cols - map->bulk_columns) +
                       map->target.rows * map->bulk_columns / CORE_BULK_PER_COST;
}

ALWAYS_INLINE int64_t as_signed(const struct map *map, uint64_t value)
{
    return (int64_t)(value << (64 - map->bits)) >> (64 - map->bits);
}

ALWAYS_INLINE uint64_t magnitude(const struct map *map, uint64_t value)
{
    return value & UINT64_MAX >> (65 - map->bits);
}

ALWAYS_INLINE uint64_t bitwise(const struct map *map, uint64_t a, uint64_t b)
{
    unsigned shift = b & (map->bits - 1);

    switch (map->function) {
    case ISA_FN_AND:
        return a & b;
    case ISA_FN_OR:
        return a | b;
    case ISA_FN_XOR:
        return a ^ b;
    case ISA_FN_SHL:
        return a << shift;
    case ISA_FN_SHR:
        return isa_dtype_is_signed(map->dtype) ? (uint64_t)(as_signed(map, a) >> shift)
                                               : a >> shift;
    default:
        return ~a;
    }
}

ALWAYS_INLINE void bitwise_step(const struct map *map, struct num_env *env, size_t r, size_t c)
{
    put(map, r, c, bitwise(map, operand(map, 0, r, c), operand(map, 1, r, c)));
}

/* Or a scalar, which is the same as a column and as a row. */
static bool is_column(const struct num_source *source)
{
    return source->pitch == (source->splat ? 0 : 1);
}

static void run_bitwise(struct map *map)
{
    if (map->function == ISA_FN_NOT)
        map->operand[1] = map->operand[0];
    /* A column has no gaps, so it can go by vectors as a row. */
    if (map->target.pitch == 1 && is_column(&map->operand[0]) && is_column(&map->operand[1])) {
        map->target.cols = map->target.pitch = map->target.rows;
        map->target.rows = 1;
    }
    map->bulk_columns = core_bulk_bitwise(map->function, map->dtype, &map->target, map->operand);
    sweep(map, bitwise_step);
}

static void run_copy(struct map *map)
{
    const struct num_source *from = &map->operand[0];
    size_t size = map->bits / 8, length = map->target.cols * size;

    for (size_t r = 0; r < map->target.rows; r++) {
        uint8_t *row = (uint8_t *)map->target.data + r * map->target.pitch * size;

        if (!from->splat) {
            memcpy(row, from->data, length);
        } else if (r && !from->pitch) {
            memcpy(row, map->target.data, length);
        } else {
            put(map, r, 0, operand(map, 0, r, 0));
            for (size_t done = size; done < length; done *= 2)
                memcpy(row + done, row, done < length - done ? done : length - done);
        }
    }
}

ALWAYS_INLINE void restore_nan(const struct map *map, struct num_env *env, size_t r, size_t c)
{
    uint64_t value = operand(map, 0, r, c);

    if (magnitude(map, value) > map->highest && num_is_nan(map->dtype, value))
        put(map, r, c, num_nan(map->dtype));
}

/* ReLU is the maximum with zero, except that a NaN stays a NaN. */
static void run_relu(struct map *map)
{
    map->operand[1] = (struct num_source){&map->scalar, 0, true};
    map->highest = num_highest(map->dtype);
    num_array_map(&map->env, NUM_OP_MAX, map->dtype, &map->target, map->operand);
    if (isa_dtype_is_float(map->dtype))
        sweep(map, restore_nan);
}

static void run_expdif(struct map *map)
{
    enum isa_dtype to = map->work->result[0].desc.dtype;
    uint8_t *scratch = map->work->scratch->bytes;
    struct num_target temporary = map->target;

    temporary.data = scratch;
    if (to != map->dtype) {
        uint8_t *subtrahend = scratch + ISA_TILE_MAX;
        struct num_target second = map->target;
        struct num_source widened[] = {{map->target.data, map->target.pitch},
                                       {subtrahend, map->target.pitch}};

        second.data = subtrahend;
        num_array_convert(&map->env, to, map->dtype, &map->target, &map->operand[0]);
        num_array_convert(&map->env, to, map->dtype, &second, &map->operand[1]);
        num_array_map(&map->env, NUM_OP_SUB, to, &temporary, widened);
    } else {
        num_array_map(&map->env, NUM_OP_SUB, to, &temporary, map->operand);
    }
    num_array_map(&map->env, NUM_OP_EXP, to, &map->target,
                  &(struct num_source){scratch, temporary.pitch});
}

/* An integer in the order of the values, for an integer or a finite float. */
ALWAYS_INLINE int64_t rank(const struct map *map, uint64_t value)
{
    if (isa_dtype_is_float(map->dtype))
        return (as_signed(map, value) < 0 ? -1 : 1) * (int64_t)magnitude(map, value);
    return isa_dtype_is_signed(map->dtype) ? as_signed(map, value) : (int64_t)(value ^ INT64_MIN);
}

ALWAYS_INLINE enum num_order order(const struct map *map, struct num_env *env, uint64_t a,
                                   uint64_t b)
{
    if (isa_dtype_is_float(map->dtype) &&
        (magnitude(map, a) > map->highest || magnitude(map, b) > map->highest))
        return num_compare(env, map->dtype, a, b);
    return rank(map, a) < rank(map, b)   ? NUM_LESS
           : rank(map, a) > rank(map, b) ? NUM_GREATER
                                         : NUM_EQUAL;
}

ALWAYS_INLINE void compare_step(const struct map *map, struct num_env *env, size_t r, size_t c)
{
    size_t index = r * map->target.pitch + c;
    uint8_t *byte = (uint8_t *)map->target.data + index / 8;
    bool holds = map->relation & order(map, env, operand(map, 0, r, c), operand(map, 1, r, c));

    *byte = (*byte & ~(1u << index % 8)) | holds << index % 8;
}

static void run_compare(struct map *map)
{
    static const uint8_t relations[] = {
        [ISA_CMP_EQ] = NUM_EQUAL,
        [ISA_CMP_NE] = NUM_LESS | NUM_GREATER | NUM_UNORDERED,
        [ISA_CMP_LT] = NUM_LESS,
        [ISA_CMP_GT] = NUM_GREATER,
        [ISA_CMP_LE] = NUM_LESS | NUM_EQUAL,
        [ISA_CMP_GE] = NUM_GREATER | NUM_EQUAL,
    };

    map->relation = relations[map->work->header->datr.cmode];
    map->highest = num_highest(map->dtype);
    map->bulk_columns = core_bulk_compare(map->relation, map->dtype, &map->target, map->operand);
    sweep(map, compare_step);
}

ALWAYS_INLINE void select_step(const struct map *map, struct num_env *env, size_t r, size_t c)
{
    uint64_t chosen = operand(map, 1, r, c), other = operand(map, 2, r, c);

    put(map, r, c, core_predicate_get(&map->work->source[0], r, c) ? chosen : other);
}

static void run_select(struct map *map)
{
    map->bulk_columns =
        core_bulk_select(&map->work->source[0], map->bits, &map->target, &map->operand[1]);
    sweep(map, select_step);
}

static void run_arithmetic(struct map *map)
{
    num_array_map(&map->env, core_num_op(map->function), map->dtype, &map->target, map->operand);
}

/* Functions that are not listed are arithmetic. */
static void (*const runners[ISA_FUNCTIONS])(struct map *) = {
    [ISA_FN_AND] = run_bitwise, [ISA_FN_OR] = run_bitwise,  [ISA_FN_XOR] = run_bitwise,
    [ISA_FN_SHL] = run_bitwise, [ISA_FN_SHR] = run_bitwise, [ISA_FN_NOT] = run_bitwise,
    [ISA_FN_RELU] = run_relu,   [ISA_FN_COPY] = run_copy,   [ISA_FN_EXPDIF] = run_expdif,
    [ISA_FN_CMP] = run_compare, [ISA_FN_SEL] = run_select,
};

static void bind_operands(struct map *map)
{
    const struct core_work *work = map->work;
    unsigned tiles = work->header->source_count;

    for (unsigned n = 0; n < tiles; n++)
        map->operand[n] = core_tile_source(&work->source[n]);
    switch (isa_reach_of(work->header)) {
    case ISA_BY_SCALAR:
        map->scalar = work->in->gpr[0];
        map->operand[tiles] = (struct num_source){&map->scalar, 0, true};
        break;
    case ISA_BY_ROW:
        map->operand[tiles - 1].splat = true;
        break;
    case ISA_BY_COLUMN:
        map->operand[tiles - 1].pitch = 0;
        break;
    case ISA_BY_ELEMENT:
        break;
    }
}

static enum isa_rule check_divisors(const struct core_tile *tile)
{
    for (size_t r = 0; r < tile->desc.valid_rows; r++)
        for (size_t c = 0; c < tile->desc.valid_columns; c++)
            if (!core_tile_get(tile, r, c))
                return ISA_RULE_DIVISOR_ZERO;
    return ISA_OK;
}

/* The selects, TEXPANDS, and TADD to TREM between two tiles do not check for malformed values. */
static bool takes_malformed_values(enum isa_function function, enum isa_reach reach)
{
    return function == ISA_FN_SEL || (function == ISA_FN_COPY && reach == ISA_BY_SCALAR) ||
           (function <= ISA_FN_REM && reach == ISA_BY_ELEMENT);
}

static enum isa_rule check_values(const struct map *map)
{
    const struct core_work *work = map->work;
    enum isa_reach reach = isa_reach_of(work->header);
    bool divides = map->function == ISA_FN_DIV || map->function == ISA_FN_REM;
    enum isa_rule rule = ISA_OK;

    if (isa_dtype_is_integer(map->dtype))
        return divides && reach != ISA_BY_SCALAR ? check_divisors(&work->source[1]) : ISA_OK;
    if (takes_malformed_values(map->function, reach))
        return ISA_OK;
    for (unsigned n = 0; !rule && n < work->header->source_count; n++)
        rule = core_tile_check_values(&work->source[n]);
    return rule;
}

enum isa_rule core_engine_elementwise(struct core_work *work)
{
    struct map map = {
        .work = work,
        .function = isa_function_of(work->header),
        .dtype = work->header->dtype,
        .bits = isa_dtypes[work->header->dtype].bits,
        .target = core_tile_target(&work->result[0]),
    };

    bind_operands(&map);

    enum isa_rule rule = check_values(&map);

    if (rule)
        return rule;
    core_work_pad(work);
    (runners[map.function] ?: run_arithmetic)(&map);
    core_work_account(work, &map.env);
    return ISA_OK;
}
