// SPDX-License-Identifier: MIT
#include "isa/ops/cube_fpatr.h"

#define MODE(code, name, from, to, parameter, rounding, offset_bits)                             \
    [code] = {name,       ISA_##from, ISA_##to, ISA_PARAMETER_##parameter, ISA_QUANT_##rounding, \
              offset_bits}

/* clang-format off */
const struct isa_quant_mode isa_quant_modes[ISA_QUANT_CODES] = {
    [0] = {"NoQuant", ISA_DTYPE_NONE, ISA_DTYPE_NONE, ISA_PARAMETER_NONE, ISA_QUANT_PLAIN, 0},
    MODE(1,  "F322F16",        FP32, FP16, NONE,   NEAREST, 0),
    MODE(2,  "VREQ8",          S32,  S8,   VECTOR, RMODE,   9),
    MODE(3,  "REQ8",           S32,  S8,   SCALAR, RMODE,   9),
    MODE(4,  "VDEQF16",        S32,  FP16, VECTOR, RMODE,   0),
    MODE(5,  "DEQF16",         S32,  FP16, SCALAR, RMODE,   0),
    MODE(12, "VSHIFTS322S16",  S32,  S16,  VECTOR, SHIFT,   0),
    MODE(13, "SHIFTS322S16",   S32,  S16,  SCALAR, SHIFT,   0),
    MODE(16, "F322BF16",       FP32, BF16, NONE,   NEAREST, 0),
    MODE(17, "REQ4",           S32,  S4X2, SCALAR, RMODE,   5),
    MODE(18, "VREQ4",          S32,  S4X2, VECTOR, RMODE,   5),
    MODE(19, "DEQS16",         S32,  S16,  SCALAR, RMODE,   17),
    MODE(20, "VDEQS16",        S32,  S16,  VECTOR, RMODE,   17),
    MODE(23, "VQF322B8_PRE",   FP32, S8,   VECTOR, RMODE,   9),
    MODE(24, "QF322B8_PRE",    FP32, S8,   SCALAR, RMODE,   9),
    MODE(25, "QF322HIF8_PRE",  FP32, HIF8, SCALAR, HALF_UP, 0),
    MODE(26, "QF322FP8_PRE",   FP32, E4M3, SCALAR, NEAREST, 0),
    MODE(27, "QF322F32_PRE",   FP32, FP32, SCALAR, RMODE,   0),
    MODE(28, "VQF322HIF8_PRE", FP32, HIF8, VECTOR, HALF_UP, 0),
    MODE(32, "QF322F16_PRE",   FP32, FP16, SCALAR, NEAREST, 0),
    MODE(33, "VQF322F16_PRE",  FP32, FP16, VECTOR, NEAREST, 0),
    MODE(34, "QF322BF16_PRE",  FP32, BF16, SCALAR, NEAREST, 0),
    MODE(35, "QS322BF16_PRE",  S32,  BF16, SCALAR, RMODE,   0),
    MODE(36, "VQF322BF16_PRE", FP32, BF16, VECTOR, NEAREST, 0),
    MODE(37, "VQF322FP8_PRE",  FP32, E4M3, VECTOR, NEAREST, 0),
    MODE(38, "VQF322F32_PRE",  FP32, FP32, VECTOR, RMODE,   0),
    MODE(39, "VQS322BF16_PRE", S32,  BF16, VECTOR, RMODE,   0),
};
/* clang-format on */

#define GROUP_CODES 10

enum isa_rule isa_fpatr_check(const struct isa_fpatr *fpatr)
{
    if (fpatr->pre_quant >= ISA_QUANT_CODES || !isa_quant_modes[fpatr->pre_quant].name ||
        fpatr->relu > ISA_RELU_VECTOR || fpatr->group_n >= GROUP_CODES)
        return ISA_RULE_RESERVED_FIELD;
    if (fpatr->row_max_init && !fpatr->row_max)
        return ISA_RULE_FPATR_ROW_MAX_INIT;
    if (fpatr->group_max != (fpatr->group_n != 0))
        return ISA_RULE_FPATR_GROUP;
    if (fpatr->max_abs && !fpatr->row_max && !fpatr->group_max)
        return ISA_RULE_FPATR_MAX_ABS;
    return ISA_OK;
}
