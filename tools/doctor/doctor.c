/* SPDX-License-Identifier: MIT */
/* pto doctor: chooses the cards, and takes each up the ladder. */
#include "tools/doctor/doctor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/commands.h"

static char first_failure[32];
static unsigned unchecked;

bool verdict(enum verdict verdict, const char *rung, const char *format, ...)
{
    static const char *const words[] = {"ok", "not checked", "FAILED"};
    va_list arguments;

    printf("%-13s %-12s ", rung, words[verdict]);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    /* The next rung may hang the machine. */
    fflush(stdout);

    unchecked += verdict == UNCHECKED;
    if (verdict == FAILED && !*first_failure)
        snprintf(first_failure, sizeof(first_failure), "%s", rung);
    return verdict != FAILED;
}

static bool has_node(struct udev_device *function, dev_t number)
{
    struct udev_device *node = function_find_node(function);
    bool found = node && udev_device_get_devnum(node) == number;

    udev_device_unref(node);
    return found;
}

/* Climbs every card, or only the one with this node. Returns how many there were. */
static unsigned climb_cards(struct udev_enumerate *search, const dev_t *number)
{
    struct udev *udev = udev_enumerate_get_udev(search);
    struct udev_list_entry *entry = udev_enumerate_get_list_entry(search);
    unsigned count = 0;

    for (; entry; entry = udev_list_entry_get_next(entry)) {
        struct udev_device *function =
            udev_device_new_from_syspath(udev, udev_list_entry_get_name(entry));
        struct pto_device *device = NULL;

        if (function && function_is_card(function) && (!number || has_node(function, *number))) {
            if (count++)
                putchar('\n');
            if (climb_function(function, &device) && climb_jobs(device) && climb_pause(device))
                climb_reset(function, device);
            pto_device_close(device);
        }
        udev_device_unref(function);
    }
    return count;
}

/* `path` may be NULL. A node that is missing is a symptom, whose cause may be in any card. */
static int examine_cards(struct udev_enumerate *search, const char *path)
{
    struct stat status;
    bool exists = path && !stat(path, &status);

    if (climb_cards(search, exists ? &status.st_rdev : NULL))
        return path && !exists && !*first_failure ? fail("there is no %s", path) : 0;
    if (exists)
        return fail("%s is not the node of a card", path);
    verdict(FAILED, "PCI function",
            "the bus has no card: check its power, seating and link, or QEMU's -device pto. "
            "'pto doctor --device emu' checks the embedded core");
    return 0;
}

static int examine_bus(const char *path)
{
    struct udev *udev = udev_new();
    struct udev_enumerate *search = udev ? udev_enumerate_new(udev) : NULL;
    int status;

    if (!search || udev_enumerate_add_match_subsystem(search, "pci") < 0 ||
        udev_enumerate_scan_devices(search) < 0)
        status = fail("cannot list the PCI functions");
    else
        status = examine_cards(search, path);
    udev_enumerate_unref(search);
    udev_unref(udev);
    return status;
}

static int examine_embedded(const char *name)
{
    struct pto_device *device;

    if (pto_device_open(name, &device))
        return fail_pto();
    puts("The embedded core has no PCI function, driver, node, registers, interrupt or DMA.");
    climb_jobs(device);
    pto_device_close(device);
    return 0;
}

int command_doctor(int argc, char **argv)
{
    const struct argp parser = {
        .children = (const struct argp_child[]){{&device_option}, {0}},
        .doc = "Check a card rung by rung, and name the first that fails and its likely cause.\v"
               "Unless --device or $PTO_DEVICE names one, every card is checked, and never the "
               "embedded core. Only root can check the registers, the interrupt and DMA.",
    };
    const char *name = NULL;
    int status;

    if (argp_parse(&parser, argc, argv, 0, NULL, &name))
        return EXIT_FAILURE;
    if (!name || !*name)
        name = getenv("PTO_DEVICE");
    if (name && (!strcmp(name, "emu") || !strncmp(name, "emu,", strlen("emu,"))))
        status = examine_embedded(name);
    else
        status = examine_bus(name && *name ? name : NULL);
    if (status)
        return status;
    if (*first_failure)
        return fail("the first rung that fails is: %s", first_failure);
    if (unchecked)
        printf("No rung failed; %u could not be checked.\n", unchecked);
    else
        puts("Every rung passed.");
    return EXIT_SUCCESS;
}
