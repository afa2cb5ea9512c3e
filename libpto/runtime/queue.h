/* SPDX-License-Identifier: MIT */
/*
 * A context's queue of jobs. Most are sent to the backend at once. One that waits for something
 * which the backend cannot wait for is held, with those behind it, and the device's relay thread
 * sends it later. All that is declared here is called with the device's lock held.
 */
#ifndef LIBPTO_RUNTIME_QUEUE_H
#define LIBPTO_RUNTIME_QUEUE_H

#include "libpto/runtime/objects.h"

/* What a job does, and what it waits for. */
struct request {
    struct backend_work work; /* without its dependencies and its trace */
    struct pto_job *const *after;
    size_t after_count;
    const int *fds;
    size_t fd_count;
    bool cancel_on_failure;
    int route;
};

/* Whether the backend can make another job wait for this one. */
static inline bool job_has_fence(const struct pto_job *job)
{
    return job->stage == JOB_SENT && !job->context->long_running;
}

/* submit.c */

/* On success the job takes over `holdings`. `result` may be NULL. The lock may be dropped. */
int job_submit(struct pto_context *context, struct request *request, struct holdings *holdings,
               struct pto_job **result);
/* Gives the backend a job, and sets no sentence. The lock is dropped. */
int job_send(struct pto_job *job, const struct request *request);

/* job.c */

struct pto_job *job_ref(struct pto_job *job);
/* Retires the context's oldest job if that has ended, and says whether it has. */
bool context_retire_oldest(struct pto_context *context);
/* Retires a job if it has ended, and says whether it has. The job may then be gone. */
bool job_poll(struct pto_job *job);
/* As the backend's `wait`. The caller has a reference to the job. The lock may be dropped. */
void job_wait(struct pto_job *job, uint32_t flags, int64_t deadline,
              struct drm_pto_job_status *status);

/* held.c */

/* Whether a card's driver can wait for a descriptor. */
bool is_sync_file_for(const struct pto_device *device, int fd);
/* Whether a launch must be held, and cannot be sent now. */
bool held_is_needed(struct pto_context *context, const struct request *request);
/* Copies the request, and holds the job. Sets no sentence. */
int held_add(struct pto_job *job, const struct request *request);
/* Sends or drops the held jobs that can go, and may drop the lock. False if it must be retried. */
bool held_advance(struct pto_context *context);
/* Cancels the context's held jobs. Each ends once the jobs ahead of it have. */
void held_drop_all(struct pto_context *context);

/* unread.c */

/* NULL if it has been freed. */
struct pto_context *device_find_context(struct pto_device *device, uint32_t handle);
/* Takes the backend's unread traps. Sets no sentence. */
int unread_collect(struct pto_device *device);
/* Collects them if the device's descriptor is in use, now and later. False if it must be retried.
 */
bool unread_follow(struct pto_device *device);
/* The context of the oldest that has been collected, or NULL. */
struct pto_context *unread_oldest(struct pto_device *device);
void unread_forget(struct pto_context *context);

/* relay.c */

/* Starts the device's relay, unless it runs already. Sets no sentence. */
int relay_start(struct pto_device *device);
/* Has the relay look at every queue again. */
void relay_wake(struct pto_device *device);
/* Has the relay retire a job as soon as it ends. */
void relay_watch(struct pto_job *job);
void relay_note_end(struct pto_job *job);
/* Wakes the relay once, when a descriptor is readable. Call the second before closing that. */
bool relay_watch_fd(struct pto_device *device, int fd);
void relay_forget_fd(struct pto_device *device, int fd);

#endif
