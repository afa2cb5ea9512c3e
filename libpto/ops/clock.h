/* SPDX-License-Identifier: MIT */
/* Times and waits, in nanoseconds of CLOCK_MONOTONIC. */
#ifndef LIBPTO_OPS_CLOCK_H
#define LIBPTO_OPS_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_MS         INT64_C(1000000)
#define NS_PER_S          (1000 * NS_PER_MS)
#define CANCEL_LATENCY_NS (50 * NS_PER_MS) /* how often a wait looks for a cancellation */

static inline int64_t clock_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline struct timespec clock_spec(int64_t ns)
{
    return (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
}

/* When a timeout ends. A negative one never does. */
static inline int64_t clock_deadline(int64_t timeout_ns)
{
    int64_t deadline;

    if (timeout_ns < 0 || __builtin_add_overflow(clock_now(), timeout_ns, &deadline))
        return INT64_MAX;
    return deadline;
}

/* False once the deadline has passed. */
static inline bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    const struct timespec until = clock_spec(deadline);

    return !pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

#endif
