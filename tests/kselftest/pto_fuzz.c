// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads make plausible ioctls on one file, and spoil some of their words. The
 * kernel's own checks are the main oracle. PTO_FUZZ_SECONDS is how long to run, and
 * PTO_SEED the seed.
 */

#include <pthread.h>
#include <sys/eventfd.h>

#include "lib/fixture.h"

#define THREADS		3
#define ROUND		(500 * MS)
#define DEFAULT_SECONDS	4
#define IOCTLS		(DRM_PTO_BO_USERPTR + 1)
#define SYNCOBJS	4

/* Far from all else, so that a spoilt pointer cannot make the kernel write over the fuzzer. */
#define ARENA		0x200000000000UL
#define ARENA_STRIDE	0x1000000UL

struct fuzzer {
	struct drm_pto_launch launch;
	struct drm_pto_sync syncs[4];
	struct drm_pto_reg_write writes[4];
	uint8_t out[64 << 10];
	/* For jobs to write, in whole pages of any host. */
	uint8_t lent[256 << 10] __attribute__((aligned(64 << 10)));
};

struct thread {
	struct client *client;
	struct fuzzer *memory;
	uint32_t *contexts;
	int eventfd;
	uint64_t seed;
	int64_t end;
	long calls[IOCTLS], successes[IOCTLS];
};

union args {
	struct drm_pto_query query;
	struct drm_pto_bo_create bo_create;
	struct drm_pto_bo_info bo_info;
	struct drm_pto_vm_map map;
	struct drm_pto_vm_unmap unmap;
	struct drm_pto_ctx_create ctx_create;
	struct drm_pto_ctx_op op;
	struct drm_pto_ctx_set_route route;
	struct drm_pto_ctx_read_state state;
	struct drm_pto_submit submit;
	struct drm_pto_resume resume;
	struct drm_pto_job_wait wait;
	struct drm_pto_job_export export;
	struct drm_pto_trap trap;
	struct drm_pto_trap_discard discard;
	struct drm_pto_job_notify notify;
	struct drm_pto_job_pause pause;
	struct drm_pto_job_continue go;
	struct drm_pto_bo_userptr userptr;
};

static const unsigned long requests[IOCTLS] = {
	DRM_IOCTL_PTO_QUERY, DRM_IOCTL_PTO_BO_CREATE, DRM_IOCTL_PTO_BO_INFO, DRM_IOCTL_PTO_VM_MAP,
	DRM_IOCTL_PTO_VM_UNMAP, DRM_IOCTL_PTO_CTX_CREATE, DRM_IOCTL_PTO_CTX_DESTROY,
	DRM_IOCTL_PTO_CTX_CANCEL, DRM_IOCTL_PTO_CTX_SET_ROUTE, DRM_IOCTL_PTO_CTX_READ_STATE,
	DRM_IOCTL_PTO_SUBMIT, DRM_IOCTL_PTO_RESUME, DRM_IOCTL_PTO_JOB_WAIT,
	DRM_IOCTL_PTO_JOB_EXPORT, DRM_IOCTL_PTO_TRAP_GET, DRM_IOCTL_PTO_TRAP_DISCARD,
	DRM_IOCTL_PTO_JOB_NOTIFY, DRM_IOCTL_PTO_JOB_PAUSE, DRM_IOCTL_PTO_JOB_CONTINUE,
	DRM_IOCTL_PTO_BO_USERPTR,
};

static uint32_t below(struct thread *thread, uint32_t limit)
{
	return next_random(&thread->seed) % limit;
}

static void spoil(struct thread *thread, void *object, size_t size)
{
	static const uint64_t edges[] = {
		0, 1, 2, 255, 4095, 4096, 4097, 1U << 31, UINT32_MAX, 1ULL << 32,
		(1ULL << 48) - PAGE, 1ULL << 48, 1ULL << 63, -PAGE, UINT64_MAX,
	};

	while (!below(thread, 4)) {
		uint64_t edge = edges[below(thread, ARRAY_SIZE(edges))];

		if (below(thread, 2))
			((uint8_t *)object)[below(thread, size)] ^= 1 << below(thread, 8);
		else if (below(thread, 2))
			memcpy(object + 4 * below(thread, size / 4), &edge, 4);
		else
			memcpy(object + 8 * below(thread, size / 8), &edge, 8);
	}
}

static uint64_t any_address(struct thread *thread)
{
	return below(thread, 2) ? DATA : SPARE + below(thread, 8) * PAGE;
}

