// SPDX-License-Identifier: GPL-2.0-only
/* Runtime power management: what wakes a card from D3hot, what does not, and what it keeps. */

#include <pthread.h>

#include "uapi/pto_coredump.h"

#include "lib/fixture.h"

#define NEEDS_DOZE	"needs root, and a kernel with runtime PM"

#define SHORT_DELAY_MS	1

static bool can_doze(void)
{
	return started_as_root() && set_doze_delay(SHORT_DELAY_MS);
}

/* Both stand still while the card is in the other state. */
static long time_awake(void)
{
	return atol(read_text(card_sysfs("power/runtime_active_time")));
}

static long time_dozing(void)
{
	return atol(read_text(card_sysfs("power/runtime_suspended_time")));
}

static bool stays_awake(void)
{
	long before = time_dozing();

	usleep(200 * 1000);
	return time_dozing() == before;
}

TEST_F(pto, card_dozes_unasked_but_not_before_its_delay)
{
	REQUIRE(can_doze(), return, NEEDS_DOZE);

	EXPECT_STREQ("auto\n", read_text(card_sysfs("power/control")));
	ASSERT_TRUE(card_dozes());
	ASSERT_TRUE(set_doze_delay(3600 * 1000));
	ASSERT_TRUE(works(&self->a));
	EXPECT_TRUE(stays_awake());
}

TEST_F(pto, idle_and_parked_contexts_wake_whole)
{
	struct client *a = &self->a, parked = sibling(a, 0, 0);
	size_t size, size_after;
	void *state;

	REQUIRE(can_doze(), return, NEEDS_DOZE);

	mark_bank(a, 100);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&parked, TRAP, WORD(100), 7));
	state = read_state(&parked, &size);

	ASSERT_TRUE(card_dozes());
	EXPECT_TRUE(bank_has(a, 100));
	ASSERT_TRUE(card_dozes());
	EXPECT_EQ(0, memcmp(state, read_state(&parked, &size_after), size));
	EXPECT_EQ(size, size_after);
	ASSERT_TRUE(card_dozes());
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&parked, resume(&parked, 1, NO_ARRAY)));
	EXPECT_EQ(7, a->data[101]);

	/* Reading this state needs the card to discard the trap first. */
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&parked, TRAP, WORD(100), 7));
	ASSERT_EQ(0, discard(&parked, 2));
	ASSERT_TRUE(card_dozes());
	EXPECT_NE(NULL, read_state(&parked, &size));
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
}

TEST_F(pto, paused_job_dozes_between_its_steps)
{
	struct drm_pto_launch launch = launch_of(INCREMENT, WORD(0), 10);
	struct client stepped;
	int64_t job;

	REQUIRE(can_doze(), return, NEEDS_DOZE);
	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	stepped = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	ASSERT_TRUE(card_dozes());
	job = submit_for(&stepped, &launch, 1);
	for (int step = 1; step <= 4; step++) {
		uint32_t move = step % 2 ? DRM_PTO_RUN_MOVE : 0;

		ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&stepped, job).outcome);
		EXPECT_EQ(step, stepped.data[0]);
		ASSERT_TRUE(card_dozes());
		ASSERT_EQ(0, job_continue(&stepped, job, DRM_PTO_RUN_PAUSE_AFTER | move,
					  step < 4 ? 1 : 100));
	}
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&stepped, job));
	EXPECT_EQ(10, stepped.data[0]);
}

TEST_F(pto, what_needs_no_card_does_not_wake_it)
{
	struct client *a = &self->a, parked = sibling(a, 0, 0), other = client_open(0);
	struct drm_pto_core_info before, after;
	struct buffer buffer;
	long awake;

	REQUIRE(can_doze(), return, NEEDS_DOZE);

	ASSERT_EQ(0, query(a->fd, DRM_PTO_QUERY_CORE, 0, &before, sizeof(before)));
	ASSERT_TRUE(works(&other));
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&parked, TRAP, WORD(100), 7));
	ASSERT_TRUE(card_dozes());
	awake = time_awake();

	ASSERT_EQ(0, query(a->fd, DRM_PTO_QUERY_CORE, 0, &after, sizeof(after)));
	EXPECT_EQ(before.jobs + 2, after.jobs);
	buffer = new_buffer(a->fd, PAGE);
	EXPECT_EQ(0, map(a->fd, buffer.handle, SPARE, PAGE, RW));
	EXPECT_EQ(0, unmap(a->fd, SPARE, PAGE));
	free_buffer(a->fd, &buffer);
	EXPECT_EQ(DRM_PTO_TRAP_POST_COMMIT, trap_get(&parked).pe[0].kind);
	EXPECT_EQ(0, discard(&parked, 1));
	EXPECT_EQ(0, cancel(a));
	close(open_card(0));
	client_close(&other);
	client_close(a);
	EXPECT_TRUE(eventually(card_is_unused(0)));

	EXPECT_TRUE(card_dozes());
	EXPECT_EQ(awake, time_awake());
}

/* CVE-2022-0330, with the flush put off. */
TEST_F(pto, page_unmapped_in_d3hot_is_out_of_reach)
{
	struct client *a = &self->a;
	struct buffer buffer = new_buffer(a->fd, PAGE);

	REQUIRE(can_doze(), return, NEEDS_DOZE);

	ASSERT_EQ(0, map(a->fd, buffer.handle, SPARE, PAGE, RW));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, SPARE, 1));
	ASSERT_TRUE(card_dozes());
	ASSERT_EQ(0, unmap(a->fd, SPARE, PAGE));
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, run(a, STORE, SPARE, 2));
	EXPECT_EQ(1, buffer.words[0]);
}

