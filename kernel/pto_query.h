/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_QUERY_H
#define PTO_QUERY_H

struct drm_device;
struct drm_file;

int pto_ioctl_query(struct drm_device *drm, void *data, struct drm_file *file);

#endif
