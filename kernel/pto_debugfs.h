/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_DEBUGFS_H
#define PTO_DEBUGFS_H

struct pto_device;

void pto_debugfs_init(struct pto_device *ptodev);

#endif
