// SPDX-License-Identifier: GPL-2.0-only
/* Long-running contexts, and pausing their jobs. PTO_LONG_SECONDS is the longest job's length. */

#include <sys/eventfd.h>

#include <pto/pto.h>

#include "lib/fixture.h"

#define STEP	DRM_PTO_RUN_PAUSE_AFTER

static uint64_t register_of(const struct client *client, int reg)
{
	struct pto_state *state;
	size_t size;
	void *image = read_state(client, &size);

	must(!pto_state_from_image(image, size, &state));
	free(image);
	return pto_state_get_registers(state, 0)->gpr[reg];
}

static int notice(const struct client *client, int64_t job, uint32_t flags)
{
	int fd = eventfd(0, 0);

	must(!CALL(client->fd, JOB_NOTIFY, job_notify, .ctx = client->ctx, .job = job, .fd = fd,
		   .flags = flags));
	return fd;
}

TEST_F_TIMEOUT(pto, job_outlasts_the_timeout_beside_other_work, 600)
{
	long seconds = atol(getenv("PTO_LONG_SECONDS") ?: "2");
	int64_t job;
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);
	REQUIRE(set_parameter("job_timeout_ms", 1000), return, NEEDS_ROOT);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	job = gate_shut(&endless);
	while (sched_info(&endless).run_ns < seconds * SECOND) {
		struct client rival = sibling(&self->a, sched_info(&endless).core, 0);

		usleep(100 * 1000);
		ASSERT_TRUE(works(&rival));
		ASSERT_EQ(0, CALL(rival.fd, CTX_DESTROY, ctx_op, .ctx = rival.ctx));
		ASSERT_EQ(DRM_PTO_JOB_PENDING, wait_until(&endless, job, 0).outcome);
	}
	gate_open(&endless);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, job));
	TH_LOG("it ran for %lld ms", finish(&endless, job).run_ns / MS);
}

TEST_F(pto, job_waits_for_a_fence_and_tells_an_eventfd)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 4);
	struct drm_pto_sync wait = {};
	struct client *a = &self->a;
	int64_t job;
	int ended;
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	EXPECT_EQ(DRM_PTO_CTX_LONG_RUNNING, ctx_info(&endless).flags);

	wait.handle = syncobj_from(a->fd, job_export(a, gate_shut(a)));
	job = submit_launch(&endless, &launch, ARRAY(&wait, 1));
	ended = notice(&endless, job, 0);
	EXPECT_EQ(DRM_PTO_SCHED_WAITING, sched_info(&endless).state);
	EXPECT_FALSE(readable(ended, 20 * MS));

	gate_open(a);
	ASSERT_TRUE(readable(ended, PATIENCE));
	EXPECT_EQ(4, a->data[0]);
	EXPECT_TRUE(readable(notice(&endless, job, 0), 0));
}

TEST_F(pto, running_job_is_paused_read_and_continued)
{
	int64_t job, behind;
	int ended, paused;
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	job = gate_shut(&endless);
	behind = submit(&endless, STORE, WORD(0), 6);
	ended = notice(&endless, job, 0);
	paused = notice(&endless, job, DRM_PTO_WAIT_PAUSE);
	EXPECT_EQ(-EBUSY, CALL(endless.fd, CTX_READ_STATE, ctx_read_state, .ctx = endless.ctx));

	ASSERT_EQ(0, job_pause(&endless, job));
	ASSERT_TRUE(readable(paused, PATIENCE));
	EXPECT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&endless, job).outcome);
	EXPECT_EQ(DRM_PTO_CTX_PAUSED, ctx_info(&endless).state);
	EXPECT_EQ(WORD(GATE_WORD), register_of(&endless, A0));

	gate_open(&endless);
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(&endless, job, now() + 20 * MS).outcome);
	EXPECT_FALSE(readable(ended, 0));
	EXPECT_EQ(0, endless.data[0]);

	ASSERT_EQ(0, job_continue(&endless, job, 0, 0));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, behind));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, job));
	EXPECT_TRUE(readable(ended, 0));
	EXPECT_EQ(6, endless.data[0]);
	EXPECT_EQ(0, sched_info(&endless).preemptions);
}

