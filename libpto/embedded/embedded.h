/* SPDX-License-Identifier: MIT */
/* The backend that runs the core in this process, with a thread for each core. */
#ifndef LIBPTO_EMBEDDED_EMBEDDED_H
#define LIBPTO_EMBEDDED_EMBEDDED_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/queue.h>

#include "core/core.h"
#include "libpto/backend.h"
#include "libpto/embedded/pages.h"

/* The driver's limits, so that a program that fits one backend fits the other. */
#define EMBEDDED_CONTEXTS 32
#define EMBEDDED_JOBS     1024

struct task {
    STAILQ_ENTRY(task) link;
    uint64_t number;
    bool is_resume, cancelled;
    uint32_t route;
    int fd; /* an eventfd for its end, or -1 */
    union {
        struct core_launch launch;
        struct core_resume resume;
    };
    size_t after_count;
    struct backend_job after[];
};

struct session {
    uint32_t handle;
    struct core_slot *slot; /* a worker's alone while `worker` is set */
    int priority;
    bool pinned, lost;
    unsigned core; /* that it is pinned to, or else that ran it last */
    uint32_t route;
    struct worker *worker;
    uint64_t turn; /* when it last began to wait for a core */

    STAILQ_HEAD(, task) tasks; /* the first may be running */
    uint64_t submitted, ended;

    bool parked;
    uint64_t unread; /* when it trapped, or 0 once the trap has been read */
    struct backend_trap trap;

    struct drm_pto_job_status statuses[EMBEDDED_JOBS]; /* by job number */
};

struct worker {
    struct embedded *embedded;
    struct core *core;
    unsigned index;
    pthread_t thread;
    sem_t event;
    bool asleep;     /* with no job, and not yet woken for one */
    bool in_slice;   /* so it may hold pointers to pages */
    uint64_t slices; /* that it has ended */
    struct drm_pto_core_info counters;
};

struct embedded {
    struct backend backend;
    struct core_machine *machine;
    struct pages pages;

    /* Guards all that follows. Nobody waits for a core while holding it. */
    pthread_mutex_t lock;
    pthread_cond_t job_ended, slice_ended;
    struct session *sessions[EMBEDDED_CONTEXTS];
    uint32_t generation; /* keeps a new session's handle apart from an old one's */
    uint64_t clock;      /* orders turns and traps */
    unsigned tasks;
    bool closing;
    unsigned worker_count;
    struct worker workers[CORE_CORES_MAX];
};

static inline struct embedded *embedded_of(struct backend *backend)
{
    return (struct embedded *)backend;
}

/* memory.c */
int embedded_memory_new(struct backend *backend, bool shareable, struct backend_memory *memory);
int embedded_memory_import(struct backend *backend, struct backend_memory *memory);
void embedded_memory_free(struct backend *backend, const struct backend_memory *memory);
int embedded_map(struct backend *backend, const struct backend_memory *memory,
                 const struct drm_pto_vm_map *map);
void embedded_unmap(struct backend *backend, uint64_t address, uint64_t size);

/* session.c */
int embedded_context_new(struct backend *backend, struct drm_pto_ctx_create *create);
void embedded_context_free(struct backend *backend, uint32_t context);
int embedded_set_route(struct backend *backend, const struct drm_pto_ctx_set_route *route);
int embedded_cancel(struct backend *backend, uint32_t context);
int embedded_read_state(struct backend *backend, uint32_t context, void **image, size_t *size);
int embedded_get_trap(struct backend *backend, uint32_t context, struct backend_trap *trap);
int embedded_discard_trap(struct backend *backend, uint32_t context, uint64_t sequence);

/* task.c */
int embedded_submit(struct backend *backend, const struct backend_work *work,
                    struct backend_job *job);
int embedded_wait(struct backend *backend, struct backend_job job, int64_t deadline,
                  struct drm_pto_job_status *status);
int embedded_export_job(struct backend *backend, struct backend_job job, int *result);

/* worker.c */
extern const struct core_host worker_host;
int workers_start(struct embedded *embedded);
void workers_stop(struct embedded *embedded);

/* The rest are called with the lock held. */

/* NULL if the context has been freed. */
struct session *session_find(struct embedded *embedded, uint32_t handle);
void session_cancel_tasks(struct session *session);
/* Parks the session on the trap that its first task has taken. */
void session_park(struct embedded *embedded, struct session *session,
                  const struct core_result *result);
void session_unpark(struct embedded *embedded, struct session *session);

/* schedule.c */
/* Ends the session's first task. */
void schedule_end(struct embedded *embedded, struct session *session,
                  const struct drm_pto_job_status *status);
/* Ends the cancelled tasks that wait for nothing. */
void schedule_settle(struct embedded *embedded);
/* The session whose first task this worker should run, or NULL. */
struct session *schedule_pick(struct worker *worker);
/* Wakes a sleeping worker for each task that could start. */
void schedule_wake(struct embedded *embedded);

#endif
