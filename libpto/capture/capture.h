/* SPDX-License-Identifier: MIT */
/*
 * What the runtime tells a capture. Nothing here can fail once the device is open, and each call
 * returns at once for a device that is not captured. An object is first recorded when a job needs
 * it, and until then its number in the file is 0.
 */
#ifndef LIBPTO_CAPTURE_CAPTURE_H
#define LIBPTO_CAPTURE_CAPTURE_H

#include "libpto/runtime/objects.h"

/* jobs.c */

/* Before a device is opened. `*captured` says whether its jobs are to be recorded. */
int capture_prepare(bool *captured);
/* Whether they still are. A job must then start as soon as it is sent, so it waits in libpto. */
bool capture_is_on(const struct pto_device *device);
/* For a device, a context or a program's code that is being freed. */
void capture_forget(uint32_t number);

/*
 * These two go around the call that has the backend run `work`, with the device's lock held. The
 * first waits for the device's other jobs to stop, and so may drop the lock. It records the memory
 * and the work, and gives a number for the second. `error` is the backend's.
 */
uint64_t capture_job_starting(struct pto_job *job, const struct backend_work *work);
void capture_job_started(struct pto_job *job, uint64_t number, int error);
/* With a status that the backend gave while `job->capture.number` was `number`, and the lock. */
void capture_job_seen(struct pto_job *job, uint64_t number,
                      const struct drm_pto_job_status *status);

/* memory.c, with the device's memory lock held */

void capture_map(struct pto_buffer *buffer, const struct drm_pto_vm_map *map);
void capture_unmap(struct pto_buffer *buffer, uint64_t address);
/* Records new mappings and changed pages. The file's lock is held too. */
void capture_memory(struct pto_device *device);

#endif
