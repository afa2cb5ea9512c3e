// SPDX-License-Identifier: GPL-2.0-only
/* What one client cannot do to another, or to the kernel. */

#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>

#include "lib/fixture.h"

#define SECRET		0x5ec7e75ec7e75ec7
#define RACE_TIME	(500 * MS)

TEST_F(pto, handles_and_addresses_belong_to_one_file)
{
	struct client *a = &self->a, b = client_open(0), thief = sibling(a, 0, 0);
	struct drm_pto_bo_create secret = { .size = PAGE };

	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_BO_CREATE, &secret));
	ASSERT_EQ(0, map(a->fd, secret.handle, SPARE, PAGE, RW));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, SPARE, SECRET));

	thief.fd = b.fd;
	EXPECT_EQ(-ENOENT, submit(&thief, EMPTY, 0, 0));
	EXPECT_EQ(-ENOENT, CALL(b.fd, CTX_READ_STATE, ctx_read_state, .ctx = thief.ctx));
	EXPECT_EQ(-ENOENT, map(b.fd, secret.handle, SPARE, PAGE, RW));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_SHARED, b.fd, secret.mmap_offset));
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, run(&b, COPY, WORD(0), SPARE));
	EXPECT_EQ(0, b.data[0]);
}

static void fill_with_secret(struct client *client, enum program last)
{
	struct drm_pto_launch launch = launch_of(TILES_IN, DATA, 0);
	uint64_t secret = SECRET;
	size_t size;
	void *image;

	for (int i = 0; i < TILE_SIZE / 8; i++)
		client->data[i] = secret;
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		for (int reg = 1; reg < DRM_PTO_NUM_GPRS; reg++)
			launch.gpr[pe][reg] = reg == A0 ? DATA : secret;
	}
	must(outcome(client, submit_launch(client, &launch, NO_ARRAY)) == DRM_PTO_JOB_DONE);
	image = read_state(client, &size);
	must(memmem(image, size, &secret, sizeof(secret)));
	free(image);

	must(submit(client, last, WORD(0), secret) > 0);
}

/* Takes every slot in turn, and looks both in its image and through a program. */
static bool finds_secret(void)
{
	struct client spy = client_open(0);
	uint64_t secret = SECRET;
	bool found = false;

	for (uint32_t i = 0; i < spy.info.num_slots && i < 64; i++, spy = sibling(&spy, 0, 0)) {
		size_t size;
		void *image = read_state(&spy, &size);

		must(run(&spy, SHARED_OUT, DATA, 0) == DRM_PTO_JOB_DONE);
		found |= memmem(image, size, &secret, 8) || memmem(spy.data, TILE_SIZE, &secret, 8);
		free(image);
	}
	client_close(&spy);
	return found;
}

static void leave(struct client *client, int last_outcome)
{
	must(outcome(client, ctx_info(client).last_job) == last_outcome);
	client_close(client);
	must(!started_as_root() || eventually(card_is_unused(0)));
}

/* CVE-2023-4969 */
TEST_F(pto, no_state_is_left_after_an_exit_or_a_trap)
{
	struct client b;

	fill_with_secret(&self->a, EMPTY);
	leave(&self->a, DRM_PTO_JOB_DONE);
	EXPECT_FALSE(finds_secret());

	b = client_open(0);
	fill_with_secret(&b, TRAP);
	leave(&b, DRM_PTO_JOB_TRAPPED);
	EXPECT_FALSE(finds_secret());
}

TEST_F(pto, no_state_is_left_after_a_hang_or_a_reset)
{
	struct client b;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	fill_with_secret(&self->a, SPIN);
	ASSERT_TRUE(set_parameter("job_timeout_ms", 100));
	leave(&self->a, DRM_PTO_JOB_TIMED_OUT);
	ASSERT_TRUE(set_parameter("job_timeout_ms", LONG_TIMEOUT_MS));
	EXPECT_FALSE(finds_secret());

	b = client_open(0);
	fill_with_secret(&b, SPIN);
	ASSERT_TRUE(write_text(path_of("/sys/bus/pci/devices/%s/reset", self->address), "1"));
	leave(&b, DRM_PTO_JOB_FAILED);
	EXPECT_FALSE(finds_secret());
}

TEST_F(pto, clients_take_turns)
{
	enum { BACKLOG = 40 };
	struct client *a = &self->a, b = client_open(0), second = sibling(a, 0, 0);
	struct client gate = sibling(a, 0, 0);
	uint32_t handle;
	int64_t job;
	int dmabuf;

	REQUIRE(turn_slices_off(a), return, NEEDS_ROOT);
	REQUIRE(a->info.num_slots > 4, return, NEEDS_SLOTS);

	/* Both append to one log. More contexts do not buy more turns. */
	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, a->buffer.handle, DRM_RDWR, &dmabuf));
	ASSERT_EQ(0, drmPrimeFDToHandle(b.fd, dmabuf, &handle));
	ASSERT_EQ(0, map(b.fd, handle, SPARE, PAGE, RW));

	gate_shut(&gate);
	for (int i = 0; i < BACKLOG; i++)
		ASSERT_LT(0, submit(i % 2 ? a : &second, APPEND, WORD(0), 'a'));
	job = submit(&b, APPEND, SPARE, 'b');
	gate_open(a);

	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&b, job));
	EXPECT_EQ('b', a->data[1]);
	EXPECT_TRUE(eventually(a->data[0] == BACKLOG + 1));
}

