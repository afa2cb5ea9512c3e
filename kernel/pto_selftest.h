/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SELFTEST_H
#define PTO_SELFTEST_H

#include <linux/sysfs.h>

struct pto_device;
struct seq_buf;

extern const struct attribute_group *pto_selftest_groups[];

int pto_selftest_at_probe(struct pto_device *ptodev);
void pto_selftest_run(struct pto_device *ptodev, struct seq_buf *out);

#endif
