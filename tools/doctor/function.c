/* SPDX-License-Identifier: MIT */
/* The lower rungs, from what the kernel says of a PCI function. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/doctor/doctor.h"

#define DRIVER "pto"
#define PCI_ID "1AF4:10F0"

/* The driver's own rungs, as it names them and as we do. */
static const struct {
    const char *word, *rung, *meaning;
} self_tests[] = {
    {"registers", "registers", "ID is right, and SCRATCH holds what is written"},
    {"interrupt", "interrupt", "each queue's MSI-X vector arrives"},
    {"dma", "DMA", "a command goes round the rings"},
    {"reset", "reset", "a function level reset clears the card"},
};

#define SELF_TESTS (sizeof(self_tests) / sizeof(*self_tests))
#define RESET_TEST (SELF_TESTS - 1)

static bool equal(const char *text, const char *expected)
{
    return text && !strcmp(text, expected);
}

bool function_is_card(struct udev_device *function)
{
    return equal(udev_device_get_property_value(function, "PCI_ID"), PCI_ID) ||
           equal(udev_device_get_driver(function), DRIVER);
}

struct udev_device *function_find_node(struct udev_device *function)
{
    struct udev *udev = udev_device_get_udev(function);
    struct udev_enumerate *search = udev_enumerate_new(udev);
    struct udev_list_entry *first = NULL;
    struct udev_device *node;

    if (search && udev_enumerate_add_match_parent(search, function) >= 0 &&
        udev_enumerate_add_match_subsystem(search, "accel") >= 0 &&
        udev_enumerate_scan_devices(search) >= 0)
        first = udev_enumerate_get_list_entry(search);
    node = first ? udev_device_new_from_syspath(udev, udev_list_entry_get_name(first)) : NULL;
    udev_enumerate_unref(search);
    return node;
}

/* Reads the start of a file as a string. Returns 0 or an errno value. */
static int read_text(const char *path, char *text, size_t size)
{
    FILE *file;
    int error;

    memset(text, 0, size);
    file = fopen(path, "re");
    if (!file)
        return errno;
    error = fread(text, 1, size - 1, file) ? 0 : EIO;
    fclose(file);
    return error;
}

static int read_attribute(struct udev_device *function, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s", udev_device_get_syspath(function), name);
    return read_text(path, text, size);
}

static int read_debugfs(struct udev_device *function, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "/sys/kernel/debug/accel/%s/%s", udev_device_get_sysname(function),
             name);
    return read_text(path, text, size);
}

static bool check_function(struct udev_device *function)
{
    const char *name = udev_device_get_sysname(function);
    char vendor[3], first_bar[sizeof("0x0000000000000000")];

    if (read_attribute(function, "config", vendor, sizeof(vendor)) || equal(vendor, "\xff\xff"))
        return verdict(FAILED, "PCI function",
                       "%s no longer answers: its link is down, or it has lost power", name);
    if (read_attribute(function, "resource", first_bar, sizeof(first_bar)) ||
        equal(first_bar, "0x0000000000000000"))
        return verdict(FAILED, "PCI function",
                       "BAR 0 of %s has no address: its bridge's window is too small; try "
                       "pci=realloc",
                       name);
    return verdict(PASSED, "PCI function", "%s", name);
}

/* Reports the line "WORD failed: CAUSE" of a self-test, if `text` has one. Returns false then. */
static bool pass_unless_failed(size_t test, const char *text, const char *context)
{
    char marker[32];
    int length = snprintf(marker, sizeof(marker), "%s failed: ", self_tests[test].word);
    const char *found = strstr(text, marker);

    return !found || verdict(FAILED, self_tests[test].rung, "%s%.*s", context,
                             (int)strcspn(found + length, "\n"), found + length);
}

static bool has_passed(size_t test, const char *text)
{
    char line[32];

    snprintf(line, sizeof(line), "%s ok\n", self_tests[test].word);
    return strstr(text, line);
}

/* Copies the kernel's record of the driver's last probe of a function, if that failed. */
static void find_failed_probe(int log, const char *name, char *text, size_t size)
{
    char record[8192];
    ssize_t length;

    *text = '\0';
    /* EPIPE means only that older records have been overwritten. */
    while ((length = read(log, record, sizeof(record) - 1)) > 0 || (length && errno == EPIPE)) {
        record[length > 0 ? length : 0] = '\0';
        if (!strstr(record, name))
            continue;
        if (strstr(record, "Initialized " DRIVER))
            *text = '\0';
        else if (strstr(record, ": error -"))
            snprintf(text, size, "%.*s", (int)size - 1, record);
    }
}