static int create_contexts(int fd)
{
	int count = 0, ret;

	while (!(ret = CALL(fd, CTX_CREATE, ctx_create)))
		count++;
	must(ret == -ENOSPC);
	return count;
}

TEST_F(pto, contexts_are_capped_for_a_file_and_by_memory)
{
	struct client *a = &self->a, other;
	int second = open_card(0), ret;

	EXPECT_LE(256, a->info.max_contexts);
	EXPECT_EQ(a->info.max_contexts, 1 + create_contexts(a->fd));
	ASSERT_EQ(0, CALL(a->fd, CTX_DESTROY, ctx_op, .ctx = a->ctx));
	EXPECT_EQ(1, create_contexts(a->fd));
	EXPECT_EQ(0, CALL(second, CTX_CREATE, ctx_create));

	REQUIRE(set_parameter("user_memory_mb", 8), return, NEEDS_ROOT);
	EXPECT_EQ(-ENOMEM, CALL(second, CTX_CREATE, ctx_create));
	other = client_of_user(NOBODY - 1);
	EXPECT_TRUE(works(&other));

	/* What a context costs comes back when it goes. */
	while (!(ret = CALL(other.fd, CTX_CREATE, ctx_create)))
		;
	EXPECT_EQ(-ENOMEM, ret);
	ASSERT_EQ(0, CALL(other.fd, CTX_DESTROY, ctx_op, .ctx = other.ctx));
	EXPECT_EQ(0, CALL(other.fd, CTX_CREATE, ctx_create));
}

TEST_F(pto, mappings_are_capped)
{
	struct client *a = &self->a;
	uint32_t count = 2;
	int ret;

	while (!(ret = map(a->fd, a->buffer.handle, SPARE + (uint64_t)count * PAGE, PAGE, RW)))
		count++;
	EXPECT_EQ(-ENOSPC, ret);
	EXPECT_EQ(a->info.max_mappings, count);
	EXPECT_EQ(0, unmap(a->fd, SPARE, SPARE));
	EXPECT_TRUE(works(a));
}

TEST_F(pto, memory_is_charged_to_the_user)
{
	struct drm_pto_bo_create six = { .size = 6 << 20 };
	struct client *a = &self->a;
	uint64_t address = SPARE;
	int other, ret;

	REQUIRE(set_parameter("user_memory_mb", 8), return, NEEDS_ROOT);

	other = open_card(0);
	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_BO_CREATE, &six));
	EXPECT_EQ(-ENOMEM, CALL(other, BO_CREATE, bo_create, .size = 6 << 20));

	/* Page tables count too, and a map that runs out leaves nothing behind. */
	while (!(ret = map(a->fd, a->buffer.handle, address, PAGE, RW)))
		address += SPARE;
	EXPECT_EQ(-ENOMEM, ret);
	EXPECT_LT(address, 512 * SPARE);
	EXPECT_EQ(-ENOENT, unmap(a->fd, address, PAGE));

	ASSERT_EQ(0, unmap(a->fd, SPARE, address));
	ASSERT_EQ(0, drmCloseBufferHandle(a->fd, six.handle));
	EXPECT_EQ(0, CALL(other, BO_CREATE, bo_create, .size = 7 << 20));
}

TEST_F(pto, import_is_charged_to_the_importer)
{
	struct client *a = &self->a;
	struct buffer big = new_buffer(a->fd, 6 << 20);
	uint32_t handle;
	int dmabuf, other;

	REQUIRE(card_address(1), return, NEEDS_TWO_CARDS);
	REQUIRE(set_parameter("user_memory_mb", 4), return, NEEDS_ROOT);

	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, big.handle, DRM_RDWR, &dmabuf));
	become_user(NOBODY - 1);
	other = open_card(1);
	EXPECT_TRUE(drmPrimeFDToHandle(other, dmabuf, &handle) && errno == ENOMEM);
	ASSERT_TRUE(set_parameter("user_memory_mb", 8));
	EXPECT_EQ(0, drmPrimeFDToHandle(other, dmabuf, &handle));
}

TEST_F(pto, pinned_pages_are_charged_to_the_cgroup)
{
	const char *group = "/sys/fs/cgroup/pto-selftest";
	struct drm_pto_bo_create args = { .size = 8 << 20 };
	long charged;

	REQUIRE(become_root() && write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory"),
		return, "needs root, and cgroup2's memory controller");

	mkdir(group, 0755);
	ASSERT_TRUE(write_text(path_of("%s/cgroup.procs", group), "0"));
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_BO_CREATE, &args));
	EXPECT_EQ(0, map(self->a.fd, args.handle, SPARE, args.size, RW));
	charged = atol(read_text(path_of("%s/memory.current", group)));
	write_text("/sys/fs/cgroup/cgroup.procs", "0");
	rmdir(group);
	EXPECT_GE(charged, args.size);
}

