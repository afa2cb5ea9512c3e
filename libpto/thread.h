/* SPDX-License-Identifier: MIT */
/* The library's own threads. */
#ifndef LIBPTO_THREAD_H
#define LIBPTO_THREAD_H

#include <pthread.h>
#include <signal.h>

/* The default stack follows the application's limits, and may be less than a core needs. */
#define THREAD_STACK_MIN (2u << 20)

/* Starts a thread that blocks all signals, which are the application's. Returns 0 or -errno. */
static inline int thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
                               void *argument)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    size_t stack;
    int error;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    if (pthread_attr_getstacksize(&attributes, &stack) || stack < THREAD_STACK_MIN)
        pthread_attr_setstacksize(&attributes, THREAD_STACK_MIN);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    error = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!error)
        pthread_setname_np(*thread, name);
    return -error;
}

#endif
