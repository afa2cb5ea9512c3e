/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_JOB_IOCTL_H
#define PTO_JOB_IOCTL_H

struct drm_device;
struct drm_file;

int pto_ioctl_job_wait(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_job_export(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_job_notify(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_job_pause(struct drm_device *drm, void *data, struct drm_file *file);

#endif
