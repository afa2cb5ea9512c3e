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
 * The upper layer overwrites x0 to x3 at any time. The outermost counted loop counts in s8, one
 * inside it in s7, and so on. Every other GPR is the caller's.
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

/** The first error so far, as pto_builder_finish() would report it, or 0. */
int pto_builder_get_error(const struct pto_builder *builder);

/**
 * Says where in the caller's source the calls that follow come from. The builder's errors then
 * begin with `FILE:LINE: `, and the program keeps the lines for the validator and for traps.
 * This is for a front end, such as Python's: pto/lines.h does it for calls in C, until the first
 * call of this function.
 *
 * @param file Is copied. NULL, or a @p line of 0, is no position.
 */
void pto_source_position(struct pto_builder *builder, const char *file, unsigned line);

/** As pto_source_position(), unless that has been called. It returns @p builder. */
struct pto_builder *pto_called_from(struct pto_builder *builder, const char *file, unsigned line);

/** @name Scalars
 * @{ */

/** A scalar operand: a GPR's value when the instruction runs, plus a constant. */
typedef struct pto_scalar {
    enum pto_gpr gpr;
    int64_t offset;
} pto_scalar;

pto_scalar pto_reg_plus(enum pto_gpr gpr, int64_t offset);
pto_scalar pto_reg(enum pto_gpr gpr);

/**
 * An integer or, beside a tile of a floating type, the bits of a value. One that is too wide for
 * the tile's type is refused.
 */
pto_scalar pto_imm(int64_t value);

/**
 * A number, which takes the type of the tile or of the memory that it meets, rounded to nearest
 * even. It is refused if it would become zero or infinite, or if an integer type cannot hold it
 * exactly. In a GPR, and for a bitwise operation of its own width, it is its bits, which `offset`
 * holds.
 */
pto_scalar pto_fp32(float value);
pto_scalar pto_fp64(double value);

/** gpr = x */
void pto_set(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x);
/** gpr = x + y, modulo 2^64 */
void pto_add(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x, pto_scalar y);
/** gpr = x * y, modulo 2^64 */
void pto_mul(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x, pto_scalar y);
/** gpr = x * y + z, modulo 2^64 */
void pto_madd(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x, pto_scalar y,
              pto_scalar z);
/** gpr = the number of the PE, from 0 to 3 */
void pto_thread_id(struct pto_builder *builder, enum pto_gpr gpr);

/** Operations on 64-bit integers, signed unless the name ends in U, and from FADD on FP32. */
enum pto_alu_op {
    PTO_ALU_ADD,
    PTO_ALU_SUB,
    PTO_ALU_MUL,
    PTO_ALU_DIV, /**< Truncates. */
    PTO_ALU_DIVU,
    PTO_ALU_REM, /**< Has the sign of x. */
    PTO_ALU_REMU,
    PTO_ALU_MIN,
    PTO_ALU_MINU,
    PTO_ALU_MAX,
    PTO_ALU_MAXU,
    PTO_ALU_AND,
    PTO_ALU_OR,
    PTO_ALU_XOR,
    PTO_ALU_SHL, /**< A shift's count is taken modulo 64. */
    PTO_ALU_SHR,
    PTO_ALU_SHRU,
    PTO_ALU_FADD,
    PTO_ALU_FSUB,
    PTO_ALU_FMUL,
    PTO_ALU_FDIV,
    PTO_ALU_FMIN,
    PTO_ALU_FMAX
};

/** gpr = x op y */
void pto_alu(struct pto_builder *builder, enum pto_alu_op op, enum pto_gpr gpr, pto_scalar x,
             pto_scalar y);

/** The same for an operation from FADD on, in FP32 or FP64. */
void pto_float_alu(struct pto_builder *builder, enum pto_alu_op op, enum pto_gpr gpr,
                   enum pto_dtype dtype, pto_scalar x, pto_scalar y);

/** Tiles compare by their type. Scalars compare as signed integers, or by the last four unsigned.
 */
enum pto_compare {
    PTO_EQ,
    PTO_NE,
    PTO_LT,
    PTO_GT,
    PTO_LE,
    PTO_GE,
    PTO_LTU,
    PTO_GTU,
    PTO_LEU,
    PTO_GEU
};

