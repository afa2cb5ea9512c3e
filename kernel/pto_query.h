/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_QUERY_H
#define PTO_QUERY_H

#include "uapi/pto_accel.h"

struct drm_device;
struct drm_file;
struct pto_device;

void pto_query_device(struct pto_device *ptodev, struct drm_pto_device_info *info);
int pto_query_core(struct pto_device *ptodev, u32 core, struct drm_pto_core_info *info);

int pto_ioctl_query(struct drm_device *drm, void *data, struct drm_file *file);

#endif
