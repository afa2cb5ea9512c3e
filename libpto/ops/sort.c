/* SPDX-License-Identifier: MIT */
/*
 * Argsort, top-k and argmax. A piece is one row. Each element has a key, with its rank above its
 * index, and a heap keeps the k lowest keys so far, the highest of them at its root. A tile
 * operation finds the best of each group of elements, so that most groups of a long row are passed
 * over after one comparison with the root. Where much of a long row is wanted, a radix sort of all
 * the keys is quicker.
 */
#include <pto/rows.h>

#include "libpto/ops/emit.h"

#define DIMENSIONS 3
#define GROUP      16
#define GROUPS     (OP_TILE_BYTES / WORD / GROUP) /* in a tile */
#define WORD       4
#define KEY_BYTES  8
#define SIFT_COST  (1 << 14)

#define INFINITY_BITS 0x7f800000

/* Where a tile's ranks, and its groups' best ones, end in local memory. */
#define RANKS_END OP_TILE_BYTES
#define BESTS_END (RANKS_END + GROUPS * WORD)

#define DIGITS      3 /* of a rank; the last has its sign */
#define DIGIT_BITS  11
#define TABLE_BYTES (KEY_BYTES << DIGIT_BITS) /* for each digit, in local memory */
#define RADIX_LEAST 1024      /* results, below which the tables cost more than the heap */
#define RUN         1024      /* keys between two checkpoints */
#define KEY_COST    (1 << 10) /* in one pass */

_Static_assert(DIGITS *TABLE_BYTES <= OP_LOCAL_BYTES, "the tables fit");

enum {
    BY_HEAP,
    BY_RADIX,
    METHODS
};

/* The assembly below uses these by their own names, and a4. */
#define KEY       A(0)
#define TEMPORARY A(1)
#define HOLE      A(2) /* this and the next are byte offsets in the heap, whose root is at 8 */
#define CHILD     A(3)
#define INDEX     A(5)
#define GROUP_END A(6)
#define SLOT      A(6) /* before there is a group */
#define NEXT      A(7) /* the address of a rank in the group */
#define ROW       S(0)
#define HEAP      S(1)
#define HEAP_LAST S(2)
#define ROOT      S(3) /* a copy of the root's key */
#define BEST      S(4) /* the address of the next group's best rank */
#define COLUMNS   S(5)
#define OUT       S(6)
#define SOURCE    S(7)
#define VALUES    S(8)
/* A radix sort has two arrays of keys where the heap would be, and these in place of its registers.
 */
#define CURSOR  A(2)
#define TABLE   A(4)
#define END     A(6)
#define RUN_END A(7)

enum {
    WORD_TYPE, /* FP32, S32 or U32 */
    DESCENDING,
    INDEX_TYPE,
    VALUE_BYTES /* 0 for no values */
};

struct arguments {
    struct op_grid grid;
    struct op_place words, heap, out, source, values;
    uint64_t columns, heap_last;
    int64_t out_stride, source_stride, values_stride;
};

#define ARGUMENT(member) offsetof(struct arguments, member)

static void alu(struct pto_builder *b, enum pto_alu_op op, enum pto_gpr gpr, enum pto_gpr x,
                pto_scalar y)
{
    pto_alu(b, op, gpr, pto_reg(x), y);
}

static int64_t integer_flip(const uint32_t *option)
{
    return (option[WORD_TYPE] == PTO_U32 ? INT32_MIN : 0) ^ -(int64_t)option[DESCENDING];
}

/* KEY = the key that the word at an address has at INDEX. */
static void load_key(struct pto_builder *b, const uint32_t *option, pto_scalar address)
{
    pto_scalar_load(b, KEY, PTO_S32, address);
    if (option[WORD_TYPE] == PTO_FP32) {
        /* Sign and magnitude become two's complement, and a NaN the highest rank. */
        pto_emit(b,
                 "C.BSTART.STD FALL; bxu a0, 0, 31, ->x0; srai a0, 63, ->x2\n"
                 "xor x0, x2, ->t; sub %s, ->a0\n"
                 "hl.liu %d, ->t; cmp.lt t#1, x0, ->x0; hl.liu 0x7fffffff, ->t\n"
                 "csel x0, t#1, a0, ->a0; C.BSTOP",
                 option[DESCENDING] ? "x2, t#1" : "t#1, x2", INFINITY_BITS);
    } else {
        alu(b, PTO_ALU_XOR, KEY, KEY, pto_imm(integer_flip(option)));
    }
    pto_emit(b, "C.BSTART.STD FALL; add a5, a0<<31, ->t; add t#1, a0<<31, ->a0; C.BSTOP");
}

