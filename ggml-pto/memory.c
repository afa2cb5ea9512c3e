/* SPDX-License-Identifier: MIT */
/* Every device computes in the host's memory. docs/driver.md has the limits on a card's user. */
#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define USER_LIMIT "/sys/module/pto/parameters/user_memory_mb"

atomic_size_t memory_in_buffers;

/* The number after `key`, on the first line that starts with it; or 0. */
static size_t read_number(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    size_t number = 0;
    char line[128];

    if (!file)
        return 0;
    while (!number && fgets(line, sizeof(line), file))
        if (!strncmp(line, key, strlen(key)))
            number = strtoull(line + strlen(key), NULL, 10);
    fclose(file);
    return number;
}

static size_t less(size_t amount, size_t taken)
{
    return amount - MIN(amount, taken);
}

void memory_read(const struct device *device, size_t *available, size_t *total)
{
    size_t ram = read_number("/proc/meminfo", "MemTotal:") << 10;

    *total = ram;
    *available = read_number("/proc/meminfo", "MemAvailable:") << 10;
    if (pto_device_get_info(device->pto)->embedded)
        return;
    *total = MIN(ram, read_number(USER_LIMIT, "") << 20 ?: ram / 2);
    *available = MIN(less(*available, ram / 16), less(*total, memory_in_buffers));
}
