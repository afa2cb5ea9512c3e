/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CONTROL_H
#define PTO_CONTROL_H

#include "pto_hw.h"

struct pto_ctx;
struct pto_device;

int pto_control_nop(struct pto_device *ptodev);
int pto_control_init_slot(struct pto_ctx *ctx);
void pto_control_release_slot(struct pto_ctx *ctx);
int pto_control_save(struct pto_ctx *ctx, size_t room, size_t *size);
int pto_control_restore(struct pto_ctx *ctx, size_t size);

#endif
