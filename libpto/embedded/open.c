/* SPDX-License-Identifier: MIT */
/* The embedded core's settings, and its making and unmaking. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "libpto/embedded/embedded.h"
#include "libpto/error.h"

enum setting {
    CORES,
    TILE_CAPACITY,
    TIMEOUT_MS,
    SETTINGS
};

static const struct {
    const char *name;
    uint32_t least, most, usual;
} settings[SETTINGS] = {
    [CORES] = {"cores", 1, CORE_CORES_MAX, 2},
    [TILE_CAPACITY] = {"tile-capacity", 0, ISA_TILE_CAPACITY_MAX, 0},
    [TIMEOUT_MS] = {"timeout-ms", 1, UINT32_MAX, 10000},
};

/* Reads one NAME=VALUE of `length` characters. */
static int read_setting(const char *text, size_t length, uint32_t values[SETTINGS])
{
    for (unsigned i = 0; i < SETTINGS; i++) {
        size_t name = strlen(settings[i].name);
        unsigned long long value;
        char *end;

        if (strncmp(text, settings[i].name, name) != 0 || text[name] != '=')
            continue;
        value = strtoull(text + name + 1, &end, 10);
        if (!isdigit((unsigned char)text[name + 1]) || end != text + length ||
            value < settings[i].least || value > settings[i].most)
            return pto_fail(-EINVAL, "emu: \"%.*s\" needs a number from %u to %u", (int)length,
                            text, settings[i].least, settings[i].most);
        values[i] = (uint32_t)value;
        return 0;
    }
    return pto_fail(-EINVAL, "emu: \"%.*s\" is none of cores=N, tile-capacity=N and timeout-ms=N",
                    (int)length, text);
}

static int read_settings(const char *text, uint32_t values[SETTINGS])
{
    int error = 0;

    for (unsigned i = 0; i < SETTINGS; i++)
        values[i] = settings[i].usual;
    while (*text && !error) {
        size_t length = strcspn(text, ",");

        error = read_setting(text, length, values);
        text += length + (text[length] == ',');
    }
    return error;
}

static void describe(struct drm_pto_device_info *info, const uint32_t values[SETTINGS])
{
    *info = (struct drm_pto_device_info){
        .num_cores = values[CORES],
        .num_slots = EMBEDDED_CONTEXTS,
        .va_bits = PAGES_ADDRESS_BITS,
        .page_size = CORE_PAGE_SIZE,
        .max_contexts = EMBEDDED_CONTEXTS,
        .max_jobs = EMBEDDED_JOBS,
        .max_syncs = 256,
        .max_mappings = 65536,
        .job_timeout_ms = values[TIMEOUT_MS],
        .max_bo_size = UINT64_C(2) << 30,
        .max_code_size = 256u << 20,
        .tile_capacity = values[TILE_CAPACITY],
        .isa_release = ISA_RELEASE,
    };
    for (size_t i = 0; i < sizeof(info->isa_encoding_sha256); i++) {
        const char digits[] = {ISA_ENCODING_DIGEST[2 * i], ISA_ENCODING_DIGEST[2 * i + 1], 0};

        info->isa_encoding_sha256[i] = (uint8_t)strtoul(digits, NULL, 16);
    }
}

static bool is_gone(struct backend *backend)
{
    return false;
}

static int read_counters(struct backend *backend, unsigned core, struct drm_pto_core_info *info)
{
    struct embedded *embedded = embedded_of(backend);

    pthread_mutex_lock(&embedded->lock);
    *info = embedded->workers[core].counters;
    pthread_mutex_unlock(&embedded->lock);
    info->far_blocks = core_far_served(embedded->workers[core].core);
    return 0;
}

static void close_embedded(struct backend *backend)
{
    struct embedded *embedded = embedded_of(backend);

    workers_stop(embedded);
    if (embedded->machine)
        core_machine_free(embedded->machine);
    if (backend->trap_fd >= 0)
        close(backend->trap_fd);
    pthread_cond_destroy(&embedded->slice_ended);
    pthread_cond_destroy(&embedded->job_ended);
    pthread_mutex_destroy(&embedded->lock);
    free(embedded);
}

static const struct backend_ops ops = {
    .close = close_embedded,
    .is_gone = is_gone,
    .read_counters = read_counters,
    .memory_new = embedded_memory_new,
    .memory_import = embedded_memory_import,
    .memory_free = embedded_memory_free,
    .map = embedded_map,
    .unmap = embedded_unmap,
    .context_new = embedded_context_new,
    .context_free = embedded_context_free,
    .set_route = embedded_set_route,
    .cancel = embedded_cancel,
    .read_state = embedded_read_state,
    .submit = embedded_submit,
    .wait = embedded_wait,
    .export_job = embedded_export_job,
    .get_trap = embedded_get_trap,
    .discard_trap = embedded_discard_trap,
};

static void init_locks(struct embedded *embedded)
{
    pthread_condattr_t monotonic;

    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&embedded->job_ended, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_cond_init(&embedded->slice_ended, NULL);
    pthread_mutex_init(&embedded->lock, NULL);
}

static int start(struct embedded *embedded)
{
    const struct drm_pto_device_info *info = &embedded->backend.info;
    struct core_host host = worker_host;

    embedded->backend.trap_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);
    if (embedded->backend.trap_fd < 0)
        return -errno;
    host.opaque = embedded;
    embedded->machine = core_machine_new(&host, info->num_cores, (uint32_t)info->tile_capacity);
    return embedded->machine ? workers_start(embedded) : -ENOMEM;
}

int embedded_open(const char *text, struct backend **backend)
{
    uint32_t values[SETTINGS];
    struct embedded *embedded;
    int error = read_settings(text, values);

    if (error)
        return error;
    embedded = calloc(1, sizeof(*embedded));
    if (!embedded)
        return pto_fail_memory();
    embedded->backend.ops = &ops;
    embedded->backend.embedded = true;
    describe(&embedded->backend.info, values);
    init_locks(embedded);
    error = start(embedded);
    if (error) {
        close_embedded(&embedded->backend);
        errno = -error;
        return pto_fail_errno("cannot start the embedded core");
    }
    *backend = &embedded->backend;
    return 0;
}
