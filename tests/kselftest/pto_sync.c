// SPDX-License-Identifier: GPL-2.0-only
/* Syncobjs into and out of jobs. */

#include "lib/fixture.h"

static int64_t submit_synced(const struct client *client, enum program program, uint64_t a0,
			     uint64_t a1, struct drm_pto_sync sync)
{
	struct drm_pto_launch launch = launch_of(program, a0, a1);

	return submit_launch(client, &launch, ARRAY(&sync, 1));
}

static struct drm_pto_sync signal_of(uint32_t handle, uint64_t point)
{
	return (struct drm_pto_sync){ handle, DRM_PTO_SYNC_SIGNAL, point };
}

static struct drm_pto_sync wait_of(uint32_t handle, uint64_t point)
{
	return (struct drm_pto_sync){ handle, 0, point };
}

TEST_F(pto, binary_syncobj_orders_two_cores)
{
	uint32_t syncobj = syncobj_create(self->a.fd);
	struct client *a = &self->a, reader;
	int64_t copy;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	reader = sibling(a, 1, 0);
	gate_shut(a);
	ASSERT_LT(0, submit_synced(a, STORE, WORD(0), 9, signal_of(syncobj, 0)));
	copy = submit_synced(&reader, COPY, WORD(1), WORD(0), wait_of(syncobj, 0));
	EXPECT_EQ(-ETIME, drmSyncobjWait(a->fd, &syncobj, 1, now() + 20 * MS, 0, NULL));
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(&reader, copy, 0).outcome);

	gate_open(a);
	EXPECT_EQ(0, drmSyncobjWait(a->fd, &syncobj, 1, now() + PATIENCE, 0, NULL));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&reader, copy));
	EXPECT_EQ(9, a->data[1]);
}

/* Cut to 32 bits, the later point would be taken for the earlier, which has signalled. */
TEST_F(pto, timeline_points_have_64_bits)
{
	uint64_t early = 1, late = (1ULL << 32) + 1, reached;
	uint32_t timeline = syncobj_create(self->a.fd);
	struct client *a = &self->a, reader;
	int64_t copy;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	reader = sibling(a, 1, 0);
	ASSERT_LT(0, submit_synced(a, STORE, WORD(0), 1, signal_of(timeline, early)));
	gate_shut(a);
	ASSERT_LT(0, submit_synced(a, STORE, WORD(0), 2, signal_of(timeline, late)));

	copy = submit_synced(&reader, COPY, WORD(1), WORD(0), wait_of(timeline, early));
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&reader, copy));
	EXPECT_EQ(1, a->data[1]);
	copy = submit_synced(&reader, COPY, WORD(1), WORD(0), wait_of(timeline, late));
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(&reader, copy, now() + 20 * MS).outcome);

	gate_open(a);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&reader, copy));
	EXPECT_EQ(2, a->data[1]);
	ASSERT_EQ(0, drmSyncobjQuery(a->fd, &timeline, &reached, 1));
	EXPECT_EQ(late, reached);
}

TEST_F(pto, job_runs_after_a_dependency_that_failed)
{
	struct client *a = &self->a, second = sibling(a, 0, 0);
	uint32_t syncobj = syncobj_create(a->fd);
	int64_t job;
	int fence;

	ASSERT_LT(0, submit_synced(a, ASSERT, 0, 0, signal_of(syncobj, 0)));
	job = submit_synced(&second, STORE, WORD(0), 1, wait_of(syncobj, 0));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&second, job));
	ASSERT_EQ(0, drmSyncobjExportSyncFile(a->fd, syncobj, &fence));
	EXPECT_EQ(-ENOEXEC, fence_status(fence));
}

TEST_F(pto, job_waits_for_and_signals_one_syncobj)
{
	uint32_t syncobj = syncobj_create(self->a.fd);
	struct drm_pto_sync syncs[] = { signal_of(syncobj, 0), wait_of(syncobj, 0) };
	struct client *a = &self->a, second = sibling(a, a->info.num_cores - 1, 0);

	ASSERT_EQ(0, drmSyncobjSignal(a->fd, &syncobj, 1));
	for (int i = 1; i <= 20; i++) {
		struct drm_pto_launch launch = launch_of(APPEND, WORD(0), i);

		ASSERT_LT(0, submit_launch(i % 2 ? a : &second, &launch, ARRAY(syncs, 2)));
	}
	ASSERT_EQ(0, drmSyncobjWait(a->fd, &syncobj, 1, now() + PATIENCE, 0, NULL));
	for (int i = 1; i <= 20; i++)
		EXPECT_EQ(i, a->data[i]);
}

TEST_F(pto, resume_signals_a_syncobj)
{
	struct drm_pto_sync sync = signal_of(syncobj_create(self->a.fd), 0);
	struct client *a = &self->a;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, TRAP, WORD(0), 7));
	ASSERT_EQ(0, CALL(a->fd, RESUME, resume, .ctx = a->ctx, .trap_seq = 1,
			  .syncs = ARRAY(&sync, 1)));
	ASSERT_EQ(0, drmSyncobjWait(a->fd, &sync.handle, 1, now() + PATIENCE, 0, NULL));
	EXPECT_EQ(7, a->data[1]);
}

TEST_F(pto, closed_file_leaves_a_job_that_waits_for_another)
{
	struct client *a = &self->a, b = client_open(0);
	uint32_t syncobj = syncobj_from(b.fd, job_export(a, gate_shut(a)));
	int fence = job_export(&b, submit_synced(&b, SPIN, 0, 0, wait_of(syncobj, 0)));

	client_close(&b);
	EXPECT_FALSE(readable(fence, 20 * MS));
	gate_open(a);
	ASSERT_TRUE(readable(fence, PATIENCE));
	EXPECT_EQ(-ECANCELED, fence_status(fence));
}

TEST_F(pto, two_cards_share_a_buffer_and_a_syncobj)
{
	uint32_t syncobj = syncobj_create(self->a.fd), handle, imported;
	struct client *a = &self->a, b;
	int dmabuf, syncobj_fd;
	int64_t copy;

	REQUIRE(card_address(1), return, NEEDS_TWO_CARDS);

	b = client_open(1);
	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, a->buffer.handle, DRM_RDWR, &dmabuf));
	ASSERT_EQ(0, drmPrimeFDToHandle(b.fd, dmabuf, &handle));
	ASSERT_EQ(0, map(b.fd, handle, SPARE, DATA_SIZE, RW));
	ASSERT_EQ(0, drmSyncobjHandleToFD(a->fd, syncobj, &syncobj_fd));
	ASSERT_EQ(0, drmSyncobjFDToHandle(b.fd, syncobj_fd, &imported));

	gate_shut(a);
	ASSERT_LT(0, submit_synced(a, STORE, WORD(0), 31, signal_of(syncobj, 1)));
	copy = submit_synced(&b, COPY, SPARE + 8, SPARE, wait_of(imported, 1));
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(&b, copy, now() + 20 * MS).outcome);
	gate_open(a);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&b, copy));
	EXPECT_EQ(31, a->data[1]);
}

TEST_HARNESS_MAIN
