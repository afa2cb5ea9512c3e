/* SPDX-License-Identifier: MIT */
/* Elements of 4, 8, 16, 32 or 64 bits, packed little-endian with the even nibble low. */
#ifndef CORE_NUMERICS_PACKED_H
#define CORE_NUMERICS_PACKED_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied as host integers");

static inline uint64_t num_load(const void *data, unsigned bits, size_t index)
{
    const uint8_t *bytes = data;
    uint64_t value = 0;

    /* Each size is a constant so that the copy is one instruction. */
    if (bits == 32)
        memcpy(&value, bytes + index * 4, 4);
    else if (bits == 16)
        memcpy(&value, bytes + index * 2, 2);
    else if (bits == 8)
        value = bytes[index];
    else if (bits == 64)
        memcpy(&value, bytes + index * 8, 8);
    else
        value = bytes[index / 2] >> (index % 2 * 4) & 0xf;
    return value;
}

static inline void num_store(void *data, unsigned bits, size_t index, uint64_t value)
{
    uint8_t *bytes = data;
    unsigned shift = index % 2 * 4;

    if (bits == 32)
        memcpy(bytes + index * 4, &value, 4);
    else if (bits == 16)
        memcpy(bytes + index * 2, &value, 2);
    else if (bits == 8)
        bytes[index] = value;
    else if (bits == 64)
        memcpy(bytes + index * 8, &value, 8);
    else
        bytes[index / 2] = (bytes[index / 2] & ~(0xf << shift)) | (value & 0xf) << shift;
}

#endif
