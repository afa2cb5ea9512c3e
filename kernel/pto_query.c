// SPDX-License-Identifier: GPL-2.0-only
/* DRM_IOCTL_PTO_QUERY. */

#include <linux/nospec.h>

#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_query.h"
#include "pto_queue.h"
#include "pto_uaccess.h"

static int pto_query_core(struct pto_device *ptodev, u32 core, struct drm_pto_core_info *info)
{
	if (core >= ptodev->info.num_cores)
		return -EINVAL;

	core = array_index_nospec(core, ptodev->info.num_cores);
	return pto_queue_get_counters(ptodev->queues[PTO_HW_CORE_QUEUE(core)], info);
}

static int pto_query_ctx(struct drm_file *file, u32 handle, struct drm_pto_ctx_info *info)
{
	static const enum drm_pto_ctx_state states[] = {
		[DRM_PTO_SCHED_IDLE] = DRM_PTO_CTX_IDLE,
		[DRM_PTO_SCHED_WAITING] = DRM_PTO_CTX_BUSY,
		[DRM_PTO_SCHED_RUNNABLE] = DRM_PTO_CTX_BUSY,
		[DRM_PTO_SCHED_RUNNING] = DRM_PTO_CTX_BUSY,
		[DRM_PTO_SCHED_PAUSED] = DRM_PTO_CTX_PAUSED,
		[DRM_PTO_SCHED_PARKED] = DRM_PTO_CTX_PARKED,
		[DRM_PTO_SCHED_LOST] = DRM_PTO_CTX_LOST,
	};
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, handle);

	if (!ctx)
		return -ENOENT;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	info->state = states[ctx->state];
	info->loss = ctx->loss;
	info->priority = ctx->priority;
	info->last_job = ctx->last_job;
	info->trap_seq = ctx->has_trap ? ctx->trap_seq : 0;
	if (ctx->long_running)
		info->flags |= DRM_PTO_CTX_LONG_RUNNING;
	if (ctx->pinned) {
		info->flags |= DRM_PTO_CTX_PIN_CORE;
		info->core = ctx->core;
	}
	if (ctx->route != PTO_HW_ROUTE_NEXT) {
		info->flags |= DRM_PTO_CTX_FAR_ROUTE;
		info->far_core = ctx->route;
	}
	return 0;
}

static int pto_query_sched(struct drm_file *file, u32 handle, struct drm_pto_sched_info *info)
{
	struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_lookup(file, handle);

	if (!ctx)
		return -ENOENT;

	guard(spinlock_irq)(&ctx->ptodev->lock);
	info->state = ctx->state;
	info->core = ctx->core;
	info->slot = ctx->residence.slot;
	info->run_ns = ctx->run_ns;
	info->preemptions = ctx->preemptions;
	info->evictions = ctx->evictions;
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
		struct drm_pto_sched_info sched;
	} answer;
	size_t size;
	int ret = 0;

	if (args->pad)
		return -EINVAL;

	memset(&answer, 0, sizeof(answer));
	if (args->type == DRM_PTO_QUERY_DEVICE && !args->index) {
		pto_device_get_info(ptodev, &answer.device);
		size = sizeof(answer.device);
	} else if (args->type == DRM_PTO_QUERY_CORE) {
		ret = pto_query_core(ptodev, args->index, &answer.core);
		size = sizeof(answer.core);
	} else if (args->type == DRM_PTO_QUERY_CTX) {
		ret = pto_query_ctx(file, args->index, &answer.ctx);
		size = sizeof(answer.ctx);
	} else if (args->type == DRM_PTO_QUERY_SCHED) {
		ret = pto_query_sched(file, args->index, &answer.sched);
		size = sizeof(answer.sched);
	} else {
		return -EINVAL;
	}

	if (!ret)
		ret = pto_copy_struct_out(args->pointer, args->size, &answer, size);
	if (!ret)
		args->size = size;
	return ret;
}
