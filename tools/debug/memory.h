/* SPDX-License-Identifier: MIT */
/* Device memory, as elements of a type. */
#ifndef TOOLS_DEBUG_MEMORY_H
#define TOOLS_DEBUG_MEMORY_H

#include "tools/debug/expression.h"

/* Where `format` has no type, gives it that of the array at an address, or else words in hex. */
void memory_complete_format(const struct session *session, uint64_t address, struct format *format);

/* The bits of an element of packed `bytes`. */
uint64_t memory_element(const void *bytes, enum pto_dtype dtype, size_t index);

/* Prints an address and, if it is in an array, that element, as in " (c.npy[1, 2])". */
void memory_print_address(const struct session *session, uint64_t address);

bool do_examine(struct session *session, const char *text);

#endif
