// SPDX-License-Identifier: GPL-2.0-only
/* More contexts than the card has slots. */

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#include "lib/fixture.h"

#define CONTEXTS	200
#define OTHER_USER	(NOBODY - 1)
#define NEEDS_FEW_SLOTS	"needs a card with 4 to 8 slots"

static bool has_few_slots(const struct client *client)
{
	return client->info.num_slots >= 4 && client->info.num_slots <= 8;
}

static uint32_t quota(const struct client *client)
{
	return client->info.num_slots - client->info.num_slots / 4;
}

/* Has new contexts of @client hold slots, until data[0] is set. */
static void hold_slots(const struct client *client, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		struct client holder = sibling(client, 0, 0);

		must(submit(&holder, GATE, WORD(0), 0) == 1);
	}
}

static uint64_t mark_of(int context)
{
	return 0x5ec7e70000000000 + ((uint64_t)context << 16);
}

TEST_F(pto, each_context_keeps_its_own_bank_and_sees_no_other)
{
	static struct client contexts[CONTEXTS];
	struct client *a = &self->a;

	REQUIRE(a->info.num_slots < CONTEXTS, return, "needs fewer slots than contexts");

	for (int i = 0; i < CONTEXTS; i++) {
		contexts[i] = sibling_with(a, 0);
		/* It has the slot of an earlier one by now, and nothing else of it. */
		EXPECT_FALSE(bank_has(&contexts[i], mark_of(i - a->info.num_slots)));
		mark_bank(&contexts[i], mark_of(i));
	}

	for (int step = 0; step < CONTEXTS; step++) {
		int i = step * 7 % CONTEXTS;
		size_t size;
		uint64_t *image = read_state(&contexts[i], &size);
		int own = 0;

		for (size_t word = 0; word < size / 8; word++) {
			if (image[word] >> 40 != mark_of(0) >> 40)
				continue;
			ASSERT_EQ(mark_of(i), image[word] & ~0xffffULL);
			own++;
		}
		EXPECT_LT(0, own);
		free(image);
		EXPECT_TRUE(bank_has(&contexts[i], mark_of(i)));
	}
	EXPECT_LT(0, sched_info(&contexts[0]).evictions);
}

TEST_F(pto, trap_and_route_survive_an_eviction)
{
	struct client *a = &self->a, fresh;
	size_t size;

	ASSERT_EQ(0, CALL(a->fd, CTX_SET_ROUTE, ctx_set_route, .ctx = a->ctx,
			  .flags = DRM_PTO_CTX_FAR_ROUTE, .far_core = 200));
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, TRAP, WORD(0), 7));
	evict(a, a);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 1, NO_ARRAY)));
	EXPECT_EQ(7, a->data[1]);

	evict(a, a);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, FAR, WORD(2), 1));
	evict(a, a);
	ASSERT_EQ(0, discard(a, 2));
	EXPECT_EQ(0, memcmp("PTOSTATE", read_state(a, &size), 8));
	EXPECT_TRUE(works(a));

	/* One that has never had a slot has a state too. */
	fresh = sibling_with(a, 0);
	EXPECT_FALSE(has_slot(&fresh));
	EXPECT_EQ(0, memcmp("PTOSTATE", read_state(&fresh, &size), 8));
}

static void ignore(int signal)
{
}

TEST_F(pto, submit_past_the_quota_waits_interruptibly_and_makes_no_fence)
{
	struct drm_pto_sync signal = { syncobj_create(self->a.fd), DRM_PTO_SYNC_SIGNAL };
	struct drm_pto_launch launch = launch_of(STORE, WORD(2), 5);
	struct drm_pto_submit args = submit_of(&self->a, &launch);
	struct client *a = &self->a, other;

	REQUIRE(has_few_slots(a), return, NEEDS_FEW_SLOTS);

	hold_slots(a, quota(a));
	args.syncs = ARRAY(&signal, 1);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200000 }, { 0, 200000 } }, NULL);
	EXPECT_TRUE(ioctl(a->fd, DRM_IOCTL_PTO_SUBMIT, &args) && errno == EINTR);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	EXPECT_EQ(0, ctx_info(a).last_job);
	EXPECT_EQ(-EINVAL, drmSyncobjWait(a->fd, &signal.handle, 1, 0, 0, NULL));

	if (started_as_root() && a->info.num_cores > 1) {
		other = client_of_user(OTHER_USER);
		other = sibling_with(&other, 0);
		EXPECT_TRUE(works(&other));
	}

	a->data[0] = 1;
	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_SUBMIT, &args));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, args.job));
	EXPECT_EQ(5, a->data[2]);
}

