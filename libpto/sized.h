/* SPDX-License-Identifier: MIT */
/* Structs that open with their size, as a caller of any age passes them. */
#ifndef LIBPTO_SIZED_H
#define LIBPTO_SIZED_H

#include <stddef.h>

/* The size of a struct up to and including a field: its size in the release that ended there. */
#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/*
 * Copies the caller's struct into ours, of `size` bytes, and zeroes what it lacks. `oldest` is the
 * size of its first version, and `name` is for the error.
 */
int pto_sized_read(void *ours, size_t size, const void *theirs, size_t oldest, const char *name);

/* Fills the caller's struct from ours, and zeroes what we lack. Its struct_size stays. */
int pto_sized_write(void *theirs, const void *ours, size_t size, size_t oldest, const char *name);

#endif