/** gpr = 1 if the comparison holds, and otherwise 0 */
void pto_scalar_compare(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar x,
                        enum pto_compare how, pto_scalar y);

/** The same for FP32 or FP64. With a NaN, only PTO_NE holds. */
void pto_float_compare(struct pto_builder *builder, enum pto_gpr gpr, enum pto_dtype dtype,
                       pto_scalar x, enum pto_compare how, pto_scalar y);

/** gpr = x if the condition is not 0, and otherwise y */
void pto_scalar_select(struct pto_builder *builder, enum pto_gpr gpr, pto_scalar condition,
                       pto_scalar x, pto_scalar y);

/**
 * gpr = x, converted. From FP32 and FP64 it gives any floating type but TF32, or truncates to an
 * integer of 8 to 64 bits. From integers of 32 and 64 bits it gives those floating types.
 */
void pto_scalar_convert(struct pto_builder *builder, enum pto_gpr gpr, enum pto_dtype to,
                        pto_scalar x, enum pto_dtype from);

/** Traps, with PTO_TRAP_ASSERT, unless the comparison holds. */
void pto_assert(struct pto_builder *builder, pto_scalar x, enum pto_compare how, pto_scalar y);

/** @}
 * @name Scalars in memory
 * @{ */

/**
 * gpr = the element at an address, which must be aligned to it. A signed integer is sign-extended,
 * and any other type zero-extended.
 */
void pto_scalar_load(struct pto_builder *builder, enum pto_gpr gpr, enum pto_dtype dtype,
                     pto_scalar address);

/** Stores the low bits of @p value as one element. */
void pto_scalar_store(struct pto_builder *builder, enum pto_dtype dtype, pto_scalar value,
                      pto_scalar address);

enum pto_atomic_op {
    PTO_ATOMIC_ADD,
    PTO_ATOMIC_AND,
    PTO_ATOMIC_OR,
    PTO_ATOMIC_XOR,
    PTO_ATOMIC_MIN,
    PTO_ATOMIC_MAX,
    PTO_ATOMIC_SWAP
};

/**
 * Combines @p value with an integer of 32 or 64 bits in memory, in one step that is ordered with
 * every earlier and later access. @p gpr, which may be `zero`, takes what memory held, extended as
 * by a load.
 */
void pto_atomic(struct pto_builder *builder, enum pto_atomic_op op, enum pto_gpr gpr,
                enum pto_dtype dtype, pto_scalar address, pto_scalar value);

/** As pto_atomic(), but stores @p replacement only if memory holds @p expected. */
void pto_atomic_cas(struct pto_builder *builder, enum pto_gpr gpr, enum pto_dtype dtype,
                    pto_scalar address, pto_scalar expected, pto_scalar replacement);

/** @}
 * @name Tiles
 * @{ */

/** A tile value of one builder. All zero is no tile, which is what a failed call gives. */
typedef struct pto_tile {
    uint32_t id;
} pto_tile;

/** Sets the PEs that later tile operations run on. It starts as PTO_ALL_PES, and is never 0. */
void pto_mask(struct pto_builder *builder, unsigned mask);

#define PTO_ROOM_DEFAULT 256U /**< The elements of the smallest tile of the narrowest type. */

/**
 * Sets the fewest elements that later results have room for: a power of two up to the default.
 * Less saves tile capacity, but TCVT cannot narrow a tile to below 128 bytes.
 */
void pto_room(struct pto_builder *builder, unsigned elements);

/** For PTO_WITH_ATTRIBUTES: the flags of B.CATR. */
#define PTO_BLOCK_ATOMIC  (1u << 0) /**< The block is one transaction. */
#define PTO_BLOCK_ACQUIRE (1u << 1)
#define PTO_BLOCK_RELEASE (1u << 2)
#define PTO_BLOCK_FAR     (1u << 3) /**< Another core executes it. */
#define PTO_BLOCK_DR      (1u << 4) /**< Dimension-reduction mode. */
#define PTO_BLOCK_TRAP    (1u << 5) /**< Trap once it has committed. */

/**
 * Makes the scalar calls up to pto_block_end() one block, with these PTO_BLOCK_* flags. It holds no
 * tile operation, loop or condition.
 */
void pto_block_begin(struct pto_builder *builder, unsigned attributes);
void pto_block_end(struct pto_builder *builder);