TEST_F(pto, sigkill_with_jobs_running_and_queued)
{
	uint32_t last = syncobj_create(self->a.fd);
	int shared;

	ASSERT_EQ(0, drmSyncobjHandleToFD(self->a.fd, last, &shared));
	for (uint64_t round = 1; round <= 4; round++) {
		pid_t child = fork();

		if (!child) {
			struct drm_pto_sync sync = { .flags = DRM_PTO_SYNC_SIGNAL, .point = round };
			struct drm_pto_launch launch = launch_of(SPIN, 0, 0);
			struct client victim = client_open(0);

			must(!drmSyncobjFDToHandle(victim.fd, shared, &sync.handle));
			gate_shut(&victim);
			for (int i = 0; i < 20; i++)
				must(submit(&victim, SPIN, 0, 0) > 0);
			must(submit_launch(&victim, &launch, ARRAY(&sync, 1)) > 0);
			raise(SIGKILL);
		}
		ASSERT_EQ(child, waitpid(child, NULL, 0));
		ASSERT_EQ(0, drmSyncobjTimelineWait(self->a.fd, &last, &round, 1,
						    now() + PATIENCE, 0, NULL));
		EXPECT_TRUE(works(&self->a));
	}
}

struct race {
	struct client *client;
	int64_t end;
	uint32_t next_ctx, next_bo;
	struct drm_pto_submit submit;
	struct drm_pto_launch launch;
	struct drm_pto_sync syncs[2];
};

static void *destroy_next_handles(void *data)
{
	struct race *race = data;

	while (now() < race->end) {
		CALL(race->client->fd, CTX_DESTROY, ctx_op,
		     .ctx = __atomic_load_n(&race->next_ctx, __ATOMIC_RELAXED));
		drmCloseBufferHandle(race->client->fd, race->next_bo);
	}
	return NULL;
}

/* CVE-2025-68735 */
TEST_F(pto, handle_is_destroyed_while_it_is_created)
{
	struct client *a = &self->a;
	struct race race = { a, now() + RACE_TIME, a->ctx + 1, a->buffer.handle + 1 };
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, destroy_next_handles, &race));
	while (now() < race.end) {
		struct drm_pto_bo_create bo = { .size = PAGE };
		struct client victim = sibling(a, 0, 0);
		int64_t job = submit(&victim, EMPTY, 0, 0);

		ASSERT_EQ(race.next_ctx, victim.ctx);
		ASSERT_TRUE(job == 1 || job == -ENOENT);
		CALL(a->fd, CTX_DESTROY, ctx_op, .ctx = victim.ctx);
		__atomic_store_n(&race.next_ctx, victim.ctx + 1, __ATOMIC_RELAXED);

		ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_BO_CREATE, &bo));
		ASSERT_EQ(PAGE, bo.size);
		drmCloseBufferHandle(a->fd, bo.handle);
	}
	pthread_join(thread, NULL);
	EXPECT_TRUE(works(a));
}

static void *flip_inputs(void *data)
{
	struct race *race = data;

	for (unsigned int i = 0; now() < race->end; i++) {
		__atomic_store_n(&race->submit.syncs.count, i & 1 ? 2 : 1 << 30, __ATOMIC_RELAXED);
		__atomic_store_n(&race->submit.launch_size, i & 2 ? sizeof(race->launch) : 1 << 30,
				 __ATOMIC_RELAXED);
		__atomic_store_n(&race->launch.pe_mask, i & 4 ? 8 : 0xff, __ATOMIC_RELAXED);
		__atomic_store_n(&race->syncs[1].point, i & 8, __ATOMIC_RELAXED);
	}
	return NULL;
}

/* CVE-2020-28343. Were a bad mask to reach the card, the job would fail. */
TEST_F(pto, inputs_change_during_submit)
{
	struct client *a = &self->a;
	struct race race = { a, now() + RACE_TIME, .launch = launch_of(STORE, WORD(0), 1) };
	pthread_t thread;

	for (int i = 0; i < 2; i++)
		race.syncs[i] = (struct drm_pto_sync){ syncobj_create(a->fd), DRM_PTO_SYNC_SIGNAL };
	race.submit = submit_of(a, &race.launch);
	race.submit.syncs = ARRAY(race.syncs, 2);

	ASSERT_EQ(0, pthread_create(&thread, NULL, flip_inputs, &race));
	while (now() < race.end) {
		int ret = call(a->fd, DRM_IOCTL_PTO_SUBMIT, &race.submit);

		ASSERT_TRUE(ret == -EINVAL ||
			    (!ret && outcome(a, race.submit.job) == DRM_PTO_JOB_DONE));
	}
	pthread_join(thread, NULL);
	EXPECT_TRUE(works(a));
}

TEST_HARNESS_MAIN
