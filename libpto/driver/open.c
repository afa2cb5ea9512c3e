/* SPDX-License-Identifier: MIT */
/* Opens a node, and makes sure that this library can drive what is behind it. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "isa/arch.h"
#include "libpto/driver/driver.h"
#include "libpto/error.h"

#define ACCEL_MAJOR 261

static int check_driver(struct driver *driver, const char *path)
{
    drmVersionPtr version = drmGetVersion(driver->fd);
    int error = 0;

    if (!version)
        return pto_fail(-ENODEV, "%s does not say which driver it belongs to", path);
    if (strcmp(version->name, DRIVER_NAME) != 0)
        error = pto_fail(-ENODEV, "%s belongs to the driver %s, not to " DRIVER_NAME, path,
                         version->name);
    else if (version->version_major != DRIVER_MAJOR)
        error = pto_fail(-ENODEV, "the driver of %s has version %d, and this libpto needs %d", path,
                         version->version_major, DRIVER_MAJOR);
    driver->backend.driver_version = version->version_major << 16 | version->version_minor;
    drmFreeVersion(version);
    return error;
}

static int check_card(struct driver *driver, const char *path)
{
    struct drm_pto_device_info *info = &driver->backend.info;
    struct drm_pto_query query = {
        .type = DRM_PTO_QUERY_DEVICE,
        .pointer = (uintptr_t)info,
        .size = sizeof(*info),
    };

    if (drmIoctl(driver->fd, DRM_IOCTL_PTO_QUERY, &query))
        return pto_fail_errno(path);
    if (info->isa_release != ISA_RELEASE)
        return pto_fail(-ENODEV, "%s runs PTO ISA %u.%u.%u, and this libpto is for %s", path,
                        info->isa_release >> 16, info->isa_release >> 8 & 0xff,
                        info->isa_release & 0xff, ISA_RELEASE_NAME);
    return 0;
}

static int open_node(struct driver *driver, const char *path)
{
    struct stat status;
    int error;

    /* Opening some other kind of device could have effects of its own. */
    if (stat(path, &status))
        return pto_fail(-errno, "cannot open %s: %m (a device is \"emu\" or a card's node)", path);
    if (!S_ISCHR(status.st_mode) || major(status.st_rdev) != ACCEL_MAJOR)
        return pto_fail(-ENODEV, "%s is not an accelerator's node, such as /dev/accel/accel0",
                        path);
    error = driver_open_node(driver, path);
    if (error) {
        errno = -error;
        return pto_fail(error, "cannot open %s: %m", path);
    }
    driver_find_bus_id(status.st_rdev, driver->backend.bus_id, sizeof(driver->backend.bus_id));
    return 0;
}

int driver_open(const char *path, struct backend **backend)
{
    struct driver *driver = calloc(1, sizeof(*driver));
    int error;

    if (!driver)
        return pto_fail_memory();
    error = open_node(driver, path);
    if (error)
        goto free_driver;
    error = check_driver(driver, path);
    if (!error)
        error = check_card(driver, path);
    if (error)
        goto close_node;
    driver->backend.ops = &driver_ops;
    driver->backend.trap_fd = driver->fd;
    *backend = &driver->backend;
    return 0;

close_node:
    driver_close_node(driver);
free_driver:
    free(driver);
    return error;
}
