// SPDX-License-Identifier: GPL-2.0-only
/*
 * Eight processes mix jobs, traps, faults, cancels, timeouts, pauses and evictions, while
 * they are killed at random. PTO_SOAK_JOBS is how many jobs to check, and PTO_SEED the seed.
 */

#include <signal.h>
#include <stdatomic.h>

#include "lib/fixture.h"

#define WORKERS		8
#define BATCH		16
#define DEFAULT_JOBS	5000
#define JOBS_PER_KILL	150
#define TIMEOUT_MS	1000
#define SLICE_MS	2
/* Enough that the workers have more contexts than a default card has slots. */
#define KEEPERS		12

struct tally {
	atomic_long jobs, traps, faults, cancels, timeouts, pauses, preemptions, evictions;
};

struct worker {
	struct client client;
	struct drm_pto_sync beacon;
	struct tally *tally;
	uint64_t seed;
	struct client keepers[KEEPERS];
	uint64_t marks[KEEPERS], evictions[KEEPERS];
};

/* Each job also goes in a syncobj, on which the parent waits once it has killed us. */
static int64_t start(struct worker *worker, enum program program, uint64_t a0, uint64_t a1)
{
	struct drm_pto_launch launch = launch_of(program, a0, a1);

	return submit_launch(&worker->client, &launch, ARRAY(&worker->beacon, 1));
}

static void soak_batch(struct worker *worker)
{
	struct client *client = &worker->client;
	uint64_t base = next_random(&worker->seed);
	int64_t last = 0;

	client->data[0] = 0;
	for (int i = 1; i <= BATCH; i++)
		last = start(worker, APPEND, WORD(0), base + i);
	must(outcome(client, last) == DRM_PTO_JOB_DONE && client->data[0] == BATCH);
	for (int i = 1; i <= BATCH; i++)
		must(client->data[i] == base + i);
	worker->tally->jobs += BATCH;
}

static void soak_trap(struct worker *worker)
{
	struct drm_pto_reg_write write = { .reg = A1, .value = next_random(&worker->seed) };
	struct client *client = &worker->client;
	int64_t job, behind;

	client->data[2] = 0;
	job = start(worker, TRAP, WORD(0), 0);
	behind = start(worker, STORE, WORD(2), 1);
	must(outcome(client, job) == DRM_PTO_JOB_TRAPPED);
	job = resume(client, trap_get(client).head.seq, ARRAY(&write, 1));
	must(outcome(client, job) == DRM_PTO_JOB_DONE);
	must(behind == -EBUSY || outcome(client, behind) == DRM_PTO_JOB_CANCELLED);
	must(client->data[1] == write.value && !client->data[2]);
	worker->tally->jobs += 2;
	worker->tally->traps++;
}

static void soak_fault(struct worker *worker)
{
	struct client *client = &worker->client;
	struct buffer page = new_buffer(client->fd, PAGE);
	uint64_t value = next_random(&worker->seed);

	must(outcome(client, start(worker, STORE, SPARE, value)) == DRM_PTO_JOB_TRAPPED);
	must(!map(client->fd, page.handle, SPARE, PAGE, RW));
	must(outcome(client, resume(client, ctx_info(client).trap_seq, NO_ARRAY)) ==
	     DRM_PTO_JOB_DONE);
	must(page.words[0] == value && !unmap(client->fd, SPARE, PAGE));
	free_buffer(client->fd, &page);
	worker->tally->jobs += 2;
	worker->tally->faults++;
}

static void soak_new_context(struct worker *worker)
{
	struct drm_pto_ctx_create args = {};
	struct client *client = &worker->client;

	worker->tally->preemptions += sched_info(client).preemptions;
	must(!CALL(client->fd, CTX_DESTROY, ctx_op, .ctx = client->ctx));
	must(!call(client->fd, DRM_IOCTL_PTO_CTX_CREATE, &args));
	client->ctx = args.ctx;
}

static void soak_cancel(struct worker *worker)
{
	int64_t begun = now(), job = start(worker, SPIN, 0, 0);
	struct client *client = &worker->client;

	must(!cancel(client));
	/* On a crowded machine the timeout can come first. */
	if (outcome(client, job) == DRM_PTO_JOB_TIMED_OUT && now() - begun > TIMEOUT_MS * MS)
		soak_new_context(worker);
	else
		must(outcome(client, job) == DRM_PTO_JOB_CANCELLED);
	worker->tally->jobs++;
	worker->tally->cancels++;
}

static void soak_timeout(struct worker *worker)
{
	must(outcome(&worker->client, start(worker, SPIN, 0, 0)) == DRM_PTO_JOB_TIMED_OUT);
	soak_new_context(worker);
	worker->tally->jobs++;
	worker->tally->timeouts++;
}

/* Each keeper has a value in its Shared bank, wherever that has been meanwhile. */
static void soak_keeper(struct worker *worker)
{
	int i = next_random(&worker->seed) % KEEPERS;
	struct client *keeper = &worker->keepers[i];
	uint64_t evictions;

	if (worker->marks[i])
		must(bank_has(keeper, worker->marks[i]));
	worker->marks[i] = next_random(&worker->seed) | 1;
	mark_bank(keeper, worker->marks[i]);

	evictions = sched_info(keeper).evictions;
	worker->tally->evictions += evictions - worker->evictions[i];
	worker->evictions[i] = evictions;
	worker->tally->jobs++;
}