/** For PTO_WITH_PAD: what fills a result outside its valid rows and columns. */
enum pto_pad {
    PTO_PAD_ZERO,
    PTO_PAD_MAX,
    PTO_PAD_MIN,
    PTO_PAD_NULL
};

/** What pto_with() can set. A field of B.DATR or B.FPATR takes the ISA's code. */
enum pto_option {
    PTO_WITH_DTYPE,            /**< The BSTART's type. By default, that of the data sources. */
    PTO_WITH_ROWS,             /**< Valid rows. By default, the shape follows from the sources. */
    PTO_WITH_COLUMNS,          /**< Valid columns; for TSORT, the width of a sorted group. */
    PTO_WITH_PHYSICAL_COLUMNS, /**< By default, the valid columns rounded up to a power of two. */
    /**
     * The first result's TSize, in bytes. By default it is the smallest that is legal and has room
     * for pto_room() elements, so that TCVT can narrow it.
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
 * Gives the next tile operation valid rows, or columns, that are known only when it runs: from 1 to
 * the number that the operation has without this call, which sizes the tile and is what
 * pto_tile_rows() gives. For a matrix product the value must be a power of two, and with run-time
 * columns its result needs pto_textract() before an elementwise operation.
 *
 * What is computed from the result has the same run-time shape, and reads the GPR again, so the GPR
 * must keep its value until then; pto_tstore() and pto_tmov() do not need it. pto_tfillpad() gives
 * a tile of a fixed shape again.
 */
void pto_with_valid_rows(struct pto_builder *builder, pto_scalar rows);
void pto_with_valid_columns(struct pto_builder *builder, pto_scalar columns);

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
 * @name Loops and conditions
 * @{ */

#define PTO_LOOP_DEPTH 8 /**< Counted loops nest this deep. */

/**
 * Begins a loop that runs @p count times, which may be 0.
 *
 * The body may read any earlier tile. A tile that changes from one pass to the next is *carried*:
 * @p carried holds the first values, and is overwritten with the names that the body reads.
 */
void pto_loop_begin(struct pto_builder *builder, pto_scalar count, pto_tile *carried,
                    size_t carried_count);

/** As pto_loop_begin(), for a loop that makes this comparison before each pass. */
void pto_while_begin(struct pto_builder *builder, pto_scalar x, enum pto_compare how, pto_scalar y,
                     pto_tile *carried, size_t carried_count);

/** Leaves the innermost loop, which must carry no tile, if the comparison holds. */
void pto_break_if(struct pto_builder *builder, pto_scalar x, enum pto_compare how, pto_scalar y);

/**
 * Ends the innermost loop. @p carried holds the values for the next pass, each with the type and
 * shape that it began with, and is overwritten with the values after the loop. No other tile of the
 * body outlives it.
 */
void pto_loop_end(struct pto_builder *builder, pto_tile *carried, size_t carried_count);

/**
 * Begins code that runs if the comparison holds. It may read any earlier tile, and carries tiles as
 * a loop does. A carried tile may start as no tile, if there is a pto_else().
 */
void pto_if_begin(struct pto_builder *builder, pto_scalar x, enum pto_compare how, pto_scalar y,
                  pto_tile *carried, size_t carried_count);

/**
 * Begins the code that runs otherwise. @p carried holds the first arm's results, and is overwritten
 * with names for the values that pto_if_begin() was given.
 */
void pto_else(struct pto_builder *builder, pto_tile *carried, size_t carried_count);

/** @p carried holds this arm's results, and is overwritten with those of whichever way was taken.
 */
void pto_if_end(struct pto_builder *builder, pto_tile *carried, size_t carried_count);

/** @}
 * @name Prints
 * @{ */

#define PTO_CAPTION_MAX 128 /**< The most bytes of a print's caption. */

/**
 * Has each PE in the mask pass a tile's values to the device's print handler (pto/debug.h), when
 * the kernel gets here. Each print ends a job and starts another, so it is slow.
 *
 * @param caption Stands before the values. May be NULL.
 */
void pto_print_tile(struct pto_builder *builder, const char *caption, pto_tile tile);

/** The same for a scalar, whose low bits are read as @p dtype. */
void pto_print_scalar(struct pto_builder *builder, const char *caption, enum pto_dtype dtype,
                      pto_scalar x);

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
