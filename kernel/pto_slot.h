/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SLOT_H
#define PTO_SLOT_H

struct pto_ctx;
struct pto_device;

void pto_slots_init(struct pto_device *ptodev);
void pto_slots_fini(struct pto_device *ptodev);

int pto_slot_welcome(struct pto_ctx *ctx);
int pto_slot_evict(struct pto_ctx *ctx);
int pto_slot_check_memory_locked(struct pto_ctx *ctx);
int pto_slot_hold_locked(struct pto_ctx *ctx);

#endif
