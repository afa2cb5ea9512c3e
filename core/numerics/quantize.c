// SPDX-License-Identifier: MIT
/* Between FP32 and 8-bit integers, with a scale and a zero point. */
#include "core/numerics/format.h"

#define PRODUCT_BITS 48 /* of two FP32 significands */

uint64_t num_quantize(struct num_env *env, enum isa_dtype to, uint32_t a, uint32_t scale,
                      int32_t zero_point)
{
    struct num_real x = num_decode(ISA_FP32, a);

    if (num_real_is_nan(x)) {
        env->flags |= NUM_NV;
        return 0;
    }
    if (x.kind == NUM_INFINITE) {
        env->flags |= NUM_OF | NUM_NX;
        return x.negative ? num_lowest(to) : num_highest(to);
    }

    struct num_real product = num_real_mul(env, x, num_decode(ISA_FP32, scale));
    /*
     * Adding the zero point to so large a product would round away low bits that a wrapped result
     * keeps. The product is an integer, so the zero point is added after the rounding instead.
     */
    bool whole = product.kind == NUM_NORMAL && product.exponent >= PRODUCT_BITS, inexact = false;
    struct num_real sum =
        whole ? product : num_real_add(env, product, num_real_from_integer(zero_point));
    num_s128 value = num_round_to_integer(env->rounding, sum, &inexact) + (whole ? zero_point : 0);

    env->flags |= inexact ? NUM_NX : 0;
    return num_integer_narrow(env, to, value);
}

uint64_t num_dequantize(struct num_env *env, enum isa_dtype from, uint64_t a, uint32_t scale,
                        int32_t zero_point)
{
    struct num_real difference = num_real_from_integer(num_integer_value(from, a) - zero_point);

    return num_round(env, ISA_FP32, num_real_mul(env, difference, num_decode(ISA_FP32, scale)));
}
