/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_POWER_H
#define PTO_POWER_H

#include <linux/pm.h>

struct pto_device;

extern const struct dev_pm_ops pto_pm_ops;

void pto_power_init(struct pto_device *ptodev);
void pto_power_fini(struct pto_device *ptodev);

#endif