static void fill_arrays(struct thread *thread)
{
	struct fuzzer *memory = thread->memory;

	memory->launch = launch_of(below(thread, PROGRAM_COUNT), any_address(thread),
				   below(thread, 2) ? any_address(thread) : 1);
	memory->launch.pe_mask = 1 + below(thread, DRM_PTO_PE_ALL);
	spoil(thread, &memory->launch, offsetof(struct drm_pto_launch, gpr));
	spoil(thread, &memory->launch, sizeof(memory->launch));

	for (int i = 0; i < 4; i++) {
		memory->syncs[i] = (struct drm_pto_sync){ 1 + below(thread, SYNCOBJS),
							  below(thread, 2) };
		memory->writes[i] = (struct drm_pto_reg_write){ i, 1 + below(thread, 23),
								any_address(thread) };
	}
	spoil(thread, memory->syncs, sizeof(memory->syncs));
	spoil(thread, memory->writes, sizeof(memory->writes));
}

static union args plausible(struct thread *thread, unsigned int nr, uint32_t ctx)
{
	struct drm_pto_trace trace = { any_address(thread), below(thread, 2) * PAGE };
	struct drm_pto_array syncs = ARRAY(thread->memory->syncs, below(thread, 3));
	uint64_t out = (uintptr_t)thread->memory->out, page = SPARE + below(thread, 8) * PAGE;
	uint32_t handle = 1 + below(thread, 6), bit = below(thread, 2);
	struct drm_pto_ctx_info info = {};
	uint32_t pauses;

	query(thread->client->fd, DRM_PTO_QUERY_CTX, ctx, &info, sizeof(info));
	/* Any other loss means that the driver has sent what the card cannot take. */
	must(info.loss == DRM_PTO_LOSS_NONE || info.loss == DRM_PTO_LOSS_TIMEOUT);
	pauses = info.flags & DRM_PTO_CTX_LONG_RUNNING ? bit : 0;

	switch (nr) {
	case DRM_PTO_QUERY:
		return (union args){ .query = { below(thread, 5), bit ? ctx : 0, out, 256 } };
	case DRM_PTO_BO_CREATE:
		return (union args){ .bo_create = { 1 + below(thread, 8 * PAGE) } };
	case DRM_PTO_BO_INFO:
		return (union args){ .bo_info = { handle } };
	case DRM_PTO_VM_MAP:
		return (union args){ .map = { handle, 1 + below(thread, 7), page, 0,
					      PAGE << bit } };
	case DRM_PTO_VM_UNMAP:
		return (union args){ .unmap = { page, PAGE << below(thread, 4) } };
	case DRM_PTO_CTX_CREATE:
		return (union args){ .ctx_create = { below(thread, 8), -bit } };
	case DRM_PTO_CTX_SET_ROUTE:
		return (union args){ .route = { ctx, DRM_PTO_CTX_FAR_ROUTE, below(thread, 3) } };
	case DRM_PTO_CTX_READ_STATE:
		return (union args){ .state = { ctx, below(thread, 2), out,
						bit * sizeof(thread->memory->out) } };
	case DRM_PTO_SUBMIT:
		return (union args){ .submit = { ctx, pauses, (uintptr_t)&thread->memory->launch,
						 sizeof(struct drm_pto_launch), 0, syncs, trace, 0,
						 pauses * below(thread, 3) } };
	case DRM_PTO_RESUME:
		return (union args){ .resume = { ctx, pauses, info.trap_seq,
						 ARRAY(thread->memory->writes, below(thread, 5)),
						 syncs, trace } };
	case DRM_PTO_JOB_WAIT:
		return (union args){ .wait = { ctx, bit, info.last_job, now() + MS, out, 256 } };
	case DRM_PTO_JOB_EXPORT:
		return (union args){ .export = { ctx, 0, info.last_job } };
	case DRM_PTO_TRAP_GET:
		return (union args){ .trap = { .ctx = bit * ctx, .pes = out, .pe_stride = 128 } };
	case DRM_PTO_TRAP_DISCARD:
		return (union args){ .discard = { ctx, 0, info.trap_seq } };
	case DRM_PTO_JOB_NOTIFY:
		return (union args){ .notify = { ctx, bit, thread->eventfd, 0, info.last_job } };
	case DRM_PTO_JOB_PAUSE:
		return (union args){ .pause = { ctx, 0, info.last_job - below(thread, 3) } };
	case DRM_PTO_JOB_CONTINUE:
		return (union args){ .go = { ctx, bit | below(thread, 2) * DRM_PTO_RUN_MOVE,
					     info.last_job - below(thread, 3),
					     ARRAY(thread->memory->writes, below(thread, 3)),
					     bit * below(thread, 3) } };
	case DRM_PTO_BO_USERPTR:
		return (union args){ .userptr = { (uintptr_t)thread->memory->lent,
						  getpagesize() << below(thread, 3), bit } };
	default:
		return (union args){ .op = { ctx } };
	}
}

static bool is_documented(int error)
{
	static const int errors[] = {
		0, EINVAL, ENOENT, EFAULT, E2BIG, EEXIST, ENOSPC, ENOMEM, EACCES, EBUSY, ESTALE,
		ENODATA, EIO, EBADF, EPERM,
	};

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		if (error == -errors[i])
			return true;
	}
	return false;
}

