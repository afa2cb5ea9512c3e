/* SPDX-License-Identifier: MIT */
#include "backend.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "buffer.h"
#include "graphs.h"

struct backend {
    struct ggml_backend ggml;
    struct translation translation;
    struct graphs graphs;
    char failure[FAILURE_MAX]; /* Of a copy or a wait, which the next graph reports; or "". */
};

static ggml_guid guid = {0x8d, 0x1f, 0x5b, 0xc2, 0x47, 0x0e, 0x4a, 0x93,
                         0xb6, 0x72, 0xe9, 0x35, 0x0c, 0xa4, 0xd8, 0x61};

static void keep_failure(struct backend *backend, int error)
{
    if (error && !*backend->failure)
        snprintf(backend->failure, sizeof(backend->failure), "%s", pto_last_error());
}

static struct pto_stream *stream_of(ggml_backend_t handle)
{
    return ((struct backend *)handle->context)->translation.stream;
}

static const char *get_name(ggml_backend_t handle)
{
    return ((struct device *)handle->device->context)->name;
}

static void synchronize(ggml_backend_t handle)
{
    keep_failure(handle->context, pto_stream_wait(stream_of(handle), PTO_FOREVER));
}

static void free_backend(ggml_backend_t handle)
{
    struct pto_stream_counters counters = {sizeof(counters)};
    struct backend *backend = handle->context;

    synchronize(handle);
    pto_stream_read_counters(stream_of(handle), &counters);
    ggml_log_internal(GGML_LOG_LEVEL_DEBUG,
                      "%s: ran %lu graphs, and recorded %lu; its cores took %.3f ms\n",
                      get_name(handle), backend->graphs.runs, backend->graphs.recordings,
                      (double)counters.device_ns / 1e6);
    graphs_free(&backend->graphs);
    pto_stream_free(stream_of(handle));
    translation_free(&backend->translation);
    free(backend);
}

/* The host shares the device's memory, so these two are done once the stream has reached them. */
static void set_tensor_async(ggml_backend_t handle, struct ggml_tensor *tensor, const void *data,
                             size_t offset, size_t size)
{
    synchronize(handle);
    ggml_backend_tensor_set(tensor, data, offset, size);
}

static void get_tensor_async(ggml_backend_t handle, const struct ggml_tensor *tensor, void *data,
                             size_t offset, size_t size)
{
    synchronize(handle);
    ggml_backend_tensor_get(tensor, data, offset, size);
}

static bool is_plainly_on(ggml_backend_t handle, const struct ggml_tensor *tensor)
{
    return buffer_of(tensor) && &buffer_of(tensor)->device->ggml == handle->device &&
           !buffer_holds_weights(tensor);
}

static struct pto_tensor bytes_of(const struct ggml_tensor *tensor)
{
    return pto_tensor_dense(buffer_of(tensor)->pto, buffer_offset(tensor), PTO_U8, 1,
                            (uint64_t[]){ggml_nbytes(tensor)});
}

/* Holds back what `later` is given from now on, until `earlier` has run all that it has. */
static int order(struct pto_stream *earlier, struct pto_stream *later)
{
    struct pto_event *event = NULL;

    if (earlier == later)
        return 0;

    int error = pto_stream_record_event(earlier, &event) ?: pto_stream_wait_event(later, event);

    pto_event_free(event);
    return error;
}

/* One device cannot reach another's buffers, so there ggml waits for both and the host copies. */
static bool cpy_tensor_async(ggml_backend_t source, ggml_backend_t target,
                             const struct ggml_tensor *from, struct ggml_tensor *to)
{
    if (source->device != target->device || !is_plainly_on(source, from) ||
        !is_plainly_on(target, to))
        return false;

    struct pto_stream *first = stream_of(source), *second = stream_of(target);
    struct pto_tensor x = bytes_of(from), out = bytes_of(to);
    int error = order(first, second) ?: pto_stream_set_label(second, to->name);

    keep_failure(target->context, error ?: pto_copy(second, &out, &x) ?: order(second, first));
    return true;
}

static bool report_earlier(const struct device *device, char *failure)
{
    if (!*failure)
        return false;
    log_error(device, "an earlier copy failed: %s", failure);
    *failure = '\0';
    return true;
}

/* libpto never prints, and the application goes on, so its user would not know. */
static void report_stopped_capture(const struct device *device)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;

    if (pto_capture_check() && !atomic_flag_test_and_set(&reported))
        log_error(device, "%s", pto_last_error());
}

/* ggml's waits cannot return an error, so this waits for the graph itself. */
static enum ggml_status graph_compute(ggml_backend_t handle, struct ggml_cgraph *graph)
{
    struct backend *backend = handle->context;
    struct device *device = handle->device->context;
    int error = -EIO;

    synchronize(handle);
    pthread_mutex_lock(&device->lock);
    if (!report_earlier(device, backend->failure) && !report_earlier(device, device->failure))
        error = graphs_run(&backend->graphs, &backend->translation, graph);
    pthread_mutex_unlock(&device->lock);
    report_stopped_capture(device);
    if (error == -ENOMEM || error == OUT_OF_HOST_MEMORY)
        return GGML_STATUS_ALLOC_FAILED;
    return error ? GGML_STATUS_FAILED : GGML_STATUS_SUCCESS;
}

ggml_backend_event_t event_new(ggml_backend_dev_t dev)
{
    struct ggml_backend_event *event = malloc(sizeof(*event));

    if (event)
        *event = (struct ggml_backend_event){.device = dev};
    return event;
}

void event_free(ggml_backend_dev_t dev, ggml_backend_event_t event)
{
    pto_event_free(event->context);
    free(event);
}

/* A failure before the event is also its stream's, whose next graph reports it. */
void event_synchronize(ggml_backend_dev_t dev, ggml_backend_event_t event)
{
    if (event->context)
        pto_event_wait(event->context, PTO_FOREVER);
}

static void event_record(ggml_backend_t handle, ggml_backend_event_t event)
{
    struct pto_event *recorded = NULL;

    keep_failure(handle->context, pto_stream_record_event(stream_of(handle), &recorded));
    pto_event_free(event->context);
    event->context = recorded;
}

static void event_wait(ggml_backend_t handle, ggml_backend_event_t event)
{
    if (event->device->reg != handle->device->reg)
        ggml_backend_event_synchronize(event);
    else if (event->context)
        keep_failure(handle->context, pto_stream_wait_event(stream_of(handle), event->context));
}

static const struct ggml_backend_i backend_interface = {
    .get_name = get_name,
    .free = free_backend,
    .set_tensor_async = set_tensor_async,
    .get_tensor_async = get_tensor_async,
    .cpy_tensor_async = cpy_tensor_async,
    .synchronize = synchronize,
    .graph_compute = graph_compute,
    .event_record = event_record,
    .event_wait = event_wait,
};

ggml_backend_t backend_new(ggml_backend_dev_t dev, const char *params)
{
    static const struct pto_stream_params deferred = {sizeof(deferred), PTO_STREAM_DEFERRED};
    struct backend *backend = calloc(1, sizeof(*backend));
    struct device *device = dev->context;

    if (!backend)
        return NULL;
    if (pto_stream_new(device->pto, &deferred, &backend->translation.stream)) {
        log_error(device, "%s", pto_last_error());
        free(backend);
        return NULL;
    }
    backend->translation.device = device;
    backend->ggml = (struct ggml_backend){&guid, backend_interface, dev, backend};
    return &backend->ggml;
}
