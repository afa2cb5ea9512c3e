/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: the slowdown property, which models a board on an FPGA
 */

/*
 * A thread works at full speed, and then sleeps in proportion. Work is counted
 * in the thread's CPU time, so that a busy host does not multiply its delays.
 */

#include "qemu/osdep.h"
#include "pto.h"

/* How long a slice may take with its rest. STOP and a flush wait for both. */
#define PTO_PACE_SLICE_MS 10
/* How often a resting thread looks for a far block, or a freeze. */
#define PTO_PACE_NAP_US 1000

static int64_t pto_thread_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

uint64_t pto_pace_budget(const PTOState *s)
{
    return CORE_BUDGET_MILLISECOND * PTO_PACE_SLICE_MS /
           MAX(s->slowdown, PTO_PACE_SLICE_MS);
}

int64_t pto_pace_begin(const PTOState *s)
{
    return s->slowdown > 1 ? pto_thread_time_ns() : 0;
}

/* Whoever freezes the card holds the BQL, and must not wait for a rest. */
static bool pto_is_frozen(PTOState *s)
{
    QEMU_LOCK_GUARD(&s->lock);
    return s->freezes;
}

void pto_pace_end(PTOQueue *q, int64_t begin)
{
    PTOState *s = q->card;
    int64_t left_us, end_us;

    if (s->slowdown == 1) {
        return;
    }
    left_us = (pto_thread_time_ns() - begin) * (s->slowdown - 1) / SCALE_US;
    end_us = g_get_monotonic_time() + left_us;
    while (left_us > 0 && !pto_is_frozen(s)) {
        g_usleep(MIN(left_us, PTO_PACE_NAP_US));
        if (q->core) {
            core_serve(q->core);
        }
        left_us = end_us - g_get_monotonic_time();
    }
}
