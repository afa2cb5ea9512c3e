// SPDX-License-Identifier: GPL-2.0-only
/* Time slices: who gets a core, and what the timeout counts. */

#include <pthread.h>

#include "lib/fixture.h"

#define OTHER_USER	(NOBODY - 1)

static uint64_t run_ns(const struct client *clients, int count)
{
	uint64_t sum = 0;

	for (int i = 0; i < count; i++)
		sum += sched_info(&clients[i]).run_ns;
	return sum;
}

TEST_F(pto, lone_job_is_never_paused)
{
	struct client *a = &self->a, neighbour;
	int64_t job;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	set_parameter("time_slice_ms", 1);
	job = gate_shut(a);
	neighbour = sibling_with(a, 0);
	for (int64_t end = now() + 200 * MS; now() < end;)
		ASSERT_TRUE(works(&neighbour));
	gate_open(a);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, job));
	EXPECT_EQ(0, sched_info(a).preemptions);
}

TEST_F(pto, job_runs_while_another_would_keep_the_core)
{
	struct client *a = &self->a, b = client_open(0);
	int64_t gate, behind;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);

	gate = gate_shut(a);
	behind = submit(a, STORE, WORD(0), 9);
	EXPECT_TRUE(works(&b));
	EXPECT_LT(0, sched_info(a).preemptions);
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(a, gate, 0).outcome);
	EXPECT_EQ(0, a->data[0]);

	gate_open(a);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, gate));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, behind));
	EXPECT_EQ(9, a->data[0]);
}

TEST_F(pto, slices_change_no_result_and_no_counter)
{
	enum { COUNT = 300000 };
	struct client *a = &self->a, rival = sibling(a, 0, 0);
	struct drm_pto_job_status alone, sliced;
	uint64_t rounds = 0;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(set_parameter("time_slice_ms", 1), return, NEEDS_ROOT);

	alone = finish(a, submit(a, INCREMENT, WORD(0), COUNT));
	gate_shut(&rival);
	do {
		sliced = finish(a, submit(a, INCREMENT, WORD(1), COUNT));
		ASSERT_EQ(DRM_PTO_JOB_DONE, sliced.outcome);
		ASSERT_EQ(alone.blocks, sliced.blocks);
		ASSERT_EQ(alone.instructions, sliced.instructions);
		ASSERT_EQ(++rounds * COUNT, a->data[1]);
	} while (sched_info(a).preemptions < 3);
}

/* Shared by file, the lone one would get a ninth or less. The benchmark has the exact figure. */
TEST_F(pto, users_share_equally_however_many_files_they_have)
{
	enum { FILES = 8 };
	struct client many[FILES], few[1];
	struct client *a = &self->a;
	uint64_t theirs, ours;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(a->info.num_slots > 2 * FILES, return, NEEDS_SLOTS);
	REQUIRE(set_parameter("time_slice_ms", 4), return, NEEDS_ROOT);

	/* All on one core, so that one file can use a half. */
	for (int i = 0; i < FILES; i++) {
		many[i] = client_open(0);
		ASSERT_EQ(1, submit(&many[i], SPIN, 0, 0));
	}
	few[0] = client_of_user(OTHER_USER);
	ASSERT_EQ(1, submit(few, SPIN, 0, 0));

	theirs = run_ns(many, FILES);
	ASSERT_TRUE(eventually(sched_info(few).preemptions >= 40));
	theirs = run_ns(many, FILES) - theirs;
	ours = run_ns(few, 1);
	EXPECT_TRUE(3 * ours > theirs && 3 * theirs > ours)
		TH_LOG("%lu ns against %lu", ours, theirs);
	for (int i = 0; i < FILES; i++)
		EXPECT_LT(0, sched_info(&many[i]).preemptions);
}

TEST_F(pto, higher_priority_takes_the_core_at_once)
{
	struct client *a = &self->a, urgent;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(become_root() && turn_slices_off(a), return, NEEDS_ROOT);

	urgent = sibling(a, 0, DRM_PTO_PRIORITY_HIGH);
	gate_shut(a);
	EXPECT_TRUE(works(&urgent));
	EXPECT_EQ(1, sched_info(a).preemptions);
}

TEST_F(pto, low_priority_fence_signals_behind_endless_work)
{
	struct client *a = &self->a, low = sibling(a, 0, DRM_PTO_PRIORITY_LOW);
	int64_t job, busy = 0;

	/* A card that cannot pause is kept busy by jobs that end, but never run out. */
	for (int i = 0; i < 4; i++)
		busy = submit(a, can_pause(a) ? SPIN : INCREMENT, WORD(1), 100000);
	job = submit(&low, INCREMENT, WORD(0), 100000);
	for (int64_t end = now() + PATIENCE; now() < end;) {
		if (wait_until(&low, job, now() + can_pause(a) * SECOND).outcome)
			break;
		if (!can_pause(a)) {
			finish(a, busy - 3);
			busy = submit(a, INCREMENT, WORD(1), 100000);
		}
	}
	EXPECT_EQ(DRM_PTO_JOB_DONE, wait_until(&low, job, 0).outcome);
	EXPECT_EQ(100000, a->data[0]);
}

