/* SPDX-License-Identifier: MIT */
#include <pto/dtype.h>

#include "isa/dtype.h"

const char *pto_dtype_name(enum pto_dtype dtype)
{
    return isa_dtype_name((enum isa_dtype)dtype);
}

enum pto_dtype pto_dtype_from_name(const char *name)
{
    return (enum pto_dtype)isa_dtype_from_name(name);
}

unsigned pto_dtype_bits(enum pto_dtype dtype)
{
    return isa_dtype_bits((enum isa_dtype)dtype);
}
