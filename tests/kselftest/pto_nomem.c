// SPDX-License-Identifier: GPL-2.0-only
/* Each allocation in a client's life fails in its turn, on a kernel that can inject that. */

#include "lib/fixture.h"

#define FAIL_NTH	"/proc/thread-self/fail-nth"

/* One allocation fails, so a call that is refused must work when it is made again. */
#define SURVIVE(expression) ({				\
	int __tries = 0;				\
	int64_t __ret;					\
							\
	do {						\
		__ret = (expression);			\
	} while (__ret == -ENOMEM && !__tries++);	\
	refusals += __tries;				\
	must(__ret >= 0);				\
	__ret;						\
})

static int refusals;
/* Enough for a head and a large page, which are mapped for DMA apart. */
static uint64_t *own_memory;

static int or_errno(int ret)
{
	return ret < 0 ? -errno : ret;
}

static bool let_allocations_fail(bool allow)
{
	static const char *const filters[] = {
		"failslab/ignore-gfp-wait",
		"fail_page_alloc/ignore-gfp-wait",
		"fail_page_alloc/ignore-gfp-highmem",
		"fail_page_alloc/min-order",
		"failslab/verbose",
		"fail_page_alloc/verbose",
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (!write_text(path_of("/sys/kernel/debug/%s", filters[i]), allow ? "0" : "1"))
			return false;
	}
	return true;
}

static void import(int fd, int dmabuf, uint64_t address, uint64_t size, uint32_t rights)
{
	uint32_t handle;

	SURVIVE(or_errno(drmPrimeFDToHandle(fd, dmabuf, &handle)));
	SURVIVE(map(fd, handle, address, size, rights));
}

/* Has a job saved and restored, which allocates its image. */
static void move(struct client *client, uint64_t value)
{
	struct drm_pto_ctx_create ctx = { .flags = DRM_PTO_CTX_LONG_RUNNING };
	struct drm_pto_launch launch = launch_of(STORE, WORD(1), value);

	SURVIVE(call(client->fd, DRM_IOCTL_PTO_CTX_CREATE, &ctx));
	client->ctx = ctx.ctx;
	must(SURVIVE(submit_for(client, &launch, 0)) == 1);
	must(wait_for_pause(client, 1).outcome == DRM_PTO_JOB_PAUSED);
	SURVIVE(job_continue(client, 1, DRM_PTO_RUN_MOVE, 0));
	must(outcome(client, 1) == DRM_PTO_JOB_DONE);
}

/* Passes @value through a trap and a buffer of its own, to the first word of @data. */
static void live(const char *node, int code, int data, uint64_t value, bool pauses)
{
	static char image[64 << 10];
	struct drm_pto_reg_write write = { .reg = A1, .value = value };
	struct drm_pto_launch launch = launch_of(TRAP, SPARE, 0);
	struct drm_pto_bo_create bo = { .size = PAGE };
	struct drm_pto_ctx_create ctx = {};
	struct drm_pto_sync syncs[2] = {};
	struct drm_pto_job_export export;
	struct client b = {};
	uint32_t handle;

	memset(image, 0, sizeof(image));
	b.fd = SURVIVE(or_errno(open(node, O_RDWR)));
	import(b.fd, code, CODE, PROGRAMS_SIZE, DRM_PTO_MAP_EXEC);
	import(b.fd, data, DATA, DATA_SIZE, RW);
	SURVIVE(call(b.fd, DRM_IOCTL_PTO_BO_CREATE, &bo));
	SURVIVE(map(b.fd, bo.handle, SPARE, PAGE, RW));
	handle = SURVIVE(userptr(b.fd, own_memory, getpagesize() + LARGE, 0));
	SURVIVE(map(b.fd, handle, SPARE + LARGE - getpagesize(), getpagesize() + LARGE, RW));
	SURVIVE(call(b.fd, DRM_IOCTL_PTO_CTX_CREATE, &ctx));
	b.ctx = ctx.ctx;

	SURVIVE(or_errno(drmSyncobjCreate(b.fd, DRM_SYNCOBJ_CREATE_SIGNALED, &syncs[0].handle)));
	syncs[1] = (struct drm_pto_sync){ syncs[0].handle, DRM_PTO_SYNC_SIGNAL, 1 };
	must(SURVIVE(submit_launch(&b, &launch, ARRAY(syncs, 2))) == 1);
	must(outcome(&b, 1) == DRM_PTO_JOB_TRAPPED);
	SURVIVE(CALL(b.fd, CTX_READ_STATE, ctx_read_state, .ctx = b.ctx,
		     .pointer = (uintptr_t)image, .size = sizeof(image)));
	must(SURVIVE(resume(&b, 1, ARRAY(&write, 1))) == 2);

	export = (struct drm_pto_job_export){ .ctx = b.ctx, .job = 2 };
	SURVIVE(call(b.fd, DRM_IOCTL_PTO_JOB_EXPORT, &export));
	must(outcome(&b, SURVIVE(submit(&b, COPY, DATA, SPARE + 8))) == DRM_PTO_JOB_DONE);
	must(outcome(&b, SURVIVE(submit(&b, STORE, SPARE + LARGE, value))) == DRM_PTO_JOB_DONE);
	must(own_memory[getpagesize() / 8] == value);
	/* Close lets go later, and the next life must not find RLIMIT_MEMLOCK used up. */
	must(!unmap(b.fd, SPARE + LARGE / 2, 2 * LARGE));
	if (pauses)
		move(&b, value);
	close(export.fd);
	close(b.fd);
}

TEST_F_TIMEOUT(pto, every_allocation_may_fail, 800)
{
	int fail_nth = open(FAIL_NTH, O_RDWR), code, data, nth = 0;
	struct client *a = &self->a, exporter;
	char left[16] = "0";

	REQUIRE(fail_nth >= 0 && let_allocations_fail(true), return,
		"needs CONFIG_FAILSLAB and CONFIG_FAIL_PAGE_ALLOC, and root");

	/* Another card's buffers are foreign to this one. */
	exporter = client_open(card_address(1) ? 1 : 0);
	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, a->code.handle, 0, &code));
	ASSERT_EQ(0, drmPrimeHandleToFD(exporter.fd, exporter.buffer.handle, DRM_RDWR, &data));

	own_memory = host_memory(2 * LARGE, MADV_HUGEPAGE);
	memset(own_memory, 0, 2 * LARGE);
	own_memory += (LARGE - getpagesize()) / 8;

	/* The count is zero once it has struck. */
	while (!atoi(left)) {
		const char *count = path_of("%d", ++nth);

		ASSERT_LT(0, write(fail_nth, count, strlen(count)));
		live(self->node, code, data, nth, can_pause(a));
		ASSERT_LT(0, pread(fail_nth, left, sizeof(left) - 1, 0));
		ASSERT_EQ(1, write(fail_nth, "0", 1));
		ASSERT_EQ(nth, exporter.data[0]);
		ASSERT_TRUE(!can_pause(a) || exporter.data[1] == (uint64_t)nth);
	}
	let_allocations_fail(false);
	TH_LOG("%d allocations, %d refusals", nth - 1, refusals);
	EXPECT_LT(20, refusals);

	client_close(&exporter);
	client_close(a);
	EXPECT_TRUE(eventually(card_is_unused(0)));
	EXPECT_TRUE(eventually(!number_after(read_text("/proc/self/status"), "VmPin:")));
}

TEST_HARNESS_MAIN
