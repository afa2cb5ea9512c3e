/* SPDX-License-Identifier: MIT */
/*
 * The descriptors of open nodes. The child of a fork() closes its copies at once, or else the jobs
 * and the memory of a parent that was killed would last for as long as the child.
 */
#include <pthread.h>

#include "libpto/descriptor.h"
#include "libpto/driver/driver.h"

/* Held during a fork(), so that the child's list matches its descriptors. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, driver) open_nodes;

static void lock_nodes(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_nodes(void)
{
    pthread_mutex_unlock(&lock);
}

static void close_in_child(void)
{
    for (struct driver *driver = LIST_FIRST(&open_nodes); driver; driver = LIST_NEXT(driver, link))
        close(driver->fd);
    LIST_INIT(&open_nodes);
    unlock_nodes();
}

static void watch_for_forks(void)
{
    pthread_atfork(lock_nodes, unlock_nodes, close_in_child);
}

int driver_open_node(struct driver *driver, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error;

    pthread_once(&once, watch_for_forks);
    lock_nodes();
    error = descriptor_take(open(path, O_RDWR | O_CLOEXEC), &driver->fd);
    if (!error)
        LIST_INSERT_HEAD(&open_nodes, driver, link);
    unlock_nodes();
    return error;
}

void driver_close_node(struct driver *driver)
{
    lock_nodes();
    LIST_REMOVE(driver, link);
    close(driver->fd);
    unlock_nodes();
}