/* The ranks that load_key() gives, for a tile of words that was loaded as S32. */
static pto_tile ranks_of(struct pto_builder *b, const uint32_t *option, pto_tile words)
{
    if (option[WORD_TYPE] != PTO_FP32)
        return pto_txors(b, words, pto_imm(integer_flip(option)));

    pto_tile size = pto_tands(b, words, pto_imm(INT32_MAX)),
             sign = pto_tshrs(b, words, pto_imm(31));
    pto_tile flipped = pto_txor(b, size, sign);
    pto_tile ranks = option[DESCENDING] ? pto_tsub(b, sign, flipped) : pto_tsub(b, flipped, sign);

    return pto_tsels(b, pto_tcmps(b, size, PTO_LE, pto_imm(INFINITY_BITS)), ranks,
                     pto_imm(INT32_MAX));
}

/*
 * Puts KEY at an offset in the heap, and lets it sink. The two slots after the last hold the least
 * key, and stand for all children that are missing.
 */
static void sink(struct pto_builder *b, pto_scalar offset)
{
    op_checkpoint(b, SIFT_COST);
    pto_set(b, HOLE, offset);
    pto_emit(b, "again: BSTART.STD COND, again\n"
                "addi s2, 8, ->x0; add a2, a2, ->a3; min a3, x0, ->a3; add s1, a3, ->x0\n"
                "ldi [x0], ->x2; ldi [x0, 8], ->x3; max x2, x3, ->a4\n"
                "add s1, a2, ->x0; max a0, a4, ->a2; sdi a2, [x0]\n"
                "cmp.lt x2, x3, ->x0; add a3, x0<<3, ->a2; setc.lt a0, a4; C.BSTOP");
    pto_scalar_load(b, ROOT, PTO_S64, pto_reg_plus(HEAP, KEY_BYTES));
}

static void store_key(struct pto_builder *b, enum pto_gpr offset, pto_scalar key)
{
    pto_add(b, TEMPORARY, pto_reg(HEAP), pto_reg(offset));
    pto_scalar_store(b, PTO_S64, key, pto_reg(TEMPORARY));
}

static void load_key_at_index(struct pto_builder *b, const uint32_t *option)
{
    pto_madd(b, TEMPORARY, pto_reg(INDEX), pto_imm(WORD), pto_reg(ROW));
    load_key(b, option, pto_reg(TEMPORARY));
}

/* Of the first k elements, from the last slot up, so that most sink only a little way. */
static void make_heap(struct pto_builder *b, const uint32_t *option)
{
    for (int64_t slot = 1; slot <= 2; slot++) {
        pto_set(b, HOLE, pto_reg_plus(HEAP_LAST, slot * KEY_BYTES));
        store_key(b, HOLE, pto_imm(INT64_MIN));
    }
    pto_set(b, INDEX, pto_imm(0));
    pto_set(b, SLOT, pto_reg(HEAP_LAST));
    pto_while_begin(b, pto_reg(SLOT), PTO_GT, pto_imm(0), NULL, 0);
    load_key_at_index(b, option);
    sink(b, pto_reg(SLOT));
    pto_add(b, INDEX, pto_reg(INDEX), pto_imm(1));
    pto_add(b, SLOT, pto_reg(SLOT), pto_imm(-KEY_BYTES));
    pto_loop_end(b, NULL, 0);
}

/* Offers the heap each element from INDEX on. */
static void offer_rest(struct pto_builder *b, const uint32_t *option)
{
    pto_while_begin(b, pto_reg(INDEX), PTO_LT, pto_reg(COLUMNS), NULL, 0);
    load_key_at_index(b, option);
    pto_add(b, INDEX, pto_reg(INDEX), pto_imm(1));
    pto_if_begin(b, pto_reg(KEY), PTO_LT, pto_reg(ROOT), NULL, 0);
    sink(b, pto_imm(KEY_BYTES));
    pto_if_end(b, NULL, 0);
    pto_loop_end(b, NULL, 0);
}

