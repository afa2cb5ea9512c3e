/* SPDX-License-Identifier: MIT */
/*
 * The runtime's objects. Each holds a reference to the one that it was made from, so that a caller
 * may free them in any order. A device's `lock` comes before its `memory_lock`.
 */
#ifndef LIBPTO_RUNTIME_OBJECTS_H
#define LIBPTO_RUNTIME_OBJECTS_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include <pto/pto.h>

#include "libpto/backend.h"
#include "libpto/runtime/space.h"

/* How many removed mappings a device remembers, to explain a fault with. */
#define REMOVED_MAPPINGS 1024

/* A mapping, as the description of an address names it. */
struct landmark {
    struct range range;
    uint64_t bytes;   /* of the range that were asked for, without the rest of the last page */
    const char *fate; /* the end of the description, such as ", since freed" */
    char name[PTO_BUFFER_NAME_MAX];
};

struct pto_device {
    atomic_uint references;
    unsigned forks; /* between the first process and the one that opened it */
    struct backend *backend;
    struct pto_device_info info;

    /* Guards contexts, jobs, traces and `code`. It is not held while a job is waited for. */
    pthread_mutex_t lock;
    pthread_cond_t wait_ended;
    LIST_HEAD(, pto_context) contexts;
    TAILQ_HEAD(, code) code; /* the most recently used first */

    /* Guards what follows, buffers' names and mappings, and the backend's memory. */
    pthread_mutex_t memory_lock;
    struct space space;
    uint64_t removals;
    struct landmark removed[REMOVED_MAPPINGS]; /* a ring, which `removals` indexes */
    char name[];
};

struct pto_buffer {
    struct pto_device *device;
    struct backend_memory memory;
    size_t size;
    uint64_t address;
    unsigned flags;
    LIST_HEAD(, mapping) mappings;
    char name[PTO_BUFFER_NAME_MAX];
};

/* A program in device memory. */
struct code {
    TAILQ_ENTRY(code) link;
    struct pto_program *program;
    struct pto_buffer *buffer;
    uint64_t address;
    unsigned users;
};

struct pto_trace {
    atomic_uint references;
    struct pto_buffer *buffer;
    size_t capacity;
    atomic_size_t count;
    struct pto_job *job; /* the unfinished one that writes to it */
};

/* What a launch needs until it ends. A trap passes it to the context, and a resume takes it back.
 */
struct holdings {
    struct code *code; /* NULL where the caller mapped the code */
    uint64_t code_address;
    struct pto_trace *trace;
};

struct pto_job {
    atomic_uint references;
    struct pto_context *context;
    STAILQ_ENTRY(pto_job) link;
    struct backend_job id;
    struct holdings holdings;
    uint64_t code_address;            /* outlasts the holdings */
    struct drm_pto_job_status status; /* all zero until it is collected */
    int error;                        /* of the backend, if the status could not be read */
};

struct pto_context {
    atomic_uint references;
    struct pto_device *device;
    LIST_ENTRY(pto_context) link;
    uint32_t handle;  /* 0 once freed */
    unsigned waiters; /* threads that use the handle without the lock */

    /* Jobs whose status has not been collected, oldest first. Each has a reference. */
    STAILQ_HEAD(, pto_job) jobs;
    size_t job_count;
    struct holdings parked;

    size_t stack_size;
    struct pto_buffer *stacks;
    uint64_t stack_top[PTO_PES];

    pto_trap_handler handler;
    void *handler_data;
};

struct pto_device *device_ref(struct pto_device *device);
/* Sets the sentence "cannot WHAT: why" for an error of the backend, and returns the error. */
int device_fail(const struct pto_device *device, int error, const char *what);
/*
 * Whether a parent process opened the device. Its threads are then missing, its locks may be held
 * for ever and its descriptors are the parent's, so every public call asks before it touches any.
 */
bool device_is_inherited(const struct pto_device *device);
/* Fails with -ECHILD if the device is inherited. */
int device_check_owner(const struct pto_device *device);
/* As pto_device_describe_address(), but false, with no sentence, if no buffer is near. */
bool device_describe_address(struct pto_device *device, uint64_t address, char *text, size_t size);

/* An unmapped buffer of the runtime's own, which holds no reference to the device. */
int buffer_create(struct pto_device *device, size_t size, const char *name,
                  struct pto_buffer **buffer);
void buffer_destroy(struct pto_buffer *buffer);
/* Called with the device's memory lock held. */
void buffer_unmap_all(struct pto_buffer *buffer);

void context_unref(struct pto_context *context);

/* The rest are called with the device's lock held. */

int code_get(struct pto_device *device, struct pto_program *program, struct code **code);
void code_put(struct code *code);
/* Unloads the code that no job uses, but for the most recent `keep`. */
void code_trim(struct pto_device *device, unsigned keep);

/* Gives `stack_top` its values, on first use. */
int context_make_stacks(struct pto_context *context);

/* On success the job takes over `holdings`. `result` may be NULL. */
int job_submit(struct pto_context *context, struct backend_work *work, struct holdings *holdings,
               struct pto_job **result);
/* Collects the context's jobs up to this number. They have ended, or have been cancelled. */
void job_collect_through(struct pto_context *context, uint64_t number);
/* Collects a job if it has ended, and says whether it has. The job may then be gone. */
bool job_poll(struct pto_job *job);
void holdings_release(struct holdings *holdings);

#endif
