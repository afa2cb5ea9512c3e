/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_DRV_H
#define PTO_DRV_H

#include <linux/types.h>
#include <linux/sizes.h>

/* Limits on a file. */
#define PTO_MAX_CONTEXTS	32
#define PTO_MAX_JOBS		1024
#define PTO_MAX_SYNCS		256
#define PTO_MAX_MAPPINGS	65536
#define PTO_MAX_BO_SIZE		SZ_2G

/* Runs teardown that may sleep, and that may drop the last reference to a device. */
extern struct workqueue_struct *pto_cleanup_wq;

unsigned int pto_job_timeout_ms(void);
u64 pto_user_memory_limit(void);

#endif