/*
 * Begins code that runs for each rank from `cursor` to `end` that beats the root's, which an equal
 * one cannot, having a later index. There KEY is the rank, and `cursor` has passed it.
 */
static void begin_better_ranks(struct pto_builder *b, enum pto_gpr cursor, pto_scalar end)
{
    const char *at = pto_gpr_name(cursor);

    pto_while_begin(b, pto_reg(cursor), PTO_LT, end, NULL, 0);
    pto_set(b, TEMPORARY, end);
    alu(b, PTO_ALU_SHR, CHILD, ROOT, pto_imm(32));
    pto_emit(b,
             "again: BSTART.STD COND, again; lwi [%s], ->a0; addi %s, 4, ->%s\n"
             "cmp.ge a0, a3, ->x0; cmp.lt %s, a1, ->x2; setc.and x0, x2; C.BSTOP",
             at, at, at, at);
    pto_if_begin(b, pto_reg(KEY), PTO_LT, pto_reg(CHILD), NULL, 0);
}

static void end_better_ranks(struct pto_builder *b)
{
    pto_if_end(b, NULL, 0);
    pto_loop_end(b, NULL, 0);
}

/* Takes up to a tile of whole groups, of which there is at least one. */
static void offer_tile(struct pto_builder *b, const uint32_t *option)
{
    const int64_t group_bytes = (int64_t)GROUP * WORD;

    op_checkpoint(b, SIFT_COST * GROUP);
    alu(b, PTO_ALU_SUB, CHILD, COLUMNS, pto_reg(INDEX));
    alu(b, PTO_ALU_DIVU, CHILD, CHILD, pto_imm(GROUP));
    alu(b, PTO_ALU_MIN, CHILD, CHILD, pto_imm(GROUPS));
    pto_madd(b, TEMPORARY, pto_reg(INDEX), pto_imm(WORD), pto_reg(ROW));
    pto_madd(b, INDEX, pto_reg(CHILD), pto_imm(GROUP), pto_reg(INDEX));
    pto_madd(b, NEXT, pto_reg(CHILD), pto_imm(-group_bytes), op_local(RANKS_END));
    pto_madd(b, BEST, pto_reg(CHILD), pto_imm(-WORD), op_local(BESTS_END));

    pto_tile ranks = ranks_of(b, option,
                              op_load(b, PTO_S32, (struct op_window){GROUPS, GROUP, CHILD},
                                      pto_reg(TEMPORARY), pto_imm(group_bytes)));

    pto_tstore(b, ranks, pto_reg(NEXT), pto_imm(group_bytes));
    pto_tstore(b, pto_trowmin(b, ranks), pto_reg(BEST), pto_imm(WORD));
    begin_better_ranks(b, BEST, op_local(BESTS_END));
    alu(b, PTO_ALU_SUB, GROUP_END, BEST, op_local(BESTS_END));
    pto_madd(b, GROUP_END, pto_reg(GROUP_END), pto_imm(GROUP), op_local(RANKS_END));
    pto_add(b, NEXT, pto_reg(GROUP_END), pto_imm(-group_bytes));
    begin_better_ranks(b, NEXT, pto_reg(GROUP_END));
    /* The index is counted back from INDEX, which is already at the tile's end. */
    alu(b, PTO_ALU_SUB, TEMPORARY, NEXT, op_local(RANKS_END + WORD));
    alu(b, PTO_ALU_SHR, TEMPORARY, TEMPORARY, pto_imm(__builtin_ctz(WORD)));
    pto_add(b, TEMPORARY, pto_reg(TEMPORARY), pto_reg(INDEX));
    pto_madd(b, KEY, pto_reg(KEY), pto_imm(INT64_C(1) << 32), pto_reg(TEMPORARY));
    sink(b, pto_imm(KEY_BYTES));
    end_better_ranks(b);
    end_better_ranks(b);
}

