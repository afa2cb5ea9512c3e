// SPDX-License-Identifier: GPL-2.0-only
/* The uAPI's extension rules for indirect structs and arrays. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "uapi/pto_accel.h"

#include "pto_uaccess.h"

int pto_copy_struct_in(void *dst, size_t size, size_t min_size, u64 src, u32 user_size)
{
	if (user_size < min_size || user_size > PTO_MAX_USER_STRUCT)
		return -EINVAL;

	return copy_struct_from_user(dst, size, u64_to_user_ptr(src), user_size);
}

int pto_copy_struct_out(u64 dst, u32 user_size, const void *src, size_t size)
{
	size_t known = min_t(size_t, size, user_size);

	if (user_size > PTO_MAX_USER_STRUCT)
		return -EINVAL;

	if (copy_to_user(u64_to_user_ptr(dst), src, known) ||
	    clear_user(u64_to_user_ptr(dst + known), user_size - known))
		return -EFAULT;
	return 0;
}

/**
 * pto_copy_array_in() - Copy an array from userspace, once.
 * @array: Where it is.
 * @size: Size of the kernel's element.
 * @min_size: Size of the element's first version.
 * @max_count: Most elements to accept.
 *
 * Return: The elements, for kfree(); NULL if there are none; or an ERR_PTR().
 */
void *pto_copy_array_in(const struct drm_pto_array *array, size_t size, size_t min_size,
			u32 max_count)
{
	void *elements;

	if (!array->count)
		return NULL;
	if (array->count > max_count)
		return ERR_PTR(-EINVAL);

	elements = kmalloc_array(array->count, size, GFP_KERNEL_ACCOUNT);
	if (!elements)
		return ERR_PTR(-ENOMEM);

	for (u32 i = 0; i < array->count; i++) {
		int ret = pto_copy_struct_in(elements + i * size, size, min_size,
					     array->pointer + (u64)i * array->stride,
					     array->stride);

		if (ret) {
			kfree(elements);
			return ERR_PTR(ret);
		}
	}
	return elements;
}
