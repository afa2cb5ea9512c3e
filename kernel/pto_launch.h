/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_LAUNCH_H
#define PTO_LAUNCH_H

#include "uapi/pto_accel.h"

#include "pto_hw.h"

struct pto_device;

int pto_launch_from_user(struct pto_hw_launch *hw, struct pto_device *ptodev,
			 const struct drm_pto_submit *args);
struct pto_hw_resume *pto_resume_from_user(struct pto_device *ptodev,
					   const struct drm_pto_array *array,
					   const struct drm_pto_trace *trace);
void pto_launch_decode(struct drm_pto_launch *launch, const struct pto_hw_launch *hw);

#endif
