/* SPDX-License-Identifier: MIT */
/* What all the files of the back end share: a device, and how a failure reaches ggml. */
#ifndef GGML_PTO_DEVICE_H
#define GGML_PTO_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include <ggml-backend-impl.h>
#include <pto/pto.h>

#define FAILURE_MAX 512

struct device {
    struct ggml_backend_device ggml;
    struct ggml_backend_buffer_type buffer_type;
    struct ggml_backend_buffer_type wrapped_type; /* Of the application's own memory. */
    struct pto_device *pto;
    char name[24], wrapped_name[32], description[96];
    /* Held while a graph runs, so that no other thread repacks its weights meanwhile. */
    pthread_mutex_t lock;
    /* Grows when a buffer is freed or a weight changes layout, which outdates recorded graphs. */
    atomic_ulong epoch;
    struct pto_stream *repacker; /* Made at its first use. Under the lock, as is the next. */
    char failure[FAILURE_MAX];   /* Of a call that could not return it; "" for none. */
};

/* ggml exports this, and declares it in a header that is too private to compile on its own. */
void ggml_log_internal(enum ggml_log_level level, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define log_error(device, format, ...) \
    ggml_log_internal(GGML_LOG_LEVEL_ERROR, "%s: " format "\n", (device)->name, __VA_ARGS__)

#endif
