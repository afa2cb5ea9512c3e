/* SPDX-License-Identifier: MIT */
/* A buffer is anonymous memory, a file's if it is shared, or the application's own. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libpto/embedded/embedded.h"

_Static_assert(DRM_PTO_MAP_READ == 1 << CORE_READ && DRM_PTO_MAP_WRITE == 1 << CORE_WRITE &&
                   DRM_PTO_MAP_EXEC == 1 << CORE_EXECUTE,
               "rights");

static int new_shareable(struct backend_memory *memory)
{
    memory->fd = memfd_create("pto-buffer", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* If its other user could shrink it, a job would take SIGBUS. */
    if (memory->fd < 0 || ftruncate(memory->fd, (off_t)memory->size) ||
        fcntl(memory->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW))
        return -errno;
    return backend_map_file(memory, memory->fd, 0);
}

int embedded_memory_new(struct backend *backend, bool shareable, struct backend_memory *memory)
{
    if (shareable)
        return new_shareable(memory);
    memory->data =
        mmap(NULL, memory->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory->data == MAP_FAILED)
        return -errno;
    /* A tile's rows often lie a page or more apart, which is hard on the host's TLB. */
    madvise(memory->data, memory->size, MADV_HUGEPAGE);
    return 0;
}

int embedded_memory_import(struct backend *backend, struct backend_memory *memory)
{
    return backend_map_file(memory, memory->fd, 0);
}

/* The runtime has checked the memory, and borrowed.c checks it again as jobs use it. */
int embedded_memory_wrap(struct backend *backend, struct backend_memory *memory)
{
    return 0;
}

void embedded_memory_free(struct backend *backend, const struct backend_memory *memory)
{
    backend_unmap_host(memory);
}

int embedded_map(struct backend *backend, const struct backend_memory *memory,
                 const struct drm_pto_vm_map *map)
{
    enum pages_origin origin = memory->wrapped   ? PAGES_WRAPPED
                               : memory->fd >= 0 ? PAGES_FILE
                                                 : PAGES_PRIVATE;

    return pages_map(&client_of(backend)->pages, map->address, (char *)memory->data + map->offset,
                     map->size, map->flags, origin);
}

/* Waits for each core_run() under way, which may hold pointers to the pages and their tables. */
void embedded_unmap(struct backend *backend, uint64_t address, uint64_t size)
{
    struct client *client = client_of(backend);
    struct pages *emptied = pages_unmap(&client->pages, address, size);

    pthread_mutex_lock(&client->lock);
    for (unsigned i = 0; i < client->core_count; i++) {
        struct embedded_core *core = &client->cores[i];
        uint64_t runs = core->runs;

        if (core->in_run)
            core_interrupt(core->model);
        while (core->in_run && core->runs == runs)
            pthread_cond_wait(&client->run_ended, &client->lock);
    }
    pthread_mutex_unlock(&client->lock);
    pages_free(emptied);
}
