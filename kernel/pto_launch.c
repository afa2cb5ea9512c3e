// SPDX-License-Identifier: GPL-2.0-only
/* Checking launches and resumes, and putting them in the card's format. */

#include <linux/slab.h>
#include <linux/string.h>

#include "pto_device.h"
#include "pto_launch.h"
#include "pto_uaccess.h"
#include "pto_vm.h"

#define PTO_LAUNCH_FLAGS	(DRM_PTO_LAUNCH_CLEAR_SHARED | DRM_PTO_LAUNCH_FEATURE_MAP)

static_assert(DRM_PTO_LAUNCH_CLEAR_SHARED == PTO_HW_LAUNCH_CLEAR_SHARED);
static_assert(DRM_PTO_LAUNCH_FEATURE_MAP == PTO_HW_LAUNCH_FEATURE_MAP);
static_assert(DRM_PTO_NUM_PES == PTO_HW_PES && DRM_PTO_NUM_GPRS == PTO_HW_GPRS);

/* Both formats have the 16-bit fields from batches to logical_channels in one order. */
#define PTO_EXTENTS		17

static void pto_feature_map_encode(struct pto_hw_feature_map *hw,
				   const struct drm_pto_feature_map *map)
{
	const u16 *from = (const void *)map + offsetof(typeof(*map), batches);
	__le16 *to = (void *)hw + offsetof(typeof(*hw), batches);

	hw->padding = cpu_to_le64(map->padding);
	hw->layout = cpu_to_le16(map->layout);
	hw->transposed = cpu_to_le16(map->transposed);
	for (int i = 0; i < PTO_EXTENTS; i++)
		to[i] = cpu_to_le16(from[i]);
}

static void pto_feature_map_decode(struct drm_pto_feature_map *map,
				   const struct pto_hw_feature_map *hw)
{
	const __le16 *from = (const void *)hw + offsetof(typeof(*hw), batches);
	u16 *to = (void *)map + offsetof(typeof(*map), batches);

	map->padding = le64_to_cpu(hw->padding);
	map->layout = le16_to_cpu(hw->layout);
	map->transposed = le16_to_cpu(hw->transposed);
	for (int i = 0; i < PTO_EXTENTS; i++)
		to[i] = le16_to_cpu(from[i]);
}

static bool pto_trace_valid(struct pto_device *ptodev, const struct drm_pto_trace *trace)
{
	return IS_ALIGNED(trace->address | trace->size, ptodev->info.trace_record_size) &&
	       pto_vm_holds(ptodev, trace->address, trace->size);
}

static bool pto_launch_valid(struct pto_device *ptodev, const struct drm_pto_launch *launch)
{
	const struct drm_pto_feature_map *map = &launch->feature_map;

	if (launch->flags & ~PTO_LAUNCH_FLAGS || !in_range(launch->pe_mask, 1, DRM_PTO_PE_ALL) ||
	    launch->code_size > ptodev->info.max_code_size ||
	    !pto_vm_holds(ptodev, launch->code_address, launch->code_size) ||
	    launch->entry - launch->code_address > launch->code_size)
		return false;

	if (!(launch->flags & DRM_PTO_LAUNCH_FEATURE_MAP))
		return mem_is_zero(map, sizeof(*map));

	return !map->pad && map->layout <= DRM_PTO_FEATURE_MAP_NDC1HWC0 && map->transposed <= 1;
}

int pto_launch_from_user(struct pto_hw_launch *hw, struct pto_device *ptodev,
			 const struct drm_pto_submit *args)
{
	struct drm_pto_launch launch;
	int ret;

	ret = pto_copy_struct_in(&launch, sizeof(launch),
				 offsetofend(struct drm_pto_launch, feature_map), args->launch,
				 args->launch_size);
	if (ret)
		return ret;
	if (!pto_launch_valid(ptodev, &launch) || !pto_trace_valid(ptodev, &args->trace))
		return -EINVAL;

	hw->trace_va = cpu_to_le64(args->trace.address);
	hw->trace_size = cpu_to_le64(args->trace.size);
	hw->code_va = cpu_to_le64(launch.code_address);
	hw->code_size = cpu_to_le64(launch.code_size);
	hw->entry = cpu_to_le64(launch.entry);
	hw->block_id = cpu_to_le64(launch.block_id);
	hw->block_num = cpu_to_le64(launch.block_num);
	hw->pe_mask = cpu_to_le32(launch.pe_mask);
	hw->flags = cpu_to_le32(launch.flags);
	pto_feature_map_encode(&hw->feature_map, &launch.feature_map);
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		for (int reg = 1; reg < DRM_PTO_NUM_GPRS; reg++)
			hw->gpr[pe][reg] = cpu_to_le64(launch.gpr[pe][reg]);
	}
	return 0;
}

/* For core dumps. @launch starts as zeroes. */
void pto_launch_decode(struct drm_pto_launch *launch, const struct pto_hw_launch *hw)
{
	launch->code_address = le64_to_cpu(hw->code_va);
	launch->code_size = le64_to_cpu(hw->code_size);
	launch->entry = le64_to_cpu(hw->entry);
	launch->block_id = le64_to_cpu(hw->block_id);
	launch->block_num = le64_to_cpu(hw->block_num);
	launch->pe_mask = le32_to_cpu(hw->pe_mask);
	launch->flags = le32_to_cpu(hw->flags);
	pto_feature_map_decode(&launch->feature_map, &hw->feature_map);
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		for (int reg = 0; reg < DRM_PTO_NUM_GPRS; reg++)
			launch->gpr[pe][reg] = le64_to_cpu(hw->gpr[pe][reg]);
	}
}

static int pto_resume_add_write(struct pto_hw_resume *hw, const struct drm_pto_reg_write *write)
{
	if (write->pe >= DRM_PTO_NUM_PES)
		return -EINVAL;

	if (write->reg == DRM_PTO_REG_PC) {
		hw->write_mask[write->pe] |= cpu_to_le32(PTO_HW_WRITE_PC);
		hw->pc[write->pe] = cpu_to_le64(write->value);
	} else if (write->reg && write->reg < DRM_PTO_NUM_GPRS) {
		hw->write_mask[write->pe] |= cpu_to_le32(BIT(write->reg));
		hw->gpr[write->pe][write->reg] = cpu_to_le64(write->value);
	} else {
		return -EINVAL;
	}
	return 0;
}

/* Returns the body of a RESUME or a CONTINUE, for kfree(), or an ERR_PTR(). */
struct pto_hw_resume *pto_resume_from_user(struct pto_device *ptodev,
					   const struct drm_pto_array *array,
					   const struct drm_pto_trace *trace)
{
	struct drm_pto_reg_write *writes __free(kfree) =
		pto_copy_array_in(array, sizeof(*writes),
				  offsetofend(struct drm_pto_reg_write, value),
				  DRM_PTO_MAX_REG_WRITES);
	struct pto_hw_resume *hw __free(kfree) = NULL;

	if (IS_ERR(writes))
		return ERR_CAST(writes);
	if (!pto_trace_valid(ptodev, trace))
		return ERR_PTR(-EINVAL);

	hw = kzalloc(sizeof(*hw), GFP_KERNEL_ACCOUNT);
	if (!hw)
		return ERR_PTR(-ENOMEM);

	hw->trace_va = cpu_to_le64(trace->address);
	hw->trace_size = cpu_to_le64(trace->size);
	for (u32 i = 0; i < array->count; i++) {
		if (pto_resume_add_write(hw, &writes[i]))
			return ERR_PTR(-EINVAL);
	}
	return_ptr(hw);
}
