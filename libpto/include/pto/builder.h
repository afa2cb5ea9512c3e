/* SPDX-License-Identifier: MIT */
/**
 * @file
 * The builder, which makes a program from C calls.
 *
 * Its upper layer works on tile values, as in `c = pto_tadd(b, x, y)`, and chooses hands, TSize,
 * dimensions and `T#n` itself; pto/operations.h has a function for each operation. Its lower layer,
 * pto_emit(), emits exactly the instructions that it is given. The two may be mixed.
 *
 * Errors are sticky: after the first, calls do nothing, and pto_builder_finish() reports it.
 *
 * The upper layer overwrites x0 to x3 at any time. The outermost loop counts in s8, a loop inside
 * it in s7, and so on. Every other GPR is the caller's.
 */
#ifndef PTO_BUILDER_H
#define PTO_BUILDER_H

#include <pto/isa.h>
#include <pto/program.h>

PTO_BEGIN_DECLS

struct pto_builder;

/** Makes a builder with no code, and every PE in its mask. */
int pto_builder_new(struct pto_builder **builder);
void pto_builder_free(struct pto_builder *builder);

/**
 * Gives the program, or the first error of any call on this builder. After it, the builder can only
 * be freed.
 *
 * @return 0; -EINVAL for a call that breaks a rule; -ENOSPC if a tile has aged out of its hand
 *         before its last use; -EFBIG past PTO_PROGRAM_MAX.
 */
int pto_builder_finish(struct pto_builder *builder, struct pto_program **program);

/** @name Scalars
 * @{ */

/** A scalar operand: a GPR's value when the instruction runs, plus a constant. */
typedef struct pto_scalar {
    enum pto_gpr gpr;
    int64_t offset;
} pto_scalar;

static inline pto_scalar pto_reg_plus(enum pto_gpr gpr, int64_t offset)
{
    pto_scalar scalar = {gpr, offset};

    return scalar;
}

static inline pto_scalar pto_reg(enum pto_gpr gpr)
{
    return pto_reg_plus(gpr, 0);
}

static inline pto_scalar pto_imm(int64_t value)
{
    return pto_reg_plus(PTO_GPR_ZERO, value);
}

/** The constant whose bits are those of an FP32 number, for an operation on FP32 tiles. */
static inline pto_scalar pto_fp32(float value)
{
    uint32_t bits;

    __builtin_memcpy(&bits, &value, sizeof(bits));
    return pto_imm(bits);
}

/** gpr = x */
void pto_set(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x);
/** gpr = x + y, modulo 2^64 */
void pto_add(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x, pto_scalar y);
/** gpr = x * y, modulo 2^64 */
void pto_mul(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x, pto_scalar y);
/** gpr = the number of the PE, from 0 to 3 */
void pto_thread_id(struct pto_builder *builder, enum pto_gpr gpr);

/** @}
 * @name Tiles
 * @{ */

/** A tile value of one builder. All zero is no tile, which is what a failed call gives. */
typedef struct pto_tile {
    uint32_t id;
} pto_tile;

/** Sets the PEs that later tile operations run on. It starts as PTO_ALL_PES, and is never 0. */
void pto_mask(struct pto_builder *builder, unsigned mask);

/** For PTO_WITH_ATTRIBUTES: the flags of B.CATR. */
#define PTO_BLOCK_ATOMIC  (1u << 0) /**< The block is one transaction. */
#define PTO_BLOCK_ACQUIRE (1u << 1)
#define PTO_BLOCK_RELEASE (1u << 2)
#define PTO_BLOCK_FAR     (1u << 3) /**< Another core executes it. */
#define PTO_BLOCK_DR      (1u << 4) /**< Dimension-reduction mode. */
#define PTO_BLOCK_TRAP    (1u << 5) /**< Trap once it has committed. */

/** For PTO_WITH_PAD: what fills a result outside its valid rows and columns. */
enum pto_pad {
    PTO_PAD_ZERO,
    PTO_PAD_MAX,
    PTO_PAD_MIN,
    PTO_PAD_NULL
};

enum pto_compare {
    PTO_EQ,
    PTO_NE,
    PTO_LT,
    PTO_GT,
    PTO_LE,
    PTO_GE
};

/** What pto_with() can set. A field of B.DATR or B.FPATR takes the ISA's code. */
enum pto_option {
    PTO_WITH_DTYPE,            /**< The BSTART's type. By default, that of the data sources. */
    PTO_WITH_ROWS,             /**< Valid rows. By default, the shape follows from the sources. */
    PTO_WITH_COLUMNS,          /**< Valid columns; for TSORT, the width of a sorted group. */
    PTO_WITH_PHYSICAL_COLUMNS, /**< By default, the valid columns rounded up to a power of two. */
    /**
     * The first result's TSize, in bytes. By default it is the smallest that is legal and has room
     * for 256 elements, so that TCVT can narrow any tile.
     */
    PTO_WITH_CAPACITY,
    PTO_WITH_SHARED,     /**< TLOAD and TMOV: write this Shared register, and no Local tile. */
    PTO_WITH_FUNCTION,   /**< TMOV and TSTORE: this TLSU function, such as 9 for an insert. */
    PTO_WITH_ATTRIBUTES, /**< PTO_BLOCK_* flags. */

