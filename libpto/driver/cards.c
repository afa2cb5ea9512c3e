/* SPDX-License-Identifier: MIT */
/* Finds the cards. libdrm does not list accel nodes, so libudev does. */
#include <libudev.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/device.h>

#include "libpto/driver/driver.h"
#include "libpto/error.h"

struct pto_card_list {
    char **paths;
    size_t count;
};

static int add_if_card(struct pto_card_list *list, struct udev_device *node)
{
    struct udev_device *function = udev_device_get_parent(node);
    const char *driver = function ? udev_device_get_driver(function) : NULL;
    const char *path = udev_device_get_devnode(node);
    char **paths;

    if (!driver || strcmp(driver, DRIVER_NAME) != 0 || !path)
        return 0;
    paths = reallocarray(list->paths, list->count + 1, sizeof(*paths));
    if (!paths)
        return -ENOMEM;
    list->paths = paths;
    paths[list->count] = strdup(path);
    if (!paths[list->count])
        return -ENOMEM;
    list->count++;
    return 0;
}

static int scan(struct udev *udev, struct udev_enumerate *search, struct pto_card_list *list)
{
    int error = udev_enumerate_add_match_subsystem(search, "accel");

    if (error >= 0)
        error = udev_enumerate_scan_devices(search);
    for (struct udev_list_entry *entry = udev_enumerate_get_list_entry(search); entry && error >= 0;
         entry = udev_list_entry_get_next(entry)) {
        struct udev_device *node =
            udev_device_new_from_syspath(udev, udev_list_entry_get_name(entry));

        if (node)
            error = add_if_card(list, node);
        udev_device_unref(node);
    }
    return error;
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

int pto_card_list_new(struct pto_card_list **list)
{
    struct pto_card_list *made = calloc(1, sizeof(*made));
    struct udev *udev = udev_new();
    struct udev_enumerate *search = udev ? udev_enumerate_new(udev) : NULL;
    int error = made && search ? scan(udev, search, made) : -ENOMEM;

    udev_enumerate_unref(search);
    udev_unref(udev);
    if (error < 0) {
        pto_card_list_free(made);
        errno = -error;
        return pto_fail_errno("cannot list the cards");
    }
    if (made->count)
        qsort(made->paths, made->count, sizeof(*made->paths), compare_paths);
    *list = made;
    return 0;
}

void pto_card_list_free(struct pto_card_list *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++)
        free(list->paths[i]);
    free(list->paths);
    free(list);
}

size_t pto_card_list_get_count(const struct pto_card_list *list)
{
    return list->count;
}

const char *pto_card_list_get_path(const struct pto_card_list *list, size_t index)
{
    return index < list->count ? list->paths[index] : NULL;
}

void driver_find_bus_id(dev_t number, char *text, size_t size)
{
    struct udev *udev = udev_new();
    struct udev_device *node = udev ? udev_device_new_from_devnum(udev, 'c', number) : NULL;
    struct udev_device *function = node ? udev_device_get_parent(node) : NULL;

    snprintf(text, size, "%s", function ? udev_device_get_sysname(function) : "");
    udev_device_unref(node);
    udev_unref(udev);
}