/* TEMPORARY = base + index * the stride at an offset in the arguments */
static pto_scalar element(struct pto_builder *b, enum pto_gpr base, enum pto_gpr index,
                          size_t stride)
{
    op_fetch(b, TEMPORARY, stride);
    pto_madd(b, TEMPORARY, pto_reg(TEMPORARY), pto_reg(index), pto_reg(base));
    return pto_reg(TEMPORARY);
}

/* Stores INDEX, and its element, as result number `place`. It overwrites KEY. */
static void store_result(struct pto_builder *b, const uint32_t *option, enum pto_gpr place)
{
    enum pto_dtype carrier = op_carrier(option[VALUE_BYTES]);

    pto_scalar_store(b, option[INDEX_TYPE], pto_reg(INDEX),
                     element(b, OUT, place, ARGUMENT(out_stride)));
    if (option[VALUE_BYTES]) {
        pto_scalar_load(b, KEY, carrier, element(b, SOURCE, INDEX, ARGUMENT(source_stride)));
        pto_scalar_store(b, carrier, pto_reg(KEY),
                         element(b, VALUES, place, ARGUMENT(values_stride)));
    }
}

/* The root is the last of the results that are left. */
static void drain_heap(struct pto_builder *b, const uint32_t *option)
{
    pto_while_begin(b, pto_reg(HEAP_LAST), PTO_GT, pto_imm(0), NULL, 0);
    alu(b, PTO_ALU_AND, INDEX, ROOT, pto_imm(UINT32_MAX));
    pto_alu(b, PTO_ALU_DIVU, CHILD, pto_reg_plus(HEAP_LAST, -KEY_BYTES), pto_imm(KEY_BYTES));
    store_result(b, option, CHILD);
    pto_add(b, TEMPORARY, pto_reg(HEAP), pto_reg(HEAP_LAST));
    pto_scalar_load(b, KEY, PTO_S64, pto_reg(TEMPORARY));
    store_key(b, HEAP_LAST, pto_imm(INT64_MIN));
    pto_add(b, HEAP_LAST, pto_reg(HEAP_LAST), pto_imm(-KEY_BYTES));
    sink(b, pto_imm(KEY_BYTES));
    pto_loop_end(b, NULL, 0);
}

/* Begins a loop whose body takes `cursor` to RUN_END, until that is `end`. */
static void begin_runs(struct pto_builder *b, enum pto_gpr cursor, enum pto_gpr end, int64_t step)
{
    pto_while_begin(b, pto_reg(cursor), PTO_LT, pto_reg(end), NULL, 0);
    op_checkpoint(b, RUN * KEY_COST);
    pto_alu(b, PTO_ALU_MIN, RUN_END, pto_reg_plus(cursor, RUN * step), pto_reg(end));
}

/* Assembly that leaves in x0 the address of the entry for KEY's digit, in the table at a4. */
static struct op_text entry_of(unsigned digit)
{
    struct op_text code;

    if (digit + 1 < DIGITS)
        snprintf(code.text, sizeof(code.text), "bxu a0, %u, %d, ->x0; add a4, x0<<3, ->x0",
                 32 + digit * DIGIT_BITS, DIGIT_BITS);
    else
        snprintf(code.text, sizeof(code.text), "srai a0, %u, ->x0; add a4, x0<<3, ->x0",
                 32 + digit * DIGIT_BITS);
    return code;
}

/* The entry for a digit of 0. */
static pto_scalar table_of(unsigned digit)
{
    return op_local((size_t)digit * TABLE_BYTES + (digit + 1 < DIGITS ? 0 : TABLE_BYTES / 2));
}

static void make_keys(struct pto_builder *b, const uint32_t *option)
{
    pto_set(b, INDEX, pto_imm(0));
    begin_runs(b, INDEX, COLUMNS, 1);
    pto_while_begin(b, pto_reg(INDEX), PTO_LT, pto_reg(RUN_END), NULL, 0);
    load_key_at_index(b, option);
    pto_emit(b, "C.BSTART.STD FALL; add s1, a5<<3, ->x0; sdi a0, [x0]; addi a5, 1, ->a5; C.BSTOP");
    pto_loop_end(b, NULL, 0);
    pto_loop_end(b, NULL, 0);
}

