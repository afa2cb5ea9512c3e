/* SPDX-License-Identifier: MIT */
#include "buffer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "weights.h"

#define TENSOR_ALIGNMENT 64

static void free_buffer(ggml_backend_buffer_t handle)
{
    struct buffer *buffer = handle->context;

    weights_forget(buffer);
    memory_in_buffers -= handle->size;
    pto_buffer_free(buffer->pto);
    free(buffer);
}

struct buffer *buffer_of(const struct ggml_tensor *tensor)
{
    ggml_backend_buffer_t handle = (tensor->view_src ?: tensor)->buffer;

    return handle && handle->iface.free_buffer == free_buffer ? handle->context : NULL;
}

uint64_t buffer_offset(const struct ggml_tensor *tensor)
{
    return (uintptr_t)tensor->data - (uintptr_t)pto_buffer_get_data(buffer_of(tensor)->pto);
}

bool buffer_holds_weights(const struct ggml_tensor *tensor)
{
    ggml_backend_buffer_t handle = (tensor->view_src ?: tensor)->buffer;

    return buffer_of(tensor) && handle->buft == &buffer_of(tensor)->device->buffer_type &&
           handle->usage == GGML_BACKEND_BUFFER_USAGE_WEIGHTS;
}

static void *get_base(ggml_backend_buffer_t handle)
{
    return pto_buffer_get_data(((struct buffer *)handle->context)->pto);
}

static void memset_tensor(ggml_backend_buffer_t handle, struct ggml_tensor *tensor, uint8_t value,
                          size_t offset, size_t size)
{
    weights_begin_access(tensor);
    memset((char *)tensor->data + offset, value, size);
    weights_end_access(tensor);
}

static void set_tensor(ggml_backend_buffer_t handle, struct ggml_tensor *tensor, const void *data,
                       size_t offset, size_t size)
{
    weights_begin_access(tensor);
    memcpy((char *)tensor->data + offset, data, size);
    weights_end_access(tensor);
}

static void get_tensor(ggml_backend_buffer_t handle, const struct ggml_tensor *tensor, void *data,
                       size_t offset, size_t size)
{
    weights_begin_access(tensor);
    memcpy(data, (const char *)tensor->data + offset, size);
    weights_end_access(tensor);
}

/* The host sees the memory of every device, so a copy between two needs no buffer in between. */
static bool cpy_tensor(ggml_backend_buffer_t handle, const struct ggml_tensor *from,
                       struct ggml_tensor *to)
{
    if (!buffer_of(from) || buffer_holds_weights(from))
        return false;
    set_tensor(handle, to, from->data, 0, ggml_nbytes(from));
    return true;
}

static void clear(ggml_backend_buffer_t handle, uint8_t value)
{
    weights_forget(handle->context);
    memset(get_base(handle), value, handle->size);
}

static const struct ggml_backend_buffer_i buffer_interface = {
    .free_buffer = free_buffer,
    .get_base = get_base,
    .memset_tensor = memset_tensor,
    .set_tensor = set_tensor,
    .get_tensor = get_tensor,
    .cpy_tensor = cpy_tensor,
    .clear = clear,
};

static const char *get_name(ggml_backend_buffer_type_t type)
{
    const struct device *device = type->context;

    return type == &device->wrapped_type ? device->wrapped_name : device->name;
}

/* Gives ggml a buffer that libpto has just made, or logs why it has not. */
static ggml_backend_buffer_t adopt(ggml_backend_buffer_type_t type, struct pto_buffer *made,
                                   size_t size)
{
    struct device *device = type->context;
    struct buffer *buffer = made ? malloc(sizeof(*buffer)) : NULL;

    if (!buffer) {
        log_error(device, "%s", made ? "out of memory" : pto_last_error());
        pto_buffer_free(made);
        return NULL;
    }
    *buffer = (struct buffer){device, made};
    memory_in_buffers += size;
    return ggml_backend_buffer_init(type, buffer_interface, buffer, size);
}

static ggml_backend_buffer_t alloc_buffer(ggml_backend_buffer_type_t type, size_t size)
{
    struct device *device = type->context;
    struct pto_buffer *made;

    return adopt(type, pto_buffer_new(device->pto, size ?: 1, 0, &made) ? NULL : made, size);
}

ggml_backend_buffer_t buffer_wrap(ggml_backend_dev_t dev, void *data, size_t size,
                                  size_t max_tensor_size)
{
    struct device *device = dev->context;
    struct pto_buffer *made;
    int error = pto_buffer_wrap(device->pto, data, size, 0, &made);

    /* ggml does not say whether the memory may be written. */
    if (error == -EFAULT)
        error = pto_buffer_wrap(device->pto, data, size, PTO_BUFFER_READ_ONLY, &made);
    return adopt(&device->wrapped_type, error ? NULL : made, size);
}

static size_t get_alignment(ggml_backend_buffer_type_t type)
{
    return TENSOR_ALIGNMENT;
}

static size_t get_max_size(ggml_backend_buffer_type_t type)
{
    return pto_device_get_info(((struct device *)type->context)->pto)->max_buffer_size;
}

static size_t get_alloc_size(ggml_backend_buffer_type_t type, const struct ggml_tensor *tensor)
{
    return weights_room(tensor);
}

void buffer_types_init(struct device *device)
{
    static const struct ggml_backend_buffer_type_i interface = {
        .get_name = get_name,
        .alloc_buffer = alloc_buffer,
        .get_alignment = get_alignment,
        .get_max_size = get_max_size,
    };

    snprintf(device->wrapped_name, sizeof(device->wrapped_name), "%s_Mapped", device->name);
    device->wrapped_type = (struct ggml_backend_buffer_type){interface, &device->ggml, device};
    device->buffer_type = device->wrapped_type;
    device->buffer_type.iface.get_alloc_size = get_alloc_size;
}
