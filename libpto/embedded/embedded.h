/* SPDX-License-Identifier: MIT */
/*
 * The backend that runs the core in this process. As in the driver, a client has contexts, a
 * context has jobs, and cores run them. An open device is one client, with cores of its own.
 */
#ifndef LIBPTO_EMBEDDED_EMBEDDED_H
#define LIBPTO_EMBEDDED_EMBEDDED_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/queue.h>

#include "core/core.h"
#include "libpto/backend.h"
#include "libpto/embedded/borrowed.h"

/* The driver's limits, so that a program that fits one backend fits the other. */
#define EMBEDDED_CONTEXTS 1024
#define EMBEDDED_JOBS     1024

/* A job that has not ended. */
struct embedded_job {
    STAILQ_ENTRY(embedded_job) link;
    uint64_t number;
    bool is_resume;
    bool begun; /* the context's slot holds it */
    bool cancelled, pause_wanted, paused;
    uint32_t route;
    int fd; /* an eventfd for its end, or -1 */
    int64_t run_ns;
    union {
        struct core_launch launch;
        struct core_resume resume;
    };
    size_t after_count; /* falls as those jobs end */
    struct backend_job after[];
};

struct embedded_context {
    LIST_ENTRY(embedded_context) link; /* in the client's `busy`, while it has a job */
    uint32_t handle;
    int priority;
    bool pinned, long_running;
    uint32_t route;

    struct core_slot *slot;     /* only that core touches it while `core` is set */
    struct embedded_core *core; /* that has its first job, or NULL */
    bool must_move;             /* to another core than `info.core` */
    uint64_t turn;              /* its place in the round: the lowest is next */
    int64_t slice_used_ns;
    struct drm_pto_sched_info info; /* but for `state`, which schedule_state() gives */

    STAILQ_HEAD(, embedded_job) jobs;
    uint64_t submitted, ended;

    enum drm_pto_loss loss;
    bool parked;
    uint64_t unread; /* when it trapped, or 0 once the trap has been read */
    struct backend_trap trap;

    struct drm_pto_job_status statuses[EMBEDDED_JOBS]; /* by job number */
};

/* A core, and the thread that drives it. */
struct embedded_core {
    struct client *client;
    struct core *model;
    unsigned index;
    pthread_t thread;
    sem_t event;
    struct embedded_context *context; /* whose first job it runs, or NULL while it is free */
    bool contested;                   /* by jobs of more than one priority */
    int64_t contested_ns;
    bool in_run;                        /* inside core_run(), so it may hold pointers to pages */
    uint64_t runs;                      /* that have returned */
    int64_t processor_time, sampled_at; /* of the process, shortly before the latest run */
    struct drm_pto_core_info counters;
    struct borrowed borrowed;
};

struct client {
    struct backend backend;
    struct core_machine *machine;
    struct pages pages;
    int64_t slice_ns;

    /* Guards all that follows. Nobody waits for a core while holding it. */
    pthread_mutex_t lock;
    pthread_cond_t job_stopped; /* ended or paused */
    pthread_cond_t run_ended;
    struct embedded_context *contexts[EMBEDDED_CONTEXTS];
    LIST_HEAD(, embedded_context) busy;
    uint32_t generation; /* keeps a new context's handle apart from an old one's */
    uint32_t slots_made; /* numbers the slots, none of which is used twice */
    uint64_t clock;      /* orders turns and traps */
    unsigned job_count;
    bool closing;
    unsigned core_count;
    struct embedded_core cores[CORE_CORES_MAX];
};

static inline struct client *client_of(struct backend *backend)
{
    return (struct client *)backend;
}

/* memory.c */
int embedded_memory_new(struct backend *backend, bool shareable, struct backend_memory *memory);
int embedded_memory_import(struct backend *backend, struct backend_memory *memory);
int embedded_memory_wrap(struct backend *backend, struct backend_memory *memory);
void embedded_memory_free(struct backend *backend, const struct backend_memory *memory);
int embedded_map(struct backend *backend, const struct backend_memory *memory,
                 const struct drm_pto_vm_map *map);
void embedded_unmap(struct backend *backend, uint64_t address, uint64_t size);

/* context.c */
int embedded_context_new(struct backend *backend, struct drm_pto_ctx_create *create);
void embedded_context_free(struct backend *backend, uint32_t handle);
int embedded_set_route(struct backend *backend, const struct drm_pto_ctx_set_route *route);
int embedded_cancel(struct backend *backend, uint32_t handle);
int embedded_query_context(struct backend *backend, uint32_t handle,
                           struct drm_pto_sched_info *info);
int embedded_read_state(struct backend *backend, uint32_t handle, uint32_t flags, void **image,
                        size_t *size);
int embedded_get_trap(struct backend *backend, uint32_t handle, struct backend_trap *trap);
int embedded_discard_trap(struct backend *backend, uint32_t handle, uint64_t sequence);

/* job.c */
int embedded_submit(struct backend *backend, const struct backend_work *work,
                    struct backend_job *id);
int embedded_wait(struct backend *backend, struct backend_job id, uint32_t flags, int64_t deadline,
                  struct drm_pto_job_status *status);
int embedded_export_job(struct backend *backend, struct backend_job id, int *fd);
int embedded_pause(struct backend *backend, struct backend_job id);
int embedded_continue_job(struct backend *backend, struct backend_job id,
                          const struct backend_work *work);

/* core.c */
extern const struct core_host embedded_host;
int embedded_cores_start(struct client *client);
void embedded_cores_stop(struct client *client);

/* The rest are called with the lock held. */

/* NULL if the context has been freed. */
struct embedded_context *embedded_find(struct client *client, uint32_t handle);
/* Parks the context on the trap that its first job has taken. */
void embedded_park(struct client *client, struct embedded_context *context);
void embedded_unpark(struct client *client, struct embedded_context *context);
/* Saves the context, and restores it into a new slot. */
int embedded_change_slot(struct client *client, struct embedded_context *context);

/* schedule.c, which alone moves a context from one state to another. */
enum drm_pto_sched_state schedule_state(const struct embedded_context *context);
void schedule_add(struct client *client, struct embedded_context *context,
                  struct embedded_job *job);
void schedule_cancel(struct client *client, struct embedded_context *context);
void schedule_continue(struct client *client, struct embedded_context *context, bool move);
/* The core has run its job for `ns`, and `outcome` is DRM_PTO_JOB_PENDING if that can go on. */
void schedule_report(struct embedded_core *core, enum drm_pto_job_outcome outcome, int64_t ns);

#endif
