/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_TRAP_H
#define PTO_TRAP_H

#include <linux/types.h>

struct drm_device;
struct drm_file;
struct pto_ctx;
struct pto_hw_completion;

bool pto_trap_known(const struct pto_hw_completion *done);
void pto_trap_record_locked(struct pto_ctx *ctx, u64 job, const struct pto_hw_completion *done);
void pto_trap_clear_locked(struct pto_ctx *ctx);
int pto_trap_check_locked(struct pto_ctx *ctx, u64 seq);

int pto_ioctl_trap_get(struct drm_device *drm, void *data, struct drm_file *file);

#endif