struct hog {
	struct client client;
	pthread_t thread;
	atomic_int jobs;
	int64_t result;
};

static atomic_bool hogs_stop;

/* Always has a job queued behind the one that runs, so its context is never idle by choice. */
static void *hog(void *data)
{
	struct hog *hog = data;
	int64_t job = submit(&hog->client, INCREMENT, WORD(0), 5000);

	while (!hogs_stop) {
		int64_t next = submit(&hog->client, INCREMENT, WORD(0), 5000);

		must(outcome(&hog->client, job) == DRM_PTO_JOB_DONE);
		hog->jobs++;
		job = next;
	}
	must(outcome(&hog->client, job) == DRM_PTO_JOB_DONE);
	hog->jobs++;
	return NULL;
}

static void *submit_once(void *data)
{
	struct hog *hog = data;

	hog->result = submit(&hog->client, EMPTY, 0, 0);
	return NULL;
}

static void start_hogs(struct hog *hogs, int count, const struct client *client)
{
	for (int i = 0; i < count; i++)
		hogs[i].client = sibling_with(client, 0);
	for (int i = 0; i < count; i++)
		must(!pthread_create(&hogs[i].thread, NULL, hog, &hogs[i]));
}

/* Stops them, and returns how many jobs they have run. */
static long stop_hogs(struct hog *hogs, int count)
{
	long jobs = 0;

	hogs_stop = true;
	for (int i = 0; i < count; i++) {
		pthread_join(hogs[i].thread, NULL);
		jobs += hogs[i].jobs;
	}
	return jobs;
}

static int hogs_served(const struct hog *hogs, int count)
{
	int served = 0;

	for (int i = 0; i < count; i++)
		served += hogs[i].jobs > 0;
	return served;
}

TEST_F(pto, one_user_with_200_busy_contexts_shuts_nobody_out)
{
	static struct hog hogs[CONTEXTS];
	struct client *a = &self->a, other;
	long jobs;

	REQUIRE(has_few_slots(a), return, NEEDS_FEW_SLOTS);
	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	other = client_of_user(OTHER_USER);
	start_hogs(hogs, CONTEXTS, a);

	/* In one line with them, it would wait for all 200 each time. */
	for (int i = 0; i < 10; i++) {
		uint64_t before = 0, after = 0;

		for (int h = 0; h < CONTEXTS; h++)
			before += sched_info(&hogs[h].client).evictions;
		ASSERT_TRUE(works(&other));
		for (int h = 0; h < CONTEXTS; h++)
			after += sched_info(&hogs[h].client).evictions;
		EXPECT_GT(CONTEXTS, after - before);
	}

	EXPECT_TRUE(eventually(hogs_served(hogs, CONTEXTS) == CONTEXTS));
	jobs = stop_hogs(hogs, CONTEXTS);
	EXPECT_EQ(jobs * 5000, a->data[0]);
}

TEST_F(pto, two_users_who_never_pause_shut_out_no_third)
{
	static struct hog hogs[16];
	struct client *a = &self->a, second, third;
	uint32_t count = a->info.num_slots;

	REQUIRE(has_few_slots(a), return, NEEDS_FEW_SLOTS);
	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	second = client_of_user(OTHER_USER);
	third = client_of_user(OTHER_USER - 1);
	start_hogs(hogs, count / 2, a);
	start_hogs(hogs + count / 2, count - count / 2, &second);
	ASSERT_TRUE(eventually(hogs_served(hogs, count) == count));
	for (int i = 0; i < 10; i++)
		ASSERT_TRUE(works(&third));
	stop_hogs(hogs, count);
}