/* gpr = the address of the first array of keys, of the second, or of their end. */
static void point_at_keys(struct pto_builder *b, enum pto_gpr gpr, unsigned array)
{
    pto_madd(b, gpr, pto_reg(COLUMNS), pto_imm((int64_t)array * KEY_BYTES), pto_reg(HEAP));
}

/* Moves each key's entry on by one key. With `moves`, the key first goes where that points. */
static void pass_over_keys(struct pto_builder *b, unsigned digit, bool moves)
{
    point_at_keys(b, CURSOR, digit % 2);
    point_at_keys(b, END, digit % 2 + 1);
    pto_set(b, TABLE, table_of(digit));
    begin_runs(b, CURSOR, END, KEY_BYTES);
    pto_emit(b,
             "again: BSTART.STD COND, again; ldi [a2], ->a0; %s; ldi [x0], ->x2; %s\n"
             "addi x2, 8, ->x2; sdi x2, [x0]; addi a2, 8, ->a2; setc.lt a2, a7; C.BSTOP",
             entry_of(digit).text, moves ? "sdi a0, [x2]" : "");
    pto_loop_end(b, NULL, 0);
}

/* A stable counting sort by one digit, from one array to the other. */
static void sort_by_digit(struct pto_builder *b, unsigned digit)
{
    const size_t table = (size_t)digit * TABLE_BYTES;
    const struct op_window row = {1, OP_ROOMY_BYTES / KEY_BYTES};
    pto_tile zeros = op_splat(b, PTO_U64, row, pto_imm(0));

    for (size_t done = 0; done < TABLE_BYTES; done += OP_ROOMY_BYTES)
        pto_tstore(b, zeros, op_local(table + done), pto_imm(0));
    pass_over_keys(b, digit, false);
    /* Each count becomes the address at which the keys with that digit start. */
    pto_set(b, CURSOR, op_local(table));
    pto_set(b, END, op_local(table + TABLE_BYTES));
    point_at_keys(b, TEMPORARY, 1 - digit % 2);
    pto_emit(b, "again: BSTART.STD COND, again; ldi [a2], ->x0; sdi a1, [a2]; add a1, x0, ->a1\n"
                "addi a2, 8, ->a2; setc.lt a2, a6; C.BSTOP");
    pass_over_keys(b, digit, true);
}

static void sort_by_radix(struct pto_builder *b, const uint32_t *option)
{
    make_keys(b, option);
    for (unsigned digit = 0; digit < DIGITS; digit++)
        sort_by_digit(b, digit);
    point_at_keys(b, CURSOR, DIGITS % 2);
    alu(b, PTO_ALU_DIVU, END, HEAP_LAST, pto_imm(KEY_BYTES));
    pto_set(b, CHILD, pto_imm(0));
    begin_runs(b, CHILD, END, 1);
    pto_while_begin(b, pto_reg(CHILD), PTO_LT, pto_reg(RUN_END), NULL, 0);
    pto_scalar_load(b, INDEX, PTO_U32, pto_reg(CURSOR));
    store_result(b, option, CHILD);
    pto_add(b, CURSOR, pto_reg(CURSOR), pto_imm(KEY_BYTES));
    pto_add(b, CHILD, pto_reg(CHILD), pto_imm(1));
    pto_loop_end(b, NULL, 0);
    pto_loop_end(b, NULL, 0);
}

static void build(struct pto_builder *b, const struct op_variant *variant)
{
    op_coordinates(b, ARGUMENT(grid), DIMENSIONS);
    op_locate(b, ROW, ARGUMENT(words), DIMENSIONS);
    op_locate(b, HEAP, ARGUMENT(heap), DIMENSIONS);
    op_locate(b, OUT, ARGUMENT(out), DIMENSIONS);
    op_locate(b, SOURCE, ARGUMENT(source), DIMENSIONS);
    op_locate(b, VALUES, ARGUMENT(values), DIMENSIONS);
    op_fetch(b, COLUMNS, ARGUMENT(columns));
    op_fetch(b, HEAP_LAST, ARGUMENT(heap_last));
    if (variant->shape == BY_RADIX) {
        sort_by_radix(b, variant->option);
        return;
    }
    make_heap(b, variant->option);
    pto_while_begin(b, pto_reg_plus(INDEX, GROUP), PTO_LE, pto_reg(COLUMNS), NULL, 0);
    offer_tile(b, variant->option);
    pto_loop_end(b, NULL, 0);
    offer_rest(b, variant->option);
    drain_heap(b, variant->option);
}

