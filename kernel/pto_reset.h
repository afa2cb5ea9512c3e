/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_RESET_H
#define PTO_RESET_H

#include <linux/pci.h>
#include <linux/pm.h>

struct pto_device;

extern const struct dev_pm_ops pto_pm_ops;
extern const struct pci_error_handlers pto_error_handlers;

void pto_reset_init(struct pto_device *ptodev);
void pto_reset_fini(struct pto_device *ptodev);
void pto_reset_request_locked(struct pto_device *ptodev, u32 reason);
bool pto_reset_if_faulted_locked(struct pto_device *ptodev);
int pto_reset_revive(struct pto_device *ptodev);

#endif
