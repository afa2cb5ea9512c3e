/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_COREDUMP_H
#define PTO_COREDUMP_H

#include <linux/types.h>

struct pto_device;
struct pto_hw_completion;
struct pto_job;

void pto_coredump_timeout_locked(struct pto_job *job, const struct pto_hw_completion *done);
void pto_coredump_reset_locked(struct pto_device *ptodev, u32 reason, struct pto_job *const *jobs);

#endif