static bool explain_unbound(const char *name)
{
    int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char probe[512];

    if (log < 0)
        return verdict(FAILED, "driver",
                       "loaded, but not bound: its probe may have failed, and only root can read "
                       "why in the kernel's log");
    find_failed_probe(log, name, probe, sizeof(probe));
    close(log);
    for (size_t test = 0; test < SELF_TESTS; test++) {
        if (!pass_unless_failed(test, probe, "the driver's probe gave up: "))
            return false;
    }
    return verdict(FAILED, "driver",
                   "loaded, but not bound: write %s to /sys/bus/pci/drivers/" DRIVER "/bind, and "
                   "see dmesg",
                   name);
}

static bool check_driver(struct udev_device *function)
{
    const char *driver = udev_device_get_driver(function);

    if (equal(driver, DRIVER))
        return verdict(PASSED, "driver", DRIVER " is bound");
    if (driver)
        return verdict(FAILED, "driver", "%s has the card: unbind it, and bind " DRIVER, driver);
    if (access("/sys/bus/pci/drivers/" DRIVER, F_OK))
        return verdict(FAILED, "driver",
                       "not loaded: run 'modprobe " DRIVER "'; 'dkms status' says whether it is "
                       "built for this kernel");
    return explain_unbound(udev_device_get_sysname(function));
}

static bool check_access(const char *path)
{
    const struct group *group;
    struct stat status;
    bool root_only;

    if (stat(path, &status))
        return verdict(FAILED, "node",
                       "%s is missing: mount devtmpfs, or pass the node into this container", path);
    root_only = !status.st_uid && !(status.st_mode & S_IWOTH) &&
                (!status.st_gid || !(status.st_mode & S_IWGRP));
    if (!access(path, R_OK | W_OK))
        return verdict(PASSED, "node", "%s%s", path,
                       root_only && !geteuid() ? ", for root alone: others need 70-pto.rules" : "");
    if (root_only)
        return verdict(FAILED, "node",
                       "%s is for root alone: install 70-pto.rules, and run 'udevadm trigger'",
                       path);
    group = getgrgid(status.st_gid);
    return verdict(FAILED, "node", "you may not use %s: join its group, %s, and log in again", path,
                   group ? group->gr_name : "which has no name");
}

/* `error` is from reading `text`. */
static bool check_self_test(size_t test, const char *text, int error)
{
    const char *rung = self_tests[test].rung;

    if (error == EACCES)
        return verdict(UNCHECKED, rung, "needs root; it passed when the driver was bound");
    if (error)
        return verdict(UNCHECKED, rung, "cannot read the driver's selftest: %s", strerror(error));
    if (!pass_unless_failed(test, text, ""))
        return false;
    if (!has_passed(test, text))
        return verdict(UNCHECKED, rung, "the driver's selftest does not report it");
    return verdict(PASSED, rung, "%s", self_tests[test].meaning);
}

/* The node is opened last, since on a card that fails its self-test that would fail too. */
static bool climb_node(struct udev_device *function, const char *path, struct pto_device **device)
{
    char text[1024];
    int error;

    if (!path)
        return verdict(FAILED, "node", "the driver made none: see dmesg");
    if (!check_access(path))
        return false;
    error = read_debugfs(function, "selftest", text, sizeof(text));
    if (error)
        error = read_attribute(function, "selftest", text, sizeof(text));
    for (size_t test = 0; test < RESET_TEST; test++) {
        if (!check_self_test(test, text, error))
            return false;
    }
    return !pto_device_open(path, device) || verdict(FAILED, "node", "%s", pto_last_error());
}

bool climb_function(struct udev_device *function, struct pto_device **device)
{
    struct udev_device *node;
    bool passed;

    if (!check_function(function) || !check_driver(function))
        return false;
    node = function_find_node(function);
    passed = climb_node(function, node ? udev_device_get_devnode(node) : NULL, device);
    udev_device_unref(node);
    return passed;
}

bool climb_reset(struct udev_device *function, const struct pto_device *device)
{
    char text[256];

    if (!read_debugfs(function, "selftest_reset", text, sizeof(text)))
        return check_self_test(RESET_TEST, text, 0);
    /* Only debugfs repeats this test, but a card that is bound has passed it in the probe. */
    if (pto_device_get_info(device)->driver_version < DRIVER_1_1)
        return verdict(UNCHECKED, "reset", "this driver does not test it");
    return verdict(PASSED, "reset", "the driver's probe saw a function level reset clear the card");
}
