/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_LIMITS_H
#define PTO_LIMITS_H

#include <linux/sizes.h>
#include <linux/types.h>

/* Limits on a file. */
#define PTO_MAX_CONTEXTS	1024
#define PTO_MAX_JOBS		1024
#define PTO_MAX_SYNCS		256
#define PTO_MAX_MAPPINGS	65536
#define PTO_MAX_BO_SIZE		min_t(u64, SZ_1T, SIZE_MAX / 2 + 1)

/* What the driver needs of a card, and bounds on what its registers may make it allocate. */
#define PTO_MIN_RING_SIZE	8
#define PTO_MAX_SLOTS		4096
#define PTO_MAX_STATE_SIZE	SZ_64M

/* Bounds both the cost of a lost interrupt and the error in a timeout. */
#define PTO_TICK_MS		50

unsigned int pto_job_timeout_ms(void);
unsigned int pto_answer_timeout_ms(void);
unsigned int pto_recovery_timeout_ms(void);
u64 pto_time_slice_ns(void);
u64 pto_user_memory_limit(void);

#endif
