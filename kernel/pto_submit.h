/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SUBMIT_H
#define PTO_SUBMIT_H

struct drm_device;
struct drm_file;

int pto_ioctl_submit(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_resume(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_job_continue(struct drm_device *drm, void *data, struct drm_file *file);

#endif
