/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_RESET_H
#define PTO_RESET_H

#include "pto_device.h"

void pto_reset_init(struct pto_device *ptodev);
void pto_reset_fini(struct pto_device *ptodev);
int pto_reset_revive(struct pto_device *ptodev);

/* The caller of these holds &pto_device.reset_lock. */
void pto_reset_recover_locked(struct pto_device *ptodev);
void pto_reset_stop_locked(struct pto_device *ptodev, bool saved);
const char *pto_reset_start_locked(struct pto_device *ptodev);
void pto_reset_leave_locked(struct pto_device *ptodev, enum pto_absence reason);
int pto_reset_return_locked(struct pto_device *ptodev, enum pto_absence reason);

#endif
