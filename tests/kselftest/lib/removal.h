/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SELFTEST_REMOVAL_H
#define PTO_SELFTEST_REMOVAL_H

/* A card goes mid-job, with a mapping, a dma-buf and a waiter alive (CVE-2025-68749). */

#include <poll.h>
#include <pthread.h>

#include "fixture.h"

struct waiter {
	struct client *client;
	int64_t job;
	struct drm_pto_job_status status;
	int error;
};

static void *wait_for_job(void *data)
{
	struct waiter *waiter = data;

	waiter->error = CALL(waiter->client->fd, JOB_WAIT, job_wait, .ctx = waiter->client->ctx,
			     .job = waiter->job, .deadline_ns = now() + PATIENCE,
			     .status = (uintptr_t)&waiter->status,
			     .status_size = sizeof(waiter->status));
	return NULL;
}

static void expect_removal(struct __test_metadata *_metadata, struct client *a, const char *address,
			   bool (*remove)(const char *address),
			   bool (*restore)(const char *address))
{
	struct pollfd hangup = { .fd = a->fd, .events = POLLIN };
	struct waiter waiter = { .client = a };
	int running, queued, dmabuf;
	struct client fresh;
	pthread_t thread;
	uint32_t handle;

	a->data[0] = 17;
	waiter.job = gate_shut(a);
	running = job_export(a, waiter.job);
	queued = job_export(a, submit(a, SPIN, 0, 0));
	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, a->buffer.handle, DRM_RDWR, &dmabuf));
	ASSERT_EQ(0, pthread_create(&thread, NULL, wait_for_job, &waiter));
	usleep(50 * 1000);

	ASSERT_TRUE(remove(address));
	pthread_join(thread, NULL);
	EXPECT_TRUE(waiter.error == -ENODEV || waiter.status.outcome == DRM_PTO_JOB_FAILED);
	EXPECT_TRUE(readable(running, PATIENCE) && readable(queued, PATIENCE));
	EXPECT_EQ(-EIO, fence_status(running));
	for (int nr = 0; nr <= DRM_PTO_JOB_CONTINUE; nr++)
		EXPECT_EQ(-ENODEV, call(a->fd, DRM_IO(DRM_COMMAND_BASE + nr), NULL));
	EXPECT_TRUE(poll(&hangup, 1, 0) == 1 && hangup.revents & POLLHUP);
	EXPECT_EQ(17, a->data[0]);

	ASSERT_TRUE(restore(address));
	/* The node appears a moment before it can be opened. */
	ASSERT_TRUE(eventually(card_node(address) && !close(open(card_node(address), O_RDWR))));
	fresh = client_open(0);
	ASSERT_EQ(0, drmPrimeFDToHandle(fresh.fd, dmabuf, &handle));
	ASSERT_EQ(0, map(fresh.fd, handle, SPARE, PAGE, RW));

	client_close(a);
	close(dmabuf);
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(&fresh, COPY, WORD(0), SPARE));
	EXPECT_EQ(17, fresh.data[0]);
	client_close(&fresh);
	EXPECT_TRUE(eventually(card_is_unused(0)));
	EXPECT_EQ(-ECANCELED, fence_status(queued));
}

static bool remove_function(const char *address)
{
	return write_text(path_of("/sys/bus/pci/devices/%s/remove", address), "1");
}

static bool rescan_bus(const char *address)
{
	return write_text("/sys/bus/pci/rescan", "1");
}

#endif