TEST_F(pto, job_steps_by_blocks_through_slots_and_cores)
{
	struct drm_pto_launch launch = launch_of(INCREMENT, WORD(0), 20);
	struct drm_pto_job_status whole, status;
	struct drm_pto_sched_info before = {}, after;
	int64_t job;
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	whole = finish(&endless, submit(&endless, INCREMENT, WORD(1), 20));
	job = submit_for(&endless, &launch, 0);
	for (uint64_t blocks = 0; blocks < 20; blocks++) {
		status = wait_for_pause(&endless, job);
		ASSERT_EQ(DRM_PTO_JOB_PAUSED, status.outcome);
		ASSERT_EQ(blocks, status.blocks);
		ASSERT_EQ(blocks, endless.data[0]);

		after = sched_info(&endless);
		if (blocks) {
			EXPECT_TRUE(after.slot != before.slot || endless.info.num_slots <= 2);
			EXPECT_TRUE(after.core != before.core || endless.info.num_cores == 1);
		}
		before = after;
		ASSERT_EQ(0, job_continue(&endless, job, STEP | DRM_PTO_RUN_MOVE, 1));
	}

	status = wait_for_pause(&endless, job);
	EXPECT_EQ(DRM_PTO_JOB_DONE, status.outcome);
	EXPECT_EQ(whole.instructions, status.instructions);
	EXPECT_EQ(20, sched_info(&endless).evictions);
}

TEST_F(pto, count_of_blocks_is_kept_through_time_slices)
{
	enum { BLOCKS = 400000 };
	struct drm_pto_launch launch = launch_of(INCREMENT, WORD(0), 0);
	uint64_t expected = BLOCKS;
	struct client endless;
	int64_t job;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);
	REQUIRE(set_parameter("time_slice_ms", 1), return, NEEDS_ROOT);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING | DRM_PTO_CTX_PIN_CORE);
	gate_shut(&self->a);
	job = submit_for(&endless, &launch, BLOCKS);
	for (; sched_info(&endless).preemptions < 3; expected += BLOCKS) {
		ASSERT_EQ(expected, wait_for_pause(&endless, job).blocks);
		ASSERT_EQ(expected, endless.data[0]);
		ASSERT_EQ(0, job_continue(&endless, job, STEP, BLOCKS));
	}
	EXPECT_EQ(expected, wait_for_pause(&endless, job).blocks);
}

TEST_F(pto, registers_change_while_a_job_stays_paused)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 1);
	struct drm_pto_reg_write write = { 0, A1, 77 };
	int64_t job;
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	job = submit_for(&endless, &launch, 0);
	ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&endless, job).outcome);
	ASSERT_EQ(0, CALL(endless.fd, JOB_CONTINUE, job_continue, .ctx = endless.ctx, .job = job,
			  .flags = STEP, .writes = ARRAY(&write, 1)));
	ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&endless, job).outcome);
	EXPECT_EQ(77, register_of(&endless, A1));
	EXPECT_EQ(0, endless.data[0]);

	ASSERT_EQ(0, job_continue(&endless, job, 0, 0));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, job));
	EXPECT_EQ(77, endless.data[0]);
}

TEST_F(pto, resume_from_a_trap_can_pause)
{
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&endless, TRAP, WORD(0), 8));
	EXPECT_TRUE(readable(endless.fd, 0));
	ASSERT_EQ(0, CALL(endless.fd, RESUME, resume, .ctx = endless.ctx, .trap_seq = 1,
			  .flags = STEP));
	ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&endless, 2).outcome);
	EXPECT_EQ(0, endless.data[1]);
	ASSERT_EQ(0, job_continue(&endless, 2, 0, 0));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, 2));
	EXPECT_EQ(8, endless.data[1]);
}

TEST_F(pto, cancel_and_close_end_a_paused_job)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 1);
	int64_t job;
	int ended;
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	job = submit_for(&endless, &launch, 0);
	ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&endless, job).outcome);
	ASSERT_EQ(0, cancel(&endless));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(&endless, job));
	EXPECT_TRUE(works(&endless));

	job = submit_for(&endless, &launch, 0);
	ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&endless, job).outcome);
	ended = notice(&endless, job, 0);
	EXPECT_EQ(0, endless.data[0]);
	client_close(&self->a);
	EXPECT_TRUE(readable(ended, PATIENCE));
	EXPECT_TRUE(!started_as_root() || eventually(card_is_unused(0)));
}

TEST_HARNESS_MAIN
