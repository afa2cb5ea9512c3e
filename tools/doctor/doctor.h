/* SPDX-License-Identifier: MIT */
/* The ladder of docs/bring-up.md. A rung prints its verdict, and returns whether to go on. */
#ifndef TOOLS_DOCTOR_DOCTOR_H
#define TOOLS_DOCTOR_DOCTOR_H

#include <libudev.h>

#include <pto/device.h>

enum verdict {
    PASSED,
    UNCHECKED,
    FAILED
};

/* Prints one rung's line. Returns false if it failed. */
__attribute__((format(printf, 3, 4))) bool verdict(enum verdict verdict, const char *rung,
                                                   const char *format, ...);

/* Whether a PCI function is a card, with a driver or without. */
bool function_is_card(struct udev_device *function);

/* The function's accel node, which the caller unrefs, or NULL. */
struct udev_device *function_find_node(struct udev_device *function);

/* The rungs from the PCI function to DMA. If `*device` is set, the caller closes it. */
bool climb_function(struct udev_device *function, struct pto_device **device);

/* The rungs that run jobs: the MMU, each core, a trap and a far block. */
bool climb_jobs(struct pto_device *device);

/* The rung for what interface 1.1 adds to a card. */
bool climb_pause(struct pto_device *device);

/* The last rung, since a reset would wipe out a fault that one of the others might find. */
bool climb_reset(struct udev_device *function, const struct pto_device *device);

#endif
