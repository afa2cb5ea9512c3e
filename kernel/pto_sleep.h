/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SLEEP_H
#define PTO_SLEEP_H

struct pto_device;

int pto_sleep_enter(struct pto_device *ptodev);
int pto_sleep_exit(struct pto_device *ptodev);
const char *pto_sleep_and_wake(struct pto_device *ptodev);

#endif