TEST_F(pto, timeout_counts_only_time_on_a_core)
{
	enum { TIMEOUT_MS = 1000 };
	struct drm_pto_ctx_create urgent = {
		.flags = DRM_PTO_CTX_PIN_CORE | DRM_PTO_CTX_LONG_RUNNING,
		.priority = DRM_PTO_PRIORITY_HIGH,
	};
	struct client *a = &self->a, rival = *a, spinner;
	int64_t job;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(become_root() && turn_slices_off(a), return, NEEDS_ROOT);

	/* The gate is paused for longer than the timeout, by a job that has none. */
	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_CTX_CREATE, &urgent));
	rival.ctx = urgent.ctx;
	job = gate_shut(a);
	ASSERT_EQ(1, submit(&rival, SPIN, 0, 0));
	ASSERT_TRUE(eventually(sched_info(a).state == DRM_PTO_SCHED_RUNNABLE));
	ASSERT_TRUE(set_parameter("job_timeout_ms", TIMEOUT_MS));
	usleep(1500 * TIMEOUT_MS);
	EXPECT_EQ(DRM_PTO_SCHED_RUNNING, sched_info(&rival).state);
	gate_open(a);
	ASSERT_EQ(0, cancel(&rival));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, job));

	/* And slices add up. */
	ASSERT_TRUE(set_parameter("time_slice_ms", 4) && set_parameter("job_timeout_ms", 200));
	spinner = sibling(a, 0, 0);
	job = submit(a, SPIN, 0, 0);
	EXPECT_EQ(DRM_PTO_JOB_TIMED_OUT, run(&spinner, SPIN, 0, 0));
	EXPECT_EQ(DRM_PTO_JOB_TIMED_OUT, outcome(a, job));
}

TEST_F(pto, runnable_job_takes_whichever_core_comes_free)
{
	struct client *a = &self->a, gates[16], mover = sibling_with(a, 0);
	uint32_t last = a->info.num_cores - 1;
	int64_t job;

	REQUIRE(last && a->info.num_slots * 3 / 4 > a->info.num_cores, return, NEEDS_TWO_CORES);
	REQUIRE(turn_slices_off(a), return, NEEDS_ROOT);

	for (uint32_t core = 0; core <= last; core++) {
		struct client client = client_open(0);

		gates[core] = sibling(&client, core, 0);
		gate_shut(&gates[core]);
	}
	job = submit(&mover, STORE, WORD(0), 3);
	EXPECT_EQ(DRM_PTO_SCHED_RUNNABLE, sched_info(&mover).state);
	gate_open(&gates[last]);
	EXPECT_EQ(last, finish(&mover, job).core);
	EXPECT_EQ(3, a->data[0]);
}

TEST_F(pto, paused_job_moves_over_for_a_pinned_one)
{
	struct client *a = &self->a, mover = sibling_with(a, 0), pinned;
	uint32_t core;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	ASSERT_EQ(1, submit(&mover, SPIN, 0, 0));
	core = sched_info(&mover).core;
	/* With endless slices and the lower priority, it could not take the core by right. */
	turn_slices_off(a);
	pinned = sibling(a, core, DRM_PTO_PRIORITY_LOW);
	gate_shut(&pinned);
	EXPECT_TRUE(eventually(sched_info(&mover).state == DRM_PTO_SCHED_RUNNING &&
			       sched_info(&mover).core != core));
}

static void *submit_once(void *client)
{
	return (void *)submit(client, EMPTY, 0, 0);
}

TEST_F(pto, two_users_with_endless_jobs_leave_slots_for_a_third)
{
	struct client *a = &self->a, second, third, waiter;
	uint32_t slots = a->info.num_slots;
	pthread_t thread;
	void *job;

	REQUIRE(slots >= 16 && slots <= 64, return, "needs a card with 16 to 64 slots");
	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(set_parameter("time_slice_ms", 1), return, NEEDS_ROOT);

	second = client_of_user(OTHER_USER);
	third = client_of_user(OTHER_USER - 1);
	for (uint32_t i = 0; i < slots - slots / 16; i++) {
		struct client holder = sibling(i < slots - slots / 4 ? a : &second, 0, 0);

		ASSERT_EQ(1, submit(&holder, GATE, WORD(0), 0));
	}
	waiter = sibling_with(&second, 0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, submit_once, &waiter));
	usleep(100 * 1000);

	EXPECT_TRUE(works(&third));
	EXPECT_EQ(0, ctx_info(&waiter).last_job);
	second.data[0] = 1;
	pthread_join(thread, &job);
	EXPECT_EQ(1, (int64_t)job);
}

TEST_F(pto, minimum_share_survives_gaps_in_the_stronger_work)
{
	struct client *a = &self->a, low = sibling(a, 0, DRM_PTO_PRIORITY_LOW);
	uint64_t longest = 0, before;

	REQUIRE(can_pause(a), return, NEEDS_PAUSE);
	REQUIRE(set_parameter("time_slice_ms", 20), return, NEEDS_ROOT);

	/* In a gap it runs for a moment. Only the minimum share gives it a whole slice. */
	ASSERT_EQ(1, submit(&low, SPIN, 0, 0));
	ASSERT_TRUE(works(a));
	for (int64_t end = now() + PATIENCE; longest < 15 * MS && now() < end;) {
		before = sched_info(&low).run_ns;
		ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, INCREMENT, WORD(0), 100000));
		longest = sched_info(&low).run_ns - before;
	}
	EXPECT_LE(15 * MS, longest);
}

TEST_HARNESS_MAIN
