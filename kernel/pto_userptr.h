/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_USERPTR_H
#define PTO_USERPTR_H

struct drm_device;
struct drm_file;

int pto_ioctl_bo_userptr(struct drm_device *drm, void *data, struct drm_file *file);

#endif
