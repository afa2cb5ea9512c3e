/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "libpto/capture/capture.h"
#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/sized.h"

#define EMBEDDED_NAME "emu"
#define FEATURES      (PTO_FEATURE_PAUSE | PTO_FEATURE_WRAP | PTO_FEATURE_LARGE_PAGES)

_Static_assert(PTO_FEATURE_PAUSE == DRM_PTO_FEATURE_PAUSE &&
                   PTO_FEATURE_WRAP == DRM_PTO_FEATURE_USERPTR &&
                   PTO_FEATURE_LARGE_PAGES == DRM_PTO_FEATURE_LARGE_PAGES,
               "features");

/* One higher in the child of each fork(), so that it tells a child from its ancestors. */
static unsigned forks;

static void count_fork(void)
{
    forks++;
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

bool device_is_inherited(const struct pto_device *device)
{
    return device->forks != forks;
}

int device_check_owner(const struct pto_device *device)
{
    if (!device_is_inherited(device))
        return 0;
    return pto_fail(-ECHILD,
                    "%s was opened before fork(), so it and its objects are the parent's; "
                    "open it again in the child",
                    device->info.name);
}

int pto_device_check(struct pto_device *device)
{
    struct backend *backend = device->backend;
    int error = device_check_owner(device);

    if (!error && backend->ops->is_gone(backend))
        error = device_fail(device, -ENODEV, "use the device");
    return error;
}

const char *pto_version(void)
{
    return PTO_VERSION;
}

static void describe(struct pto_device *device)
{
    const struct backend *backend = device->backend;
    const struct drm_pto_device_info *info = &backend->info;

    device->info = (struct pto_device_info){
        .struct_size = sizeof(device->info),
        .name = backend->embedded ? EMBEDDED_NAME : device->name,
        .bus_id = backend->bus_id,
        .embedded = backend->embedded,
        .hw_version = info->hw_version,
        .driver_version = backend->driver_version,
        .isa_release = info->isa_release,
        .cores = info->num_cores,
        .slots = info->num_slots,
        .address_bits = info->va_bits,
        .page_size = info->page_size,
        .max_contexts = info->max_contexts,
        .max_jobs = info->max_jobs,
        .max_after = info->max_syncs,
        .max_mappings = info->max_mappings,
        .job_timeout_ms = info->job_timeout_ms,
        .max_buffer_size = info->max_bo_size,
        .max_code_size = info->max_code_size,
        .tile_capacity = info->tile_capacity,
        .features = info->features & FEATURES,
        .hw_features = info->features >> DRM_PTO_CARD_FEATURES_SHIFT,
    };
    memcpy(device->info.isa_digest, info->isa_encoding_sha256, sizeof(device->info.isa_digest));
}

static int open_backend(const char *name, struct backend **backend)
{
    if (!strcmp(name, EMBEDDED_NAME))
        return embedded_open("", backend);
    if (!strncmp(name, EMBEDDED_NAME ",", strlen(EMBEDDED_NAME ",")))
        return embedded_open(name + strlen(EMBEDDED_NAME ","), backend);
    return driver_open(name, backend);
}

static int open_named(const char *name, struct pto_device **result)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_t length = strlen(name) + 1;
    struct pto_device *device = calloc(1, sizeof(*device) + length);
    int error;

    if (!device)
        return pto_fail_memory();
    error = capture_prepare(&device->capture.wanted) ?: open_backend(name, &device->backend);
    if (error) {
        free(device);
        return error;
    }
    memcpy(device->name, name, length);
    atomic_init(&device->references, 1);
    pthread_once(&once, watch_for_forks);
    device->forks = forks;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->memory_lock, NULL);
    pthread_cond_init(&device->changed, NULL);
    LIST_INIT(&device->contexts);
    TAILQ_INIT(&device->code);
    device->unread.pipe[0] = device->unread.pipe[1] = -1;
    describe(device);
    device->space = (struct space){
        .start = PTO_AUTO_ADDRESS_START,
        .end = UINT64_C(1) << device->info.address_bits,
        .gap = device->info.page_size,
        .large = DRM_PTO_LARGE_PAGE_SIZE,
    };
    *result = device;
    return 0;
}

int pto_device_open(const char *name, struct pto_device **device)
{
    struct pto_card_list *cards;
    int error;

    if (!name || !*name)
        name = secure_getenv("PTO_DEVICE");
    if (name && *name)
        return open_named(name, device);

    error = pto_card_list_new(&cards);
    if (error)
        return error;
    name = pto_card_list_get_path(cards, 0);
    error = open_named(name ? name : EMBEDDED_NAME, device);
    pto_card_list_free(cards);
    return error;
}

struct pto_device *device_ref(struct pto_device *device)
{
    atomic_fetch_add(&device->references, 1);
    return device;
}

void pto_device_close(struct pto_device *device)
{
    if (!device || device_is_inherited(device) || atomic_fetch_sub(&device->references, 1) > 1)
        return;
    relay_stop(device);
    unread_close(device);
    code_trim(device, 0);
    capture_forget(device->capture.number);
    device->backend->ops->close(device->backend);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->memory_lock);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

int device_fail(const struct pto_device *device, int error, const char *what)
{
    switch (error) {
    case -ENODEV:
        return pto_fail(error, "cannot %s: the card %s is gone", what, device->info.name);
    case -EIO:
        return pto_fail(error, "cannot %s: the context was lost to a timeout or a reset", what);
    case -ESTALE:
        return pto_fail(error, "cannot %s: the context is no longer parked on it", what);
    default:
        errno = -error;
        return pto_fail(error, "cannot %s on %s: %m", what, device->info.name);
    }
}

const struct pto_device_info *pto_device_get_info(const struct pto_device *device)
{
    return &device->info;
}

int pto_device_read_counters(struct pto_device *device, unsigned core,
                             struct pto_core_counters *counters)
{
    struct drm_pto_core_info info = {0};
    struct pto_core_counters ours;
    int error = device_check_owner(device);

    if (error)
        return error;
    if (core >= device->info.cores)
        return pto_fail(-EINVAL, "%s has no core %u", device->info.name, core);
    error = device->backend->ops->read_counters(device->backend, core, &info);
    if (error == -EIO)
        return pto_fail(error, "the card %s does not answer", device->info.name);
    if (error)
        return device_fail(device, error, "read a core's counters");
    ours = (struct pto_core_counters){
        .jobs = info.jobs,
        .blocks = info.blocks,
        .far_blocks = info.far_blocks,
        .busy_ns = info.busy_ns,
    };
    return pto_sized_write(counters, &ours, sizeof(ours),
                           SIZE_THROUGH(struct pto_core_counters, busy_ns), "pto_core_counters");
}
