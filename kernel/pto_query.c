// SPDX-License-Identifier: GPL-2.0-only
/* DRM_IOCTL_PTO_QUERY. */

#include <linux/nospec.h>

#include "uapi/pto_coredump.h"

#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_drv.h"
#include "pto_query.h"
#include "pto_reset.h"
#include "pto_uaccess.h"

void pto_query_device(struct pto_device *ptodev, struct drm_pto_device_info *info)
{
	*info = ptodev->info;
	info->max_contexts = min(info->num_slots, PTO_MAX_CONTEXTS);
	info->max_jobs = PTO_MAX_JOBS;
	info->max_syncs = PTO_MAX_SYNCS;
	info->max_mappings = PTO_MAX_MAPPINGS;
	info->max_bo_size = PTO_MAX_BO_SIZE;
	info->max_user_memory = pto_user_memory_limit();
	info->job_timeout_ms = pto_job_timeout_ms();
	info->resets = atomic64_read(&ptodev->resets);
}

/* Not every host has 64-bit reads, and the low half may wrap between two others. */
static u64 pto_read_counter(void __iomem *counter)
{
	u32 before = readl(counter + 4), low = readl(counter), high = readl(counter + 4);

	return (u64)high << 32 | (high == before ? low : 0);
}

int pto_query_core(struct pto_device *ptodev, u32 core, struct drm_pto_core_info *info)
{
	void __iomem *regs;

	if (core >= ptodev->info.num_cores)
		return -EINVAL;

	guard(mutex)(&ptodev->hw_lock);
	if (!ptodev->online)
		return -EIO;

	regs = ptodev->cores[array_index_nospec(core, ptodev->info.num_cores)].queue.regs;
	info->jobs = pto_read_counter(regs + PTO_QREG_JOBS);
	info->blocks = pto_read_counter(regs + PTO_QREG_BLOCKS);
	info->far_blocks = pto_read_counter(regs + PTO_QREG_FAR_SERVED);
	info->busy_ns = pto_read_counter(regs + PTO_QREG_BUSY_NS);
	if (readl(regs + PTO_QREG_STATUS) != U32_MAX)
		return 0;

	guard(spinlock_irq)(&ptodev->lock);
	pto_reset_request_locked(ptodev, PTO_DUMP_ALL_ONES);
	return -EIO;
}

static int pto_query_ctx(struct drm_file *file, u32 handle, struct drm_pto_ctx_info *info)
{
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, handle);

	if (!ctx)
		return -ENOENT;

	pto_ctx_get_info(ctx, info);
	return 0;
}

int pto_ioctl_query(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct pto_device *ptodev = to_pto_device(drm);
	struct drm_pto_query *args = data;
	union {
		struct drm_pto_device_info device;
		struct drm_pto_core_info core;
		struct drm_pto_ctx_info ctx;
	} answer;
	size_t size;
	int ret = 0;

	if (args->pad)
		return -EINVAL;

	memset(&answer, 0, sizeof(answer));
	if (args->type == DRM_PTO_QUERY_DEVICE && !args->index) {
		pto_query_device(ptodev, &answer.device);
		size = sizeof(answer.device);
	} else if (args->type == DRM_PTO_QUERY_CORE) {
		ret = pto_query_core(ptodev, args->index, &answer.core);
		size = sizeof(answer.core);
	} else if (args->type == DRM_PTO_QUERY_CTX) {
		ret = pto_query_ctx(file, args->index, &answer.ctx);
		size = sizeof(answer.ctx);
	} else {
		return -EINVAL;
	}

	if (!ret)
		ret = pto_copy_struct_out(args->pointer, args->size, &answer, size);
	if (!ret)
		args->size = size;
	return ret;
}