TEST_F(pto, running_job_keeps_the_card_awake)
{
	struct client *a = &self->a;

	REQUIRE(can_doze(), return, NEEDS_DOZE);

	for (int long_running = 0; long_running <= can_pause(a); long_running++) {
		struct client busy = sibling_with(a, long_running ? DRM_PTO_CTX_LONG_RUNNING : 0);
		int64_t job = gate_shut(&busy);

		EXPECT_TRUE(stays_awake());
		ASSERT_EQ(0, cancel(&busy));
		EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(&busy, job));
		EXPECT_TRUE(card_dozes());
	}
}

/* Waking allocates, which a fence may not wait for. A long-running job has none. */
TEST_F(pto, waiting_job_keeps_the_card_awake_if_it_has_a_fence)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 1);
	struct client *a = &self->a, b;

	REQUIRE(can_doze(), return, NEEDS_DOZE);
	REQUIRE(card_address(1), return, NEEDS_TWO_CARDS);

	b = client_open(1);
	for (int long_running = 0; long_running <= can_pause(a); long_running++) {
		struct client waiter = sibling_with(a, long_running ? DRM_PTO_CTX_LONG_RUNNING : 0);
		struct drm_pto_sync wait = {
			.handle = syncobj_from(a->fd, job_export(&b, gate_shut(&b))),
		};
		int64_t job;

		ASSERT_TRUE(card_dozes());
		job = submit_launch(&waiter, &launch, ARRAY(&wait, 1));
		EXPECT_TRUE(long_running ? card_dozes() : stays_awake());
		gate_open(&b);
		EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&waiter, job));
	}
}

#define RACE_ROUNDS	60

/* Rests for about as long as the card takes to doze off and wake. */
static void *race(void *data)
{
	struct client *client = data;
	struct buffer pages[] = { new_buffer(client->fd, PAGE), new_buffer(client->fd, PAGE) };
	uint64_t seed = client->fd;

	for (uint64_t round = 1; round <= RACE_ROUNDS; round++) {
		must(!map(client->fd, pages[round % 2].handle, SPARE, PAGE, RW));
		must(run(client, STORE, SPARE, round) == DRM_PTO_JOB_DONE);
		must(pages[round % 2].words[0] == round);
		usleep(next_random(&seed) % 30000);
		must(!unmap(client->fd, SPARE, PAGE));
	}
	return NULL;
}

TEST_F(pto, jobs_and_unmaps_race_with_dozing)
{
	struct client *a = &self->a, other = client_open(0);
	pthread_t thread;

	REQUIRE(can_doze(), return, NEEDS_DOZE);

	if (can_pause(a))
		other = sibling_with(&other, DRM_PTO_CTX_LONG_RUNNING);
	ASSERT_EQ(0, pthread_create(&thread, NULL, race, &other));
	race(a);
	pthread_join(thread, NULL);
	EXPECT_TRUE(card_dozes());
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
}

TEST_F(pto, self_tests_reset_and_unbind_wake_the_card)
{
	struct client *a = &self->a, fresh;

	REQUIRE(can_doze() && become_root(), return, NEEDS_DOZE);

	mark_bank(a, 100);
	ASSERT_TRUE(card_dozes());
	EXPECT_STREQ("registers ok\ninterrupt ok\ndma ok\n", read_text(card_sysfs("selftest")));
	ASSERT_TRUE(card_dozes());
	EXPECT_STREQ("reset ok\n", read_text(card_debugfs(0, "selftest_reset")));
	EXPECT_TRUE(bank_has(a, 100));

	ASSERT_TRUE(card_dozes());
	ASSERT_TRUE(write_text(card_sysfs("reset"), "1"));
	EXPECT_EQ(DRM_PTO_LOSS_RESET, ctx_info(a).loss);
	fresh = sibling(a, 0, 0);
	EXPECT_TRUE(works(&fresh));

	ASSERT_TRUE(card_dozes());
	ASSERT_TRUE(card_bind(self->address, "unbind"));
	EXPECT_EQ(-ENODEV, submit(&fresh, EMPTY, 0, 0));
	client_close(a);
	ASSERT_TRUE(card_bind(self->address, "bind"));
	EXPECT_TRUE(can_doze() && card_dozes());
}

TEST_F(pto, card_that_forgets_in_d3hot_is_reset_and_kept_awake)
{
	struct client *a = &self->a, fresh;
	struct pto_dump_header *dump;
	size_t size;

	REQUIRE(have_monitor() && become_root(), return, NEEDS_MONITOR);
	REQUIRE(can_doze(), return, NEEDS_DOZE);

	drop_core_dumps();
	ASSERT_TRUE(card_dozes());
	ASSERT_TRUE(inject_fault("d3hot-reset", "1"));
	EXPECT_EQ(-EIO, submit(a, EMPTY, 0, 0));
	EXPECT_EQ(DRM_PTO_LOSS_RESET, ctx_info(a).loss);
	dump = take_core_dump(&size);
	EXPECT_EQ(PTO_DUMP_STATE_LOST, dump->reason);
	fresh = sibling(a, 0, 0);
	EXPECT_TRUE(works(&fresh));
	EXPECT_TRUE(stays_awake());

	/* The teardown binds it again, and the driver then forgets this. */
	ASSERT_TRUE(card_bind(self->address, "unbind"));
}

int main(int argc, char **argv)
{
	long usual_delay_ms = atol(read_text(card_sysfs("power/autosuspend_delay_ms")));
	int status = test_harness_run(argc, argv);

	set_doze_delay(usual_delay_ms);
	return status;
}
