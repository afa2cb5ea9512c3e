/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Tensor operations that work element by element. docs/tensors.md has each one's error bound.
 */
#ifndef PTO_ELEMENTS_H
#define PTO_ELEMENTS_H

#include <pto/stream.h>

PTO_BEGIN_DECLS

/** Functions of x; of x and y; or of x, y and z. */
enum pto_function {
    PTO_FN_COPY, /**< x: a copy, a conversion or, with no x, a fill. */

    PTO_FN_ADD,
    PTO_FN_SUB,
    PTO_FN_MUL,
    PTO_FN_DIV, /**< Integers truncate, and a divisor of 0 fails the step. */
    PTO_FN_REM, /**< With the sign of y. */
    PTO_FN_MIN, /**< In this, the next and PTO_FN_CLAMP, a number wins over a NaN. */
    PTO_FN_MAX,
    PTO_FN_CLAMP,  /**< min(max(x, y), z) */
    PTO_FN_FMA,    /**< x * y + z, rounded once. */
    PTO_FN_SELECT, /**< y where x, of any type, is not 0, and otherwise z. */
    PTO_FN_NEG,
    PTO_FN_ABS,
    PTO_FN_SQUARE,
    PTO_FN_SIGN, /**< -1, 0 or 1. */
    PTO_FN_STEP, /**< 1 where x > 0, and otherwise 0. */
    PTO_FN_RELU,

    PTO_FN_EQ, /**< A comparison gives 1 or 0. */
    PTO_FN_NE,
    PTO_FN_LT,
    PTO_FN_GT,
    PTO_FN_LE,
    PTO_FN_GE,

    PTO_FN_AND, /**< From this to PTO_FN_SHR, integers alone. */
    PTO_FN_OR,
    PTO_FN_XOR,
    PTO_FN_NOT,
    PTO_FN_SHL, /**< The count is taken modulo the width. */
    PTO_FN_SHR,

    PTO_FN_RECIP, /**< From this on, floating-point types alone. */
    PTO_FN_SQRT,
    PTO_FN_RSQRT,
    PTO_FN_EXP,
    PTO_FN_LOG,

    PTO_FN_EXPM1, /**< From this to PTO_FN_SWIGLU_CLAMPED, FP64 only in the five roundings. */
    PTO_FN_FLOOR,
    PTO_FN_CEIL,
    PTO_FN_TRUNC,
    PTO_FN_ROUND,      /**< Ties go away from zero. */
    PTO_FN_ROUND_EVEN, /**< Ties go to the even number. */
    PTO_FN_SIN,
    PTO_FN_COS,
    PTO_FN_TANH,
    PTO_FN_SIGMOID,
    PTO_FN_SILU,         /**< x * sigmoid(x) */
    PTO_FN_GELU,         /**< x / 2 * (1 + erf(x / sqrt(2))) */
    PTO_FN_GELU_TANH,    /**< x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) */
    PTO_FN_GELU_QUICK,   /**< x * sigmoid(1.702 * x) */
    PTO_FN_ELU,          /**< x where x > 0, and otherwise exp(x) - 1. */
    PTO_FN_SOFTPLUS,     /**< log(1 + exp(x)) */
    PTO_FN_HARD_SIGMOID, /**< (x + 3) / 6, kept from 0 to 1. */
    PTO_FN_HARD_SWISH,   /**< x times that. */
    PTO_FN_LEAKY_RELU,   /**< x where x > 0, and otherwise x * y. */

    PTO_FN_REGLU, /**< A gated activation is the activation of x, times y. */
    PTO_FN_SWIGLU,
    PTO_FN_GEGLU,
    PTO_FN_GEGLU_TANH,
    PTO_FN_GEGLU_QUICK,
    /** g * sigmoid(alpha * g) * (1 + clamp(y, -beta, beta)), with g = min(x, beta). */
    PTO_FN_SWIGLU_CLAMPED,

    /** x to the power y, as C's pow(). Integers wrap, and a negative y truncates, with 0 for 0. */
    PTO_FN_POW,

    PTO_FN_MINIMUM, /**< From this on, NumPy's rules. In this and the next, a NaN wins. */
    PTO_FN_MAXIMUM,
    PTO_FN_FLOOR_DIV, /**< In this and the next, an integer divisor of 0 gives 0. */
    PTO_FN_MOD,       /**< With the sign of y. */
    /** For integers. A count that is negative, or the width or more, shifts every bit out. */
    PTO_FN_SHIFT_LEFT,
    PTO_FN_SHIFT_RIGHT
};

/** A function's name, such as "swiglu", or NULL for a code that is not one. */
const char *pto_function_name(unsigned function);

/** As in ggml, an input's size may be any divisor of out's: pto_repeat() then makes its copies. */
#define PTO_APPLY_REPEAT (1u << 0)

struct pto_apply_params {
    size_t struct_size;
    uint32_t function;     /**< An enum pto_function. */
    uint32_t flags;        /**< PTO_APPLY_* flags. */
    struct pto_tensor out; /**< Of any plain type. It may be the same view as an input. */
    /** As many as the function has. They broadcast, and are all floating or of one integer type. */
    struct pto_tensor x, y, z;
    /** The first of the function's inputs that is left out is alpha, and the second is beta. */
    double alpha, beta;
};

/**
 * Queues out = function(x, y, z). The arithmetic is in the inputs' integer type, in FP64 if an
 * input is, and otherwise in FP32. Its result is converted to out's type.
 */
int pto_apply(struct pto_stream *stream, const struct pto_apply_params *params);

#define PTO_FUNCTION_INPUTS 4 /**< The most of any function, its scalars included. */
#define PTO_CHAIN_LINKS     8 /**< The most of a chain, as are the next two. */
#define PTO_CHAIN_TENSORS   4
#define PTO_CHAIN_SCALARS   8

/** What a function in a chain reads: one of these, plus its number from 0. */
enum pto_chain_value {
    PTO_CHAIN_TENSOR = 0x20,
    PTO_CHAIN_SCALAR = 0x40,
    PTO_CHAIN_RESULT = 0x60 /**< That of an earlier link. */
};

struct pto_chain_params {
    size_t struct_size;
    uint32_t links;        /**< How many functions there are, from 1 up. */
    uint32_t flags;        /**< Zero. */
    struct pto_tensor out; /**< Takes the last result. It may be the same view as an input. */
    struct pto_tensor tensor[PTO_CHAIN_TENSORS]; /**< As pto_apply()'s inputs. */
    double scalar[PTO_CHAIN_SCALARS];
    uint32_t function[PTO_CHAIN_LINKS]; /**< Each an enum pto_function. */
    /** For each input of each function an enum pto_chain_value, and then zeros. */
    uint8_t input[PTO_CHAIN_LINKS][PTO_FUNCTION_INPUTS];
};

/**
 * Queues several functions as one pass over memory. The results between them stay in tiles, in the
 * type of the arithmetic, which is chosen as for pto_apply().
 */
int pto_chain(struct pto_stream *stream, const struct pto_chain_params *params);

/**
 * Queues a copy, which converts if the types differ, and otherwise changes no bit. x broadcasts.
 * A copy of a transposed view permutes. A copy to an enum pto_block_type quantises, and one from
 * it dequantises.
 */
int pto_copy(struct pto_stream *stream, const struct pto_tensor *out, const struct pto_tensor *x);

/** Queues a fill. */
int pto_fill(struct pto_stream *stream, const struct pto_tensor *out, double value);

PTO_END_DECLS

#endif
