/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_UACCESS_H
#define PTO_UACCESS_H

#include <linux/types.h>

struct drm_pto_array;

/* The largest size that userspace may claim for a struct. */
#define PTO_MAX_USER_STRUCT	4096

int pto_copy_struct_in(void *dst, size_t size, size_t min_size, u64 src, u32 user_size);
int pto_copy_struct_out(u64 dst, u32 user_size, const void *src, size_t size);
void *pto_copy_array_in(const struct drm_pto_array *array, size_t size, size_t min_size,
			u32 max_count);

#endif
