/* SPDX-License-Identifier: MIT */
/* The embedded core's settings, and its making and unmaking. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "libpto/embedded/embedded.h"
#include "libpto/error.h"

#define WRONG_RESULT "inject-wrong-result="

enum setting {
    CORES,
    TILE_CAPACITY,
    TIMEOUT_MS,
    SLICE_MS,
    SETTINGS
};

static const struct {
    const char *name;
    uint32_t least, most, usual;
} settings[SETTINGS] = {
    [CORES] = {"cores", 1, CORE_CORES_MAX, 2},
    [TILE_CAPACITY] = {"tile-capacity", 0, ISA_TILE_CAPACITY_MAX, 0},
    [TIMEOUT_MS] = {"timeout-ms", 1, UINT32_MAX, 10000},
    [SLICE_MS] = {"slice-ms", 1, 10000, 20},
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
    return pto_fail(
        -EINVAL, "emu: \"%.*s\" is none of cores=N, tile-capacity=N, timeout-ms=N and slice-ms=N",
        (int)length, text);
}

static int read_wrong_result(const char *text, size_t length, uint64_t *setting)
{
    char value[64];

    if (snprintf(value, sizeof(value), "%.*s", (int)length, text) < (int)sizeof(value) &&
        core_wrong_result_parse(value + strlen(WRONG_RESULT), setting))
        return 0;
    return pto_fail(-EINVAL, "emu: \"%s\" needs " CORE_WRONG_RESULT_SYNTAX, value);
}

static int read_settings(const char *text, uint32_t values[SETTINGS], uint64_t *wrong_result)
{
    int error = 0;

    for (unsigned i = 0; i < SETTINGS; i++)
        values[i] = settings[i].usual;
    while (*text && !error) {
        size_t length = strcspn(text, ",");

        if (strncmp(text, WRONG_RESULT, strlen(WRONG_RESULT)) != 0)
            error = read_setting(text, length, values);
        else
            error = read_wrong_result(text, length, wrong_result);
        text += length + (text[length] == ',');
    }
    return error;
}

static void describe(struct drm_pto_device_info *info, const uint32_t values[SETTINGS])
{
    *info = (struct drm_pto_device_info){
        .features = DRM_PTO_FEATURE_PAUSE | DRM_PTO_FEATURE_USERPTR,
        .num_cores = values[CORES],
        .num_slots = EMBEDDED_CONTEXTS,
        .va_bits = PAGES_ADDRESS_BITS,
        .page_size = CORE_PAGE_SIZE,
        .max_contexts = EMBEDDED_CONTEXTS,
        .max_jobs = EMBEDDED_JOBS,
        .max_syncs = 256,
        .max_mappings = 65536,
        .job_timeout_ms = values[TIMEOUT_MS],
        .max_bo_size = UINT64_C(1) << 40,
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
    struct client *client = client_of(backend);

    pthread_mutex_lock(&client->lock);
    *info = client->cores[core].counters;
    pthread_mutex_unlock(&client->lock);
    info->far_blocks = core_far_served(client->cores[core].model);
    return 0;
}

static void close_embedded(struct backend *backend)
{
    struct client *client = client_of(backend);

    embedded_cores_stop(client);
    if (client->machine)
        core_machine_free(client->machine);
    if (backend->trap_fd >= 0)
        close(backend->trap_fd);
    pthread_cond_destroy(&client->run_ended);
    pthread_cond_destroy(&client->job_stopped);
    pthread_mutex_destroy(&client->lock);
    free(client);
}

static const struct backend_ops ops = {
    .close = close_embedded,
    .is_gone = is_gone,
    .read_counters = read_counters,
    .memory_new = embedded_memory_new,
    .memory_import = embedded_memory_import,
    .memory_wrap = embedded_memory_wrap,
    .memory_free = embedded_memory_free,
    .map = embedded_map,
    .unmap = embedded_unmap,
    .context_new = embedded_context_new,
    .context_free = embedded_context_free,
    .set_route = embedded_set_route,
    .cancel = embedded_cancel,
    .query_context = embedded_query_context,
    .read_state = embedded_read_state,
    .submit = embedded_submit,
    .wait = embedded_wait,
    .export_job = embedded_export_job,
    .pause = embedded_pause,
    .continue_job = embedded_continue_job,
    .get_trap = embedded_get_trap,
    .discard_trap = embedded_discard_trap,
};

static void init_locks(struct client *client)
{
    pthread_cond_init(&client->job_stopped, NULL);
    pthread_cond_init(&client->run_ended, NULL);
    pthread_mutex_init(&client->lock, NULL);
}

static int start(struct client *client)
{
    const struct drm_pto_device_info *info = &client->backend.info;
    struct core_host host = embedded_host;

    client->backend.trap_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE);
    if (client->backend.trap_fd < 0)
        return -errno;
    host.opaque = client;
    client->machine = core_machine_new(&host, info->num_cores, (uint32_t)info->tile_capacity);
    return client->machine ? embedded_cores_start(client) : -ENOMEM;
}

int embedded_open(const char *text, struct backend **backend)
{
    uint32_t values[SETTINGS];
    struct client *client;
    uint64_t wrong_result = 0;
    int error = read_settings(text, values, &wrong_result);

    if (error)
        return error;
    client = calloc(1, sizeof(*client));
    if (!client)
        return pto_fail_memory();
    client->backend.ops = &ops;
    client->backend.embedded = true;
    describe(&client->backend.info, values);
    client->slice_ns = values[SLICE_MS] * INT64_C(1000000);
    init_locks(client);
    error = start(client);
    if (error) {
        close_embedded(&client->backend);
        errno = -error;
        return pto_fail_errno("cannot start the embedded core");
    }
    core_machine_set_wrong_result(client->machine, wrong_result);
    *backend = &client->backend;
    return 0;
}
