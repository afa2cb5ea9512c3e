/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SLEEP_H
#define PTO_SLEEP_H

#include <linux/pm.h>

struct pto_device;

extern const struct dev_pm_ops pto_pm_ops;

const char *pto_sleep_and_wake(struct pto_device *ptodev);

#endif
