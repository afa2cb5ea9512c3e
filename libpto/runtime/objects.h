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

#include <pto/debug.h>
#include <pto/pto.h>

#include "libpto/backend.h"
#include "libpto/runtime/space.h"

/* How many removed mappings a device remembers, to explain a fault with. */
#define REMOVED_MAPPINGS 1024

/* A mapping, as the description of an address names it. */
struct landmark {
    struct range range;
    uint64_t first;   /* the address of the buffer's first byte in the range */
    uint64_t bytes;   /* from there that were asked for, without the rest of the last page */
    const char *fate; /* the end of the description, such as ", since freed" */
    char name[PTO_BUFFER_NAME_MAX];
};

struct pto_device {
    atomic_uint references;
    unsigned forks; /* the count of forks in the process that opened it */
    struct backend *backend;
    struct pto_device_info info;

    /* Guards contexts, jobs, traces and `code`. It is not held during a wait for the backend. */
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a context's `sending` or `handle_users`, or a held job's stage */
    LIST_HEAD(, pto_context) contexts;
    TAILQ_HEAD(, code) code; /* the most recently used first */
    unsigned held_count;
    struct {
        bool running;
        pthread_t thread;
        int epoll, wake;
    } relay;
    struct {
        uint64_t count; /* of all that have been collected */
        int pipe[2];    /* behind pto_device_get_fd(), which makes it; or -1 */
    } unread;
    pto_print_handler print_handler;
    void *print_data;
    struct {
        bool wanted;   /* it was opened while the process had a capture */
        bool starting; /* a thread is recording a job, and then starts it */
        uint32_t number;
        LIST_HEAD(, captured_memory) memories; /* under `memory_lock` */
    } capture;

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
    size_t lead; /* bytes of `memory` before the buffer's first; 0 unless it is wrapped */
    size_t size;
    uint64_t address;
    unsigned flags;
    LIST_HEAD(, mapping) mappings;
    struct captured_memory *captured; /* or NULL */
    char name[PTO_BUFFER_NAME_MAX];
};

/* A program in device memory. */
struct code {
    TAILQ_ENTRY(code) link;
    struct pto_program *program;
    struct pto_buffer *buffer;
    uint64_t address;
    unsigned users;
    uint32_t captured; /* its number in the capture, or 0 */
};

struct pto_trace {
    atomic_uint references;
    struct pto_buffer *buffer;
    size_t capacity;
    atomic_size_t count;
    struct pto_job *job; /* the unfinished one that writes to it */
};

/* What a launch needs until it ends. A trap gives it to the context, and a resume takes it. */
struct holdings {
    struct code *code; /* NULL where the caller mapped the code */
    uint64_t code_address;
    struct pto_trace *trace;
};

enum job_stage {
    JOB_HELD,    /* by libpto, which has not given it to the backend yet */
    JOB_SENT,    /* to the backend */
    JOB_DROPPED, /* while it was held: it ends, without running, after the jobs ahead of it */
    JOB_RETIRED  /* it has ended, and has left its context's queue */
};

struct pto_job {
    atomic_uint references;
    struct pto_context *context;
    TAILQ_ENTRY(pto_job) link;
    uint64_t serial; /* among its context's jobs, from 1 */
    enum job_stage stage;
    struct backend_job id; /* once it is sent */
    struct holdings holdings;
    uint64_t code_address;            /* outlasts the holdings */
    struct drm_pto_job_status status; /* all zero until it is known to have ended */
    int error;                        /* of the backend, if that could not take or report it */
    int event;                        /* an eventfd to signal when it is retired, or -1 */
    bool pause_wanted;                /* while it was held */
    struct writes *writes;            /* for its next continue, or NULL */
    struct {
        uint64_t number;     /* until the job is seen to pause or end; otherwise 0 */
        int64_t alone_until; /* no other job starts before this, unless it has */
    } capture;
};

struct pto_context {
    atomic_uint references;
    struct pto_device *device;
    LIST_ENTRY(pto_context) link;
    uint32_t handle;       /* 0 once freed */
    unsigned handle_users; /* threads that use the handle without the lock */
    uint32_t captured;     /* its number in the capture, or 0 */
    bool long_running, private_traps;
    uint64_t unread; /* its trap's place in the device's order, or 0 once that has been read */
    int route, backend_route; /* for the next job, and as the backend has it */

    /* Jobs that have not been retired, oldest first. Each has a reference. */
    TAILQ_HEAD(job_queue, pto_job) jobs;
    size_t job_count;
    uint64_t submitted;
    STAILQ_HEAD(, held) held; /* the requests of those that are held */
    bool sending;             /* a thread is giving the backend a job, without the lock */
    uint64_t watched;         /* the serial of the last job whose end the relay must see */
    int oldest_fd;            /* the relay's descriptor for the oldest job, or -1 */
    struct holdings stopped;  /* of the job that trapped or timed out */

    size_t stack_size;
    struct pto_buffer *stacks;
    uint64_t stack_top[PTO_PES];

    pto_trap_handler handler;
    void *handler_data;
    uint64_t offered_trap; /* the sequence of the last that context_offer_trap() has seen */
};

struct pto_device *device_ref(struct pto_device *device);
/* Sets the sentence "cannot WHAT: why" for an error of the backend, and returns the error. */
int device_fail(const struct pto_device *device, int error, const char *what);
/*
 * Whether a parent process opened the device. Its threads are then missing, its locks may be held
 * for ever and its descriptors are closed or shared, so every public call asks before it touches
 * any.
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

/* Ends the relay's thread, once the device has no context. */
void relay_stop(struct pto_device *device);
void unread_close(const struct pto_device *device);

void context_unref(struct pto_context *context);
/* Fails with -EINVAL unless the context is long-running. */
int context_check_pausable(const struct pto_context *context);
/* After a wait for a job that trapped: opens the prompt of PTO_DEBUG, and fails with -ENOEXEC. */
int context_offer_trap(struct pto_context *context);
/* Writes where a job that timed out was stopped, as the end of a sentence, if that is known. */
void context_describe_stop(struct pto_context *context, char *text, size_t size);

/* As pto_context_submit(). `may_pause` is false if nobody would be able to continue the job. */
int launch_submit(struct pto_context *context, const struct pto_launch *launch, bool may_pause,
                  struct pto_job **job);

/* The code range, the PEs and their GPRs of a launch that was stored; no flags, no feature map. */
struct pto_launch launch_from_backend(const struct drm_pto_launch *in);

struct pto_trap_record trap_read_record(unsigned pe, const struct drm_pto_pe_trap *trap);

#define CODE_PLACE_MAX 200
/* Writes a PC as a source line, or else an offset, or else an address. `code` may be NULL. */
void code_describe_place(const struct code *code, uint64_t pc, char text[CODE_PLACE_MAX]);

/* The rest are called with the device's lock held. */

int code_get(struct pto_device *device, struct pto_program *program, struct code **code);
void code_put(struct code *code);
/* Unloads the code that no job uses, but for the most recent `keep`. */
void code_trim(struct pto_device *device, unsigned keep);

/* Gives `stack_top` its values, on first use. */
int context_make_stacks(struct pto_context *context);

/* Drops the lock and takes it again. In between, the context keeps its handle. */
void context_unlock(struct pto_context *context);
void context_relock(struct pto_context *context);

/* The backend's `read_state`; with `last`, after a timeout too. The lock is dropped. */
int context_read_image(struct pto_context *context, bool last, void **image, size_t *size);

/* Whether no unfinished job writes to the trace. */
bool trace_is_idle(struct pto_trace *trace);

void holdings_release(struct holdings *holdings);

#endif
