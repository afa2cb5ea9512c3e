/* SPDX-License-Identifier: MIT */
/* An application's most awkward floating-point mode, which the core must ignore and keep. */
#ifndef TESTS_NUMERICS_HOST_MODE_H
#define TESTS_NUMERICS_HOST_MODE_H

#include <fenv.h>
#include <stdbool.h>

#ifdef __x86_64__
#include <xmmintrin.h>

/* Flush to zero, round up, trap on all but overflow, whose flag is set, and denormals are zero. */
#define HOST_MODE_MXCSR 0xc448

static inline void host_mode_disturb(void)
{
    _mm_setcsr(HOST_MODE_MXCSR);
}

/* Goes back to the default mode, and tells whether the awkward one was intact. */
static inline bool host_mode_restore(void)
{
    bool intact = _mm_getcsr() == HOST_MODE_MXCSR;

    fesetenv(FE_DFL_ENV);
    return intact;
}
#else
static inline void host_mode_disturb(void)
{
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
}

static inline bool host_mode_restore(void)
{
    bool intact = fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT);

    fesetenv(FE_DFL_ENV);
    return intact;
}
#endif

#endif