/* Counts to a number in steps, with a pause of some kind after each. */
static void soak_pause(struct worker *worker)
{
	uint64_t count = 1 + next_random(&worker->seed) % 20000;
	struct drm_pto_launch launch = launch_of(INCREMENT, WORD(0), count);
	struct client *client = &worker->keepers[0];
	struct drm_pto_job_status status;
	int64_t job;

	if (!can_pause(client))
		return;

	client->data[0] = 0;
	job = submit_for(client, &launch, count / 2);
	while ((status = wait_for_pause(client, job)).outcome == DRM_PTO_JOB_PAUSED) {
		uint32_t flags = next_random(&worker->seed) % 4;

		must(status.blocks == client->data[0]);
		must(!job_continue(client, job, flags, flags & DRM_PTO_RUN_PAUSE_AFTER ? 5000 : 0));
		if (next_random(&worker->seed) % 2)
			must(!job_pause(client, job));
		worker->tally->pauses++;
	}
	must(status.outcome == DRM_PTO_JOB_DONE && status.blocks == count);
	must(client->data[0] == count);
	worker->tally->jobs++;
}

static pid_t spawn(struct tally *tally, int beacon, uint64_t seed, bool hang_first)
{
	static void (*const steps[])(struct worker *worker) = {
		soak_batch, soak_batch, soak_batch, soak_batch, soak_trap, soak_trap, soak_fault,
		soak_cancel, soak_keeper, soak_keeper, soak_keeper, soak_pause,
	};
	struct worker worker = { .tally = tally, .seed = seed };
	pid_t pid = fork();

	must(pid >= 0);
	if (pid)
		return pid;

	worker.client = client_of_user(NOBODY - seed % 3);
	for (int i = 0; i < KEEPERS; i++) {
		uint32_t flags = i % 2 || !can_pause(&worker.client) ? 0 : DRM_PTO_CTX_LONG_RUNNING;

		worker.keepers[i] = sibling_with(&worker.client, flags);
	}
	worker.beacon.flags = DRM_PTO_SYNC_SIGNAL;
	must(!drmSyncobjFDToHandle(worker.client.fd, beacon, &worker.beacon.handle));
	soak_new_context(&worker);
	if (hang_first)
		soak_timeout(&worker);

	for (;;) {
		if (next_random(&worker.seed) % 1000)
			steps[next_random(&worker.seed) % ARRAY_SIZE(steps)](&worker);
		else
			soak_timeout(&worker);
	}
}

/* Says whether it was still running, and its last fence signalled. */
static bool kill_worker(int fd, pid_t pid, uint32_t beacon)
{
	int status;

	kill(pid, SIGKILL);
	return waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) &&
	       WTERMSIG(status) == SIGKILL &&
	       !drmSyncobjWait(fd, &beacon, 1, now() + PATIENCE, 0, NULL);
}

static long shmem_kib(void)
{
	return number_after(read_text("/proc/meminfo"), "Shmem:");
}

TEST_F_TIMEOUT(pto, soak, 3600)
{
	long target = atol(getenv("PTO_SOAK_JOBS") ?: "0") ?: DEFAULT_JOBS, kills = 0, shmem;
	struct tally *tally = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON,
				   -1, 0);
	uint64_t seed = atol(getenv("PTO_SEED") ?: "1");
	int fd = self->a.fd, shared[WORKERS];
	uint32_t beacons[WORKERS];
	pid_t pids[WORKERS];

	/* Root can kill the workers, who each become some user. */
	REQUIRE(become_root() && set_parameter("job_timeout_ms", TIMEOUT_MS), return, NEEDS_ROOT);

	ASSERT_TRUE(set_parameter("time_slice_ms", SLICE_MS));
	shmem = shmem_kib();
	for (int i = 0; i < WORKERS; i++) {
		ASSERT_EQ(0, drmSyncobjCreate(fd, DRM_SYNCOBJ_CREATE_SIGNALED, &beacons[i]));
		ASSERT_EQ(0, drmSyncobjHandleToFD(fd, beacons[i], &shared[i]));
		pids[i] = spawn(tally, shared[i], next_random(&seed), i == 0);
	}

	while (__test_passed(_metadata) && (tally->jobs < target || !tally->timeouts)) {
		/* The first is spared until it has seen its timeout. */
		int i = tally->timeouts ? next_random(&seed) % WORKERS : 1;
		long next = tally->jobs + JOBS_PER_KILL;

		/* By the clock, a slow machine would kill its workers before they had begun. */
		usleep(100 * 1000);
		EXPECT_TRUE(eventually(tally->jobs >= next));
		EXPECT_TRUE(kill_worker(fd, pids[i], beacons[i]));
		pids[i] = spawn(tally, shared[i], next_random(&seed), false);
		kills++;
		EXPECT_EQ(0, waitpid(-1, NULL, WNOHANG));
	}
	for (int i = 0; i < WORKERS; i++)
		EXPECT_TRUE(kill_worker(fd, pids[i], beacons[i]));

	TH_LOG("%ld jobs: %ld traps, %ld faults, %ld cancels, %ld timeouts, %ld kills", tally->jobs,
	       tally->traps, tally->faults, tally->cancels, tally->timeouts, kills);
	TH_LOG("%ld pauses, %ld preemptions of jobs that timed out, %ld evictions", tally->pauses,
	       tally->preemptions, tally->evictions);
	EXPECT_TRUE(tally->evictions || self->a.info.num_slots >= WORKERS * KEEPERS);
	EXPECT_TRUE(tally->pauses || !can_pause(&self->a));
	EXPECT_TRUE(tally->traps && tally->faults && tally->cancels);
	EXPECT_EQ(self->a.info.resets, reset_count(fd));

	client_close(&self->a);
	EXPECT_TRUE(eventually(card_is_unused(0)));
	/* The counter has some slack for each CPU. */
	EXPECT_TRUE(eventually(shmem_kib() <= shmem + 256));
}

TEST_HARNESS_MAIN