static int check(const struct op_call *call, const struct op_view *out, const struct op_view *x,
                 const struct op_view *values)
{
    uint64_t columns = x->shape[OP_ROW], kept = MIN(out->shape[OP_ROW], columns);

    if (pto_type_block_elements(x->type) != 1 || pto_type_block_bytes(x->type) > WORD)
        return op_refuse(call, "x is %s, and must be a plain type of 8 to 32 bits",
                         pto_type_name(x->type));
    if (columns > INT32_MAX)
        return op_refuse(call, "a row of x has %" PRIu64 " elements, and the most is %d", columns,
                         INT32_MAX);
    if (values->name && values->type != x->type)
        return op_refuse(call, "values is %s, and must be %s, as x is", pto_type_name(values->type),
                         pto_type_name(x->type));
    return op_check_index(call, out)
               ?: op_check_shape(call, out, (uint64_t[]){x->shape[0], x->shape[1], x->shape[2], kept})
               ?: values->name ? op_check_shape(call, values, out->shape) : 0;
}

int op_argsort(struct op_call *call, const struct op_view *out, const struct op_view *x,
               const struct op_view *values, bool descending)
{
    unsigned type = op_is_float(x->type) ? PTO_FP32 : x->type == PTO_U32 ? PTO_U32 : PTO_S32;
    uint64_t kept = out->shape[OP_ROW], columns = x->shape[OP_ROW];
    bool by_radix = kept >= RADIX_LEAST && kept >= columns / 8;
    uint64_t keys = by_radix ? 2 * columns : kept + 3;
    struct op_view words = *x, heap;
    int error = check(call, out, x, values);

    if (error || !op_elements(out))
        return error;
    error =
        op_pack(call, &words, type)
            ?: op_scratch_view(call, PTO_S64,
                               (uint64_t[]){x->shape[0], x->shape[1], x->shape[2], keys}, &heap);
    if (error)
        return error;

    const struct arguments arguments = {
        {{x->shape[0], x->shape[1], x->shape[2]}},
        op_place_of(&words),
        op_place_of(&heap),
        op_place_of(out),
        op_place_of(x),
        op_place_of(values),
        x->shape[OP_ROW],
        kept * KEY_BYTES,
        out->stride[OP_ROW],
        x->stride[OP_ROW],
        values->stride[OP_ROW],
    };
    const struct op_stage stage = {
        {build, by_radix ? BY_RADIX : BY_HEAP, METHODS,
         .option = {[WORD_TYPE] = type,
                    descending,
                    out->type,
                    values->name ? pto_type_block_bytes(x->type) : 0}},
        op_grid_pieces(&arguments.grid, DIMENSIONS),
        by_radix ? columns * (2 * DIGITS + 2) * KEY_COST
                 : columns * GROUP * OP_ELEMENT_COST + kept * SIFT_COST,
        &arguments,
        sizeof(arguments),
    };

    return op_add_stage(call, &stage);
}

static int plan(struct op_call *call, const void *params)
{
    const struct pto_argsort_params *p = params;
    const struct op_view *view = call->view;

    call->name = view[0].shape[OP_ROW] < view[1].shape[OP_ROW] ? "top-k" : "argsort";
    return op_check_flags(call, p->flags, PTO_SORT_DESCENDING)
               ?: op_argsort(call, &view[0], &view[1], &view[2], p->flags & PTO_SORT_DESCENDING);
}

static const struct op_kind kind = {
    "argsort",
    OP_PARAMS(pto_argsort_params, values),
    plan,
    {OP_OPERAND(struct pto_argsort_params, out, OP_OUTPUT),
     OP_OPERAND(struct pto_argsort_params, x, 0),
     OP_OPERAND(struct pto_argsort_params, values, OP_OUTPUT | OP_OPTIONAL)},
};

int pto_argsort(struct pto_stream *stream, const struct pto_argsort_params *params)
{
    return op_queue(stream, &kind, params);
}