TEST_F(pto, long_running_contexts_take_turns_in_the_slots)
{
	static struct client contexts[CONTEXTS];
	struct client *a = &self->a, other = client_of_user(OTHER_USER);
	uint64_t arrived = 0;

	REQUIRE(has_few_slots(a), return, NEEDS_FEW_SLOTS);
	REQUIRE(can_pause(a), return, NEEDS_PAUSE);

	/* None ends until all have run, so each must be evicted in the middle of its job. */
	set_parameter("time_slice_ms", 2);
	for (int i = 0; i < CONTEXTS; i++) {
		contexts[i] = sibling_with(a, DRM_PTO_CTX_LONG_RUNNING);
		ASSERT_EQ(1, submit(&contexts[i], GATE, WORD(2 * i), 0));
	}
	while (arrived < CONTEXTS) {
		ASSERT_TRUE(eventually(a->data[2 * arrived + 1]));
		if (++arrived % 20 == 0)
			ASSERT_TRUE(works(&other));
	}

	for (int i = 0; i < CONTEXTS; i++)
		a->data[2 * i] = 1;
	for (int i = 0; i < CONTEXTS; i++)
		ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&contexts[i], 1));
}

TEST_F(pto, eviction_never_fails_for_the_limit_of_its_victim)
{
	struct client *a = &self->a, other;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	mark_bank(a, 40);
	new_buffer(a->fd, 80 << 20);
	ASSERT_TRUE(set_parameter("user_memory_mb", 40));
	other = client_of_user(OTHER_USER);
	evict(a, &other);

	/* But a user so far past the limit cannot bring contexts back to grow. */
	EXPECT_EQ(-ENOMEM, submit(a, EMPTY, 0, 0));
	ASSERT_TRUE(set_parameter("user_memory_mb", 80));
	EXPECT_TRUE(bank_has(a, 40));
}

TEST_F(pto, saved_context_outlives_a_reset_that_its_own_submit_meets)
{
	struct client *a = &self->a;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	mark_bank(a, 60);
	evict(a, a);
	/* The next command is the SAVE that makes room for it. */
	ASSERT_TRUE(inject_fault("corrupt-completion", "1"));
	EXPECT_TRUE(bank_has(a, 60));
	EXPECT_EQ(a->info.resets + 1, reset_count(a->fd));
}

TEST_F(pto, reset_spares_a_saved_context)
{
	struct client *a = &self->a;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	mark_bank(a, 50);
	evict(a, a);
	ASSERT_TRUE(write_text(path_of("/sys/bus/pci/devices/%s/reset", self->address), "1"));
	EXPECT_TRUE(bank_has(a, 50));
}

TEST_F(pto, destroy_and_unbind_end_the_wait_for_a_slot)
{
	struct client *a = &self->a;
	struct hog waiters[2] = {};

	REQUIRE(has_few_slots(a), return, NEEDS_FEW_SLOTS);
	REQUIRE(become_root(), return, NEEDS_ROOT);

	hold_slots(a, quota(a));
	for (int i = 0; i < 2; i++) {
		waiters[i].client = sibling_with(a, 0);
		ASSERT_EQ(0, pthread_create(&waiters[i].thread, NULL, submit_once, &waiters[i]));
	}
	usleep(200 * 1000);

	ASSERT_EQ(0, CALL(a->fd, CTX_DESTROY, ctx_op, .ctx = waiters[0].client.ctx));
	pthread_join(waiters[0].thread, NULL);
	EXPECT_EQ(-ENOENT, waiters[0].result);
	ASSERT_TRUE(card_bind(self->address, "unbind"));
	pthread_join(waiters[1].thread, NULL);
	EXPECT_TRUE(waiters[1].result == -EIO || waiters[1].result == -ENODEV);
}

TEST_HARNESS_MAIN
