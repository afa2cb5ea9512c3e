/* SPDX-License-Identifier: MIT */
/* The entry point: checks ggml's version, and offers it the devices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "buffer.h"
#include "memory.h"
#include "translate.h"

/* Older versions of ggml lack it, and must still get as far as the message that says so. */
#pragma weak ggml_version

static struct device *devices;
static size_t device_count;

static const char *get_name(ggml_backend_dev_t dev)
{
    return ((struct device *)dev->context)->name;
}

static const char *get_description(ggml_backend_dev_t dev)
{
    return ((struct device *)dev->context)->description;
}

static void get_memory(ggml_backend_dev_t dev, size_t *available, size_t *total)
{
    memory_read(dev->context, available, total);
}

/* The memory is the host's, but llama.cpp splits a model only over devices of this type. */
static enum ggml_backend_dev_type get_type(ggml_backend_dev_t dev)
{
    return GGML_BACKEND_DEVICE_TYPE_GPU;
}

/* llama.cpp then leaves the weights in their mapped file, where they cannot be packed. */
static bool maps_models(void)
{
    const char *setting = getenv("GGML_PTO_MAP_MODEL");

    return setting && !strcmp(setting, "1");
}

static void get_props(ggml_backend_dev_t dev, struct ggml_backend_dev_props *props)
{
    const struct device *device = dev->context;
    const char *bus_id = pto_device_get_info(device->pto)->bus_id;

    *props = (struct ggml_backend_dev_props){
        .name = device->name,
        .description = device->description,
        .type = get_type(dev),
        .device_id = *bus_id ? bus_id : NULL,
        .caps = {.async = true, .events = true, .buffer_from_host_ptr = maps_models()},
    };
#ifdef HAVE_MMAP_SUPPORT
    props->caps.mmap_support = true;
#endif
    get_memory(dev, &props->memory_free, &props->memory_total);
}

static ggml_backend_buffer_type_t get_buffer_type(ggml_backend_dev_t dev)
{
    return &((struct device *)dev->context)->buffer_type;
}

static bool supports_op(ggml_backend_dev_t dev, const struct ggml_tensor *node)
{
    return !translate(&(struct translation){.device = dev->context}, node);
}

static bool supports_buft(ggml_backend_dev_t dev, ggml_backend_buffer_type_t type)
{
    return type->device == dev;
}

static const struct ggml_backend_device_i device_interface = {
    .get_name = get_name,
    .get_description = get_description,
    .get_memory = get_memory,
    .get_type = get_type,
    .get_props = get_props,
    .init_backend = backend_new,
    .get_buffer_type = get_buffer_type,
    .buffer_from_host_ptr = buffer_wrap,
    .supports_op = supports_op,
    .supports_buft = supports_buft,
    .event_new = event_new,
    .event_free = event_free,
    .event_synchronize = event_synchronize,
};

static const char *get_registry_name(ggml_backend_reg_t reg)
{
    return "PTO";
}

static size_t get_device_count(ggml_backend_reg_t reg)
{
    return device_count;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t reg, size_t index)
{
    return index < device_count ? &devices[index].ggml : NULL;
}

static struct ggml_backend_reg registry = {
    .api_version = GGML_BACKEND_API_VERSION,
    .iface = {.get_name = get_registry_name,
              .get_device_count = get_device_count,
              .get_device = get_device},
};

/* A card that cannot be opened keeps its number, so that the others' names do not shift. */
static void add_device(const char *path, size_t number)
{
    struct device *device = &devices[device_count];

    snprintf(device->name, sizeof(device->name), "PTO%zu", number);
    if (pto_device_open(path, &device->pto)) {
        log_error(device, "%s", pto_last_error());
        return;
    }

    const struct pto_device_info *info = pto_device_get_info(device->pto);

    snprintf(device->description, sizeof(device->description), "PTO %s%s, %u core%s",
             info->embedded ? "embedded core" : "card ", info->embedded ? "" : info->name,
             info->cores, info->cores == 1 ? "" : "s");
    pthread_mutex_init(&device->lock, NULL);
    device->ggml = (struct ggml_backend_device){device_interface, &registry, device};
    buffer_types_init(device);
    device_count++;
}

static void open_devices(void)
{
    const char *named = getenv("PTO_DEVICE");
    struct pto_card_list *cards = NULL;

    if (!(named && *named) && pto_card_list_new(&cards)) {
        ggml_log_internal(GGML_LOG_LEVEL_ERROR, "PTO: %s\n", pto_last_error());
        return;
    }

    size_t count = cards ? pto_card_list_get_count(cards) : 0;

    devices = calloc(count ?: 1, sizeof(*devices));
    /* With no path, libpto takes PTO_DEVICE, or else the embedded core. */
    for (size_t i = 0; devices && i < (count ?: 1); i++)
        add_device(count ? pto_card_list_get_path(cards, i) : NULL, i);
    pto_card_list_free(cards);
}

__attribute__((visibility("default"))) ggml_backend_reg_t ggml_backend_init(void);

/* ggml's structs and operation numbers change while GGML_BACKEND_API_VERSION does not. */
ggml_backend_reg_t ggml_backend_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *version = ggml_version ? ggml_version() : "of an unknown version";
    size_t length = strcspn(version, "-"); /* Without a suffix, such as "-dirty". */

    if (length != strlen(BUILT_FOR_GGML) || strncmp(version, BUILT_FOR_GGML, length) != 0) {
        ggml_log_internal(GGML_LOG_LEVEL_ERROR,
                          "PTO: this back end was built for ggml %s, and the program has ggml %s; "
                          "build it with ./dev build --ggml-source DIR\n",
                          BUILT_FOR_GGML, version);
        return NULL;
    }
    pthread_once(&once, open_devices);
    return &registry;
}
