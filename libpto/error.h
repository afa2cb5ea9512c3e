/* SPDX-License-Identifier: MIT */
/* The sentence behind pto_last_error(). */
#ifndef LIBPTO_ERROR_H
#define LIBPTO_ERROR_H

#include <errno.h>

#define PTO_ERROR_MAX 512

/* Sets this thread's sentence, which may quote pto_last_error(). */
__attribute__((format(printf, 1, 2))) void pto_set_error(const char *format, ...);

/*
 * int pto_fail(int error, const char *format, ...) sets the sentence and gives `error`, a negative
 * errno value. It is a macro so that a compiler can see which value that is.
 */
#define pto_fail(error, ...)        \
    __extension__({                 \
        int failure_ = (error);     \
        pto_set_error(__VA_ARGS__); \
        failure_;                   \
    })

static inline int pto_fail_memory(void)
{
    return pto_fail(-ENOMEM, "out of memory");
}

/* For a call that has just set errno: the sentence is "WHAT: strerror". */
static inline int pto_fail_errno(const char *what)
{
    int error = -errno;

    return pto_fail(error < 0 ? error : -EIO, "%s: %m", what);
}

#endif