static void fuzz_once(struct thread *thread)
{
	unsigned int nr = below(thread, 3) ? below(thread, IOCTLS) : DRM_PTO_SUBMIT;
	uint32_t *ctx = &thread->contexts[below(thread, 4)];
	unsigned long request = requests[nr];
	int fd = thread->client->fd, ret;
	union args args;

	fill_arrays(thread);
	args = plausible(thread, nr, *ctx);
	spoil(thread, &args, _IOC_SIZE(request));
	/* As a program built with an older header would. */
	if (!below(thread, 50))
		request -= 8UL << _IOC_SIZESHIFT;
	if (nr == DRM_PTO_JOB_WAIT && args.wait.deadline_ns > now() + 5 * MS)
		args.wait.deadline_ns = now() + 5 * MS;

	ret = call(fd, request, &args);
	must(is_documented(ret));
	thread->calls[nr]++;
	thread->successes[nr] += !ret;
	if (ret || request != requests[nr])
		return;

	if (nr == DRM_PTO_JOB_EXPORT)
		close(args.export.fd);
	else if (nr == DRM_PTO_CTX_CREATE)
		CALL(fd, CTX_DESTROY, ctx_op,
		     .ctx = __atomic_exchange_n(ctx, args.ctx_create.ctx, __ATOMIC_RELAXED));
	else if (nr == DRM_PTO_BO_CREATE || nr == DRM_PTO_BO_USERPTR)
		drmCloseBufferHandle(fd, 3 + below(thread, 4));
}

static void *fuzz(void *data)
{
	struct thread *thread = data;

	while (now() < thread->end)
		fuzz_once(thread);
	return NULL;
}

/* Each round has a new file, which is closed with whatever it then has in flight. */
static void fuzz_round(struct thread *threads)
{
	struct client client = client_open(0);
	pthread_t ids[THREADS];
	uint32_t contexts[4];

	for (int i = 0; i < 4; i++)
		contexts[i] = i < 2 || !can_pause(&client) ?
			      ctx_create(client.fd, i % client.info.num_cores, 0) :
			      sibling_with(&client, DRM_PTO_CTX_LONG_RUNNING).ctx;
	for (uint32_t i = 0, handle; i < SYNCOBJS; i++)
		must(!drmSyncobjCreate(client.fd, DRM_SYNCOBJ_CREATE_SIGNALED, &handle));

	for (int i = 0; i < THREADS; i++) {
		threads[i].client = &client;
		threads[i].contexts = contexts;
		threads[i].end = now() + ROUND;
		must(!pthread_create(&ids[i], NULL, fuzz, &threads[i]));
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
	client_close(&client);
}

/* Counts the calls, and says whether every ioctl has succeeded at least once. */
static bool covers_all(const struct thread *threads, bool pauses, long *calls)
{
	bool all = true;

	*calls = 0;
	for (int nr = 0; nr < IOCTLS; nr++) {
		long successes = 0;

		for (int i = 0; i < THREADS; i++) {
			*calls += threads[i].calls[nr];
			successes += threads[i].successes[nr];
		}
		all &= successes > 0 ||
		       (!pauses && (nr == DRM_PTO_JOB_PAUSE || nr == DRM_PTO_JOB_CONTINUE));
	}
	return all;
}

TEST_F_TIMEOUT(pto, fuzz, 3600)
{
	int64_t end = now() + (atol(getenv("PTO_FUZZ_SECONDS") ?: "0") ?: DEFAULT_SECONDS) * SECOND;
	uint64_t seed = atol(getenv("PTO_SEED") ?: "1");
	struct thread threads[THREADS] = {};
	bool pauses = can_pause(&self->a);
	long calls;

	REQUIRE(set_parameter("job_timeout_ms", 20), return, NEEDS_ROOT);
	ASSERT_TRUE(set_parameter("user_memory_mb", 64) && set_parameter("time_slice_ms", 1));

	for (int i = 0; i < THREADS; i++) {
		threads[i].seed = next_random(&seed);
		threads[i].eventfd = eventfd(0, 0);
		threads[i].memory = mmap((void *)(ARENA + i * (ARENA_STRIDE + 0x30000)),
					 sizeof(struct fuzzer), PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANON, -1, 0);
		ASSERT_NE(MAP_FAILED, threads[i].memory);
	}

	/* A slow machine gets longer to reach every ioctl. */
	while (now() < end || (!covers_all(threads, pauses, &calls) && now() < end + PATIENCE))
		fuzz_round(threads);
	EXPECT_TRUE(covers_all(threads, pauses, &calls));
	TH_LOG("%ld calls", calls);

	/* Nothing that a client does may cost another its context. */
	ASSERT_TRUE(set_parameter("job_timeout_ms", LONG_TIMEOUT_MS));
	EXPECT_TRUE(works(&self->a));
	client_close(&self->a);
	EXPECT_TRUE(eventually(card_is_unused(0)));
	EXPECT_TRUE(eventually(!number_after(read_text("/proc/self/status"), "VmPin:")));
}

TEST_HARNESS_MAIN
