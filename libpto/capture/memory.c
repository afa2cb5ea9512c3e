/* SPDX-License-Identifier: MIT */
/*
 * A device's memory, as each job finds it. Nothing says which pages the host or a card has written,
 * so every mapped page is compared with the digest of what was recorded last.
 */
#include <stdlib.h>

#include "libpto/capture/capture.h"
#include "libpto/capture/file.h"

struct captured_mapping {
    LIST_ENTRY(captured_mapping) link;
    struct capture_mapping record;
    bool recorded;
};

/* A buffer, for as long as it has a mapping. */
struct captured_memory {
    LIST_ENTRY(captured_memory) link;
    const struct backend_memory *host;
    LIST_HEAD(, captured_mapping) mappings;
    uint32_t number;
    XXH128_hash_t digests[]; /* for each page */
};

static struct captured_memory *memory_of(struct pto_buffer *buffer)
{
    size_t pages = buffer->memory.size / PTO_CAPTURE_PAGE;
    struct captured_memory *memory = buffer->captured;

    if (memory)
        return memory;
    memory = calloc(1, sizeof(*memory) + pages * sizeof(memory->digests[0]));
    if (memory) {
        memory->host = &buffer->memory;
        LIST_INSERT_HEAD(&buffer->device->capture.memories, memory, link);
    }
    return buffer->captured = memory;
}

void capture_map(struct pto_buffer *buffer, const struct drm_pto_vm_map *map)
{
    struct captured_mapping *mapping;
    struct captured_memory *memory;

    if (!capture_is_on(buffer->device))
        return;
    mapping = calloc(1, sizeof(*mapping));
    memory = mapping ? memory_of(buffer) : NULL;
    if (!memory) {
        free(mapping);
        capture_file_lock();
        capture_file_stop(-ENOMEM);
        capture_file_unlock();
        return;
    }
    mapping->record = (struct capture_mapping){map->address, map->offset, map->size, map->flags};
    LIST_INSERT_HEAD(&memory->mappings, mapping, link);
}

void capture_unmap(struct pto_buffer *buffer, uint64_t address)
{
    struct captured_memory *memory = buffer->captured;
    struct captured_mapping *mapping = memory ? LIST_FIRST(&memory->mappings) : NULL;

    while (mapping && mapping->record.address != address)
        mapping = LIST_NEXT(mapping, link);
    if (!mapping)
        return;
    LIST_REMOVE(mapping, link);
    if (LIST_EMPTY(&memory->mappings)) {
        capture_forget(memory->number);
        LIST_REMOVE(memory, link);
        free(memory);
        buffer->captured = NULL;
    } else if (mapping->recorded) {
        capture_file_lock();
        capture_file_put(CAPTURE_UNMAP, memory->number, &mapping->record, sizeof(mapping->record));
        capture_file_unlock();
    }
    free(mapping);
}

/* The application may have unmapped or truncated memory that it wrapped. */
static bool is_there(const struct backend_memory *host, uint64_t offset, uint64_t size)
{
    return !host->wrapped || !backend_touch((char *)host->data + offset, size, false);
}

static void record_mapping(struct captured_memory *memory, struct captured_mapping *mapping)
{
    const struct capture_mapping *record = &mapping->record;
    bool whole = is_there(memory->host, record->offset, record->size);

    if (!mapping->recorded)
        capture_file_put(CAPTURE_MAP, memory->number, record, sizeof(*record));
    mapping->recorded = true;
    for (uint64_t at = record->offset; at < record->offset + record->size; at += PTO_CAPTURE_PAGE) {
        if (whole || is_there(memory->host, at, PTO_CAPTURE_PAGE))
            capture_file_put_page(memory->number, at, (const char *)memory->host->data + at,
                                  &memory->digests[at / PTO_CAPTURE_PAGE]);
    }
}

void capture_memory(struct pto_device *device)
{
    for (struct captured_memory *memory = LIST_FIRST(&device->capture.memories); memory;
         memory = LIST_NEXT(memory, link)) {
        const struct capture_memory record = {memory->host->size};

        if (!memory->number)
            memory->number = capture_file_put_object(CAPTURE_MEMORY, device->capture.number,
                                                     &record, sizeof(record));
        for (struct captured_mapping *mapping = LIST_FIRST(&memory->mappings); mapping;
             mapping = LIST_NEXT(mapping, link))
            record_mapping(memory, mapping);
    }
}
