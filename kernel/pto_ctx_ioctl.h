/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CTX_IOCTL_H
#define PTO_CTX_IOCTL_H

struct drm_device;
struct drm_file;
struct pto_ctx;

void pto_ctx_close(struct pto_ctx *ctx);

int pto_ioctl_ctx_create(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_destroy(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_cancel(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_set_route(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_ctx_read_state(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_trap_discard(struct drm_device *drm, void *data, struct drm_file *file);

#endif
