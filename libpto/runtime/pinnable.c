/* SPDX-License-Identifier: MIT */
/*
 * The kernel answers a pin that it refuses with a bare EFAULT. Its rules are followed here to name
 * the reason, and to make the embedded core refuse what a card would.
 */
#include "libpto/runtime/pinnable.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "libpto/error.h"

/* A line of /proc/self/maps. */
struct area {
    uintptr_t start, end;
    char rights[5];
    unsigned major, minor;
};

static int refuse(uintptr_t address, const char *reason)
{
    return pto_fail(-EFAULT, "cannot wrap the memory at %#" PRIxPTR ": %s", address, reason);
}

/* Memory of shmem and hugetlbfs that has no name is on a file system that is not listed. */
static bool is_written_back(const struct area *area)
{
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    unsigned major, minor;
    char *type = NULL, line[4096];

    if (!mounts)
        return false;
    while (!type && fgets(line, sizeof(line), mounts)) {
        /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote the numbers */
        if (sscanf(line, "%*u %*u %u:%u", &major, &minor) == 2 && major == area->major &&
            minor == area->minor)
            type = strstr(line, " - ");
    }
    fclose(mounts);
    return type && !strstr(type, " - tmpfs ") && !strstr(type, " - hugetlbfs ") &&
           !strstr(type, " - ramfs ") && !strstr(type, " - devtmpfs ");
}

static const char *objection(const struct area *area, bool read_only)
{
    if (area->rights[0] != 'r' && area->rights[1] != 'w')
        return "it is not readable";
    if (read_only)
        return NULL;
    if (area->rights[1] != 'w')
        return "it is not writable; wrap it with PTO_BUFFER_READ_ONLY";
    if (area->rights[3] == 's' && is_written_back(area))
        return "it is a shared mapping of a file, which a device may not write; wrap it with "
               "PTO_BUFFER_READ_ONLY, or map it with MAP_PRIVATE";
    return NULL;
}

static bool read_area(FILE *maps, struct area *area)
{
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote the numbers */
    return fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s %*x %x:%x%*[^\n]", &area->start, &area->end,
                  area->rights, &area->major, &area->minor) == 5;
}

static int check_areas(const struct backend_memory *memory)
{
    uintptr_t next = (uintptr_t)memory->data, end = next + memory->size;
    FILE *maps = fopen("/proc/self/maps", "re");
    const char *reason = NULL;
    struct area area;

    if (!maps)
        return 0;
    while (next < end && !reason) {
        if (!read_area(maps, &area) || area.start > next)
            reason = "it is not mapped";
        else if (area.end > next && !(reason = objection(&area, memory->read_only)))
            next = area.end;
    }
    fclose(maps);
    return reason ? refuse(next, reason) : 0;
}

int pinnable_check(const struct backend_memory *memory)
{
    int error = check_areas(memory);

    if (error || !backend_touch(memory->data, memory->size, !memory->read_only))
        return error;
    if (errno == EINVAL)
        return refuse((uintptr_t)memory->data,
                      "it is a device's memory, which has no pages to pin");
    if (errno == EFAULT)
        return refuse((uintptr_t)memory->data, "it goes past the end of the file that it maps");
    return pto_fail_errno("cannot bring in the memory to wrap");
}

int pinnable_explain(const struct pto_device *device, const struct backend_memory *memory,
                     int error)
{
    struct rlimit limit = {0};

    switch (error) {
    case -EFAULT:
        return pinnable_check(memory)
                   ?: refuse((uintptr_t)memory->data, "the kernel does not pin its kind for long");
    case -EPERM:
        getrlimit(RLIMIT_MEMLOCK, &limit);
        return pto_fail(-ENOMEM,
                        "cannot pin %zu more bytes: the process may pin %ju in all "
                        "(RLIMIT_MEMLOCK); raise that with ulimit -l",
                        memory->size, (uintmax_t)limit.rlim_cur);
    case -ENOMEM:
        return pto_fail(error,
                        "cannot pin %zu more bytes: memory is short, or the user would hold over "
                        "%ju (the driver's user_memory_mb)",
                        memory->size, (uintmax_t)device->backend->info.max_user_memory);
    default:
        return device_fail(device, error, "wrap memory");
    }
}