    PTO_WITH_RESULT_DTYPE, /**< B.DATR's DataType. */
    PTO_WITH_LAYOUT,       /**< B.DATR's Layout, such as 1 for ND2DN. */
    PTO_WITH_PAD,          /**< An enum pto_pad; for THISTOGRAM, the byte. */
    PTO_WITH_COMPARE,      /**< An enum pto_compare. */
    PTO_WITH_ROUNDING,     /**< B.DATR's RMode. */
    PTO_WITH_SATURATE,     /**< B.DATR's Sat. */

    PTO_WITH_PRE_QUANT, /**< From this to PTO_WITH_MAX_ABS: B.FPATR's fields, for CUBE. */
    PTO_WITH_RELU,
    PTO_WITH_GROUP_N,
    PTO_WITH_ROW_MAX,
    PTO_WITH_GROUP_MAX,
    PTO_WITH_ROW_MAX_INIT,
    PTO_WITH_MAX_ABS
};

/** Sets an option of the next tile operation alone. */
void pto_with(struct pto_builder *builder, enum pto_option option, uint32_t value);

/**
 * Emits any tile operation, and gives its first result, if it has one.
 *
 * @param name    The ISA's name for it, such as "TMATMUL_ACC", in any letter case.
 * @param tiles   Its sources, Local or Shared, in the ISA's order.
 * @param scalars Its B.IOR operands. With none, the block has no B.IOR.
 */
pto_tile pto_operation(struct pto_builder *builder, const char *name, const pto_tile *tiles,
                       size_t tile_count, const pto_scalar *scalars, size_t scalar_count);

/** Result number @p index, from 0, of the operation whose first result is @p first. */
pto_tile pto_nth_result(struct pto_builder *builder, pto_tile first, unsigned index);

/**
 * Names, as a source, a Shared register that an earlier job wrote with this type and shape. If its
 * TSize is not the default, set PTO_WITH_CAPACITY first.
 */
pto_tile pto_shared(struct pto_builder *builder, unsigned id, enum pto_dtype dtype, unsigned rows,
                    unsigned columns);

/** A tile's type and valid shape: PTO_DTYPE_NONE and 0 for no tile. */
enum pto_dtype pto_tile_dtype(const struct pto_builder *builder, pto_tile tile);
unsigned pto_tile_rows(const struct pto_builder *builder, pto_tile tile);
unsigned pto_tile_columns(const struct pto_builder *builder, pto_tile tile);

/** @}
 * @name Loops
 * @{ */

#define PTO_LOOP_DEPTH 8 /**< Loops nest this deep. */

/**
 * Begins a loop that runs @p count times, which may be 0.
 *
 * The body may read any earlier tile. A tile that changes from one pass to the next is *carried*:
 * @p carried holds the first values, and is overwritten with the names that the body reads.
 */
void pto_loop_begin(struct pto_builder *builder, pto_scalar count, pto_tile *carried,
                    size_t carried_count);

/**
 * Ends the innermost loop. @p carried holds the values for the next pass, each with the type and
 * shape that it began with, and is overwritten with the values after the loop. No other tile of the
 * body outlives it.
 */
void pto_loop_end(struct pto_builder *builder, pto_tile *carried, size_t carried_count);

/** @}
 * @name Exact instructions
 * @{ */

/**
 * Assembles one or more lines, formatted as by printf(), and emits them as they are. Labels in the
 * text are its own. Its tile results age the hands, each as if it ran once. If it is the last thing
 * in the program or before a label, it must end its own block.
 */
void pto_emit(struct pto_builder *builder, const char *format, ...)
    __attribute__((__format__(__printf__, 2, 3)));

/** As pto_emit(), for bytes that are encoded already, and need not be instructions. */
void pto_emit_code(struct pto_builder *builder, const void *code, size_t size);

/** A place in the code, which may be named before it is placed. */
typedef struct pto_label {
    uint32_t id;
} pto_label;

/** Makes a label, for pto_label_place() to place once. */
pto_label pto_label_new(struct pto_builder *builder);

/** Puts a label before whatever is emitted next. */
void pto_label_place(struct pto_builder *builder, pto_label label);

/**
 * Emits one instruction that has a target, such as "BSTART COND, .", with @p label as that target.
 * If a tile value is live at the label, no tile result or loop boundary may lie between the two.
 */
void pto_emit_branch(struct pto_builder *builder, const char *instruction, pto_label label);

/** @} */

PTO_END_DECLS

#endif
