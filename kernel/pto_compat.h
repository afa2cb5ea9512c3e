/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_COMPAT_H
#define PTO_COMPAT_H

#include <drm/gpu_scheduler.h>

/* Kbuild sets PTO_HAVE_* by test compilation. */

static inline int pto_sched_init(struct drm_gpu_scheduler *sched,
				 const struct drm_sched_backend_ops *ops, u32 credits,
				 long timeout, const char *name, struct device *dev)
{
#ifdef PTO_HAVE_SCHED_INIT_ARGS
	const struct drm_sched_init_args args = {
		.ops = ops,
		.num_rqs = DRM_SCHED_PRIORITY_COUNT,
		.credit_limit = credits,
		.timeout = timeout,
		.name = name,
		.dev = dev,
	};

	return drm_sched_init(sched, &args);
#else
	return drm_sched_init(sched, ops, NULL, DRM_SCHED_PRIORITY_COUNT, credits, 0, timeout,
			      NULL, NULL, name, dev);
#endif
}

static inline int pto_sched_job_init(struct drm_sched_job *job, struct drm_sched_entity *entity,
				     u32 credits, u64 client_id)
{
#ifdef PTO_HAVE_SCHED_CLIENT_ID
	return drm_sched_job_init(job, entity, credits, NULL, client_id);
#else
	return drm_sched_job_init(job, entity, credits, NULL);
#endif
}

#endif
