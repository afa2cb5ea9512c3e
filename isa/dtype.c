// SPDX-License-Identifier: MIT
#include "isa/dtype.h"

#include <stddef.h>

const struct isa_dtype_info isa_dtypes[ISA_DTYPE_CODES] = {
    [ISA_FP64] = {"FP64", 64},    [ISA_FP32] = {"FP32", 32}, [ISA_TF32] = {"TF32", 32},
    [ISA_HF32] = {"HF32", 32},    [ISA_FP16] = {"FP16", 16}, [ISA_BF16] = {"BF16", 16},
    [ISA_HIF8] = {"HiF8", 8},     [ISA_E4M3] = {"E4M3", 8},  [ISA_E5M2] = {"E5M2", 8},
    [ISA_E3M2] = {"E3M2", 8},     [ISA_E2M3] = {"E2M3", 8},  [ISA_E2M1X2] = {"E2M1X2", 4},
    [ISA_E1M2X2] = {"E1M2X2", 4}, [ISA_E8M0] = {"E8M0", 8},  [ISA_HIF4X2] = {"HiF4X2", 4},
    [ISA_S64] = {"S64", 64},      [ISA_S32] = {"S32", 32},   [ISA_S16] = {"S16", 16},
    [ISA_S8] = {"S8", 8},         [ISA_S4X2] = {"S4X2", 4},  [ISA_U64] = {"U64", 64},
    [ISA_U32] = {"U32", 32},      [ISA_U16] = {"U16", 16},   [ISA_U8] = {"U8", 8},
    [ISA_U4X2] = {"U4X2", 4},
};

const char *isa_dtype_name(enum isa_dtype type)
{
    return isa_dtype_valid(type) ? isa_dtypes[type].name : NULL;
}

static int ascii_upper(char c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

bool isa_same_name(const char *a, const char *b)
{
    for (; *a && ascii_upper(*a) == ascii_upper(*b); a++)
        b++;
    return *a == *b;
}

enum isa_dtype isa_dtype_from_name(const char *name)
{
    for (unsigned code = 0; code < ISA_DTYPE_CODES; code++) {
        if (isa_dtypes[code].name && isa_same_name(name, isa_dtypes[code].name))
            return code;
    }
    return ISA_DTYPE_NONE;
}
