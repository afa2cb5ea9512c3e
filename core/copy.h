/* SPDX-License-Identifier: MIT */
/* Copies between memory and tiles, which is most of what a streaming kernel does. */
#ifndef CORE_COPY_H
#define CORE_COPY_H

#include <stddef.h>
#include <stdint.h>

#define CORE_COPY_AHEAD 2048

/* `ahead` is the part of memory that comes next. It is only prefetched, and need not be mapped. */
typedef void core_copier(uint8_t *restrict to, const uint8_t *restrict from, size_t size,
                         uintptr_t ahead);

/* The fastest for this host. */
core_copier *core_choose_copier(void);

#endif
