// SPDX-License-Identifier: GPL-2.0-only
/* The limits that are module parameters. */

#include <linux/mm.h>
#include <linux/module.h>

#include "pto_limits.h"

static int pto_set_duration(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, 3600 * MSEC_PER_SEC);
}

static const struct kernel_param_ops pto_duration_ops = {
	.set = pto_set_duration,
	.get = param_get_uint,
};

static unsigned int job_timeout_ms = 10000;
module_param_cb(job_timeout_ms, &pto_duration_ops, &job_timeout_ms, 0644);
MODULE_PARM_DESC(job_timeout_ms, "Most time on cores for a job with a fence, up to an hour (default: 10000)");

static unsigned int time_slice_ms = 20;
module_param_cb(time_slice_ms, &pto_duration_ops, &time_slice_ms, 0644);
MODULE_PARM_DESC(time_slice_ms, "How long a context keeps a core that others want, up to an hour (default: 20)");

static unsigned int answer_timeout_ms = 2000;
module_param_cb(answer_timeout_ms, &pto_duration_ops, &answer_timeout_ms, 0644);
MODULE_PARM_DESC(answer_timeout_ms, "How long the card may take over anything but a job, up to an hour (default: 2000)");

/* The PCI core itself waits a minute for a card to come back from a bus reset. */
static unsigned int recovery_timeout_ms = 70000;
module_param_cb(recovery_timeout_ms, &pto_duration_ops, &recovery_timeout_ms, 0644);
MODULE_PARM_DESC(recovery_timeout_ms, "How long the link may take to be reset after a fatal error, up to an hour (default: 70000)");

static unsigned int user_memory_mb;
module_param(user_memory_mb, uint, 0644);
MODULE_PARM_DESC(user_memory_mb, "MiB of buffers, page tables and contexts per user (default: 0, half of RAM)");

unsigned int pto_job_timeout_ms(void)
{
	return READ_ONCE(job_timeout_ms);
}

unsigned int pto_answer_timeout_ms(void)
{
	return READ_ONCE(answer_timeout_ms);
}

unsigned int pto_recovery_timeout_ms(void)
{
	return READ_ONCE(recovery_timeout_ms);
}

u64 pto_time_slice_ns(void)
{
	return (u64)READ_ONCE(time_slice_ms) * NSEC_PER_MSEC;
}

u64 pto_user_memory_limit(void)
{
	return (u64)READ_ONCE(user_memory_mb) * SZ_1M ?: (u64)totalram_pages() * PAGE_SIZE / 2;
}
