/* SPDX-License-Identifier: MIT */
/* The backend for a card, behind the kernel's driver. */
#ifndef LIBPTO_DRIVER_DRIVER_H
#define LIBPTO_DRIVER_DRIVER_H

#include <sys/queue.h>
#include <sys/types.h>

#include "libpto/backend.h"

#define DRIVER_NAME  "pto"
#define DRIVER_MAJOR 1

struct driver {
    struct backend backend;
    LIST_ENTRY(driver) link; /* among the open nodes */
    int fd;
    /*
     * How many buffers use each GEM handle. A dma-buf that this file already has is imported as
     * the same handle, which the kernel does not count.
     */
    unsigned *handle_users;
    size_t handle_room;
};

extern const struct backend_ops driver_ops;

/* Gives `driver->fd` its value. Returns 0 or a negative errno value. */
int driver_open_node(struct driver *driver, const char *path);
void driver_close_node(struct driver *driver);

/* The PCI address of a node's function, or "". */
void driver_find_bus_id(dev_t number, char *text, size_t size);

#endif
