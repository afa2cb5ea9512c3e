// SPDX-License-Identifier: GPL-2.0-only
/* Every refusal of every ioctl, and the extension rules. */

#include <sys/eventfd.h>
#include <sys/resource.h>

#include "lib/fixture.h"

#define BAD_HANDLE	12345
#define BAD_POINTER	8
#define BAD_FLAG	0x80000000

/* Expects an error from the call in @args, once @change has been made to a copy, called bad. */
#define REFUSES(error, name, args, change)					\
	do {									\
		typeof(args) bad = (args);					\
										\
		(change);							\
		EXPECT_EQ(-(error), call(self->a.fd, DRM_IOCTL_PTO_##name, &bad))	\
			TH_LOG("with %s", #change);				\
	} while (0)

#define REFUSES_LAUNCH(change)							\
	do {									\
		struct drm_pto_launch bad = launch_of(STORE, WORD(0), 1);	\
										\
		(change);							\
		EXPECT_EQ(-EINVAL, submit_launch(&self->a, &bad, NO_ARRAY))	\
			TH_LOG("with %s", #change);				\
	} while (0)

TEST_F(pto, query)
{
	struct drm_pto_device_info info;
	struct drm_pto_query args = { .pointer = (uintptr_t)&info, .size = sizeof(info) };

	REFUSES(EINVAL, QUERY, args, bad.type = 3);
	REFUSES(EINVAL, QUERY, args, bad.type = DRM_PTO_QUERY_SCHED + 1);
	REFUSES(ENOENT, QUERY, args, bad.type = DRM_PTO_QUERY_SCHED);
	REFUSES(EINVAL, QUERY, args, bad.index = 1);
	REFUSES(EINVAL, QUERY, args, bad.pad = 1);
	REFUSES(EINVAL, QUERY, args, bad.size = 4097);
	REFUSES(EFAULT, QUERY, args, bad.pointer = BAD_POINTER);
	EXPECT_EQ(-EINVAL, query(self->a.fd, DRM_PTO_QUERY_CORE, self->a.info.num_cores, NULL, 0));
	EXPECT_EQ(-ENOENT, query(self->a.fd, DRM_PTO_QUERY_CTX, BAD_HANDLE, NULL, 0));
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_QUERY, &args));
	EXPECT_EQ(-EINVAL, call(self->a.fd, DRM_IOCTL_PTO(0x5f, drm_pto_query), &args));
}

/* They would look for a DRM master, which an accel node does not have. */
TEST_F(pto, ioctls_of_a_primary_node)
{
	static const unsigned long requests[] = {
		DRM_IOCTL_GET_UNIQUE, DRM_IOCTL_GET_MAGIC, DRM_IOCTL_SET_MASTER,
		DRM_IOCTL_DROP_MASTER, DRM_IOCTL_GEM_FLINK, DRM_IOCTL_GEM_OPEN,
		DRM_IOCTL_WAIT_VBLANK, DRM_IOCTL_MODE_GETRESOURCES, DRM_IOCTL_MODE_CREATE_DUMB,
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		uint64_t args[16] = {};

		EXPECT_EQ(-EACCES, call(self->a.fd, requests[i], args))
			TH_LOG("with request %#lx", requests[i]);
	}
	EXPECT_TRUE(!isatty(self->a.fd) && errno == ENOTTY);
	EXPECT_TRUE(works(&self->a));
}

TEST_F(pto, timeout_parameter)
{
	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	EXPECT_FALSE(set_parameter("job_timeout_ms", 0));
	EXPECT_FALSE(set_parameter("job_timeout_ms", 3600 * 1000 + 1));
	EXPECT_FALSE(set_parameter("time_slice_ms", 0));
	EXPECT_EQ(LONG_TIMEOUT_MS, get_parameter("job_timeout_ms"));
}

TEST_F(pto, buffers)
{
	struct drm_pto_bo_create create = { .size = 1 };
	struct drm_pto_bo_info info = { .handle = self->a.buffer.handle };

	REFUSES(EINVAL, BO_CREATE, create, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, BO_CREATE, create, bad.size = 0);
	REFUSES(EINVAL, BO_CREATE, create, bad.size = self->a.info.max_bo_size + 1);
	REFUSES(EINVAL, BO_CREATE, create, bad.size = 1ULL << 63);
	REFUSES(EINVAL, BO_CREATE, create, bad.size = UINT64_MAX);
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_BO_CREATE, &create));
	EXPECT_EQ(sysconf(_SC_PAGESIZE), create.size);

	REFUSES(EINVAL, BO_INFO, info, bad.pad = 1);
	REFUSES(ENOENT, BO_INFO, info, bad.handle = BAD_HANDLE);
	info.handle = create.handle;
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_BO_INFO, &info));
	EXPECT_EQ(create.size, info.size);
	EXPECT_EQ(create.mmap_offset, info.mmap_offset);
}

TEST_F(pto, userptr)
{
	size_t page = getpagesize();
	char *memory = (char *)host_memory(4 * page, MADV_NORMAL);
	struct drm_pto_bo_userptr args = { (uintptr_t)memory, 2 * page };
	struct drm_pto_bo_info info = { .mmap_offset = 1 };
	int fd = self->a.fd, dmabuf;

	EXPECT_TRUE(self->a.info.features & DRM_PTO_FEATURE_USERPTR);
	ASSERT_EQ(0, mprotect(memory + 2 * page, page, PROT_READ));
	ASSERT_EQ(0, munmap(memory + 3 * page, page));
	REFUSES(EINVAL, BO_USERPTR, args, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, BO_USERPTR, args, bad.pointer += 8);
	REFUSES(EINVAL, BO_USERPTR, args, bad.size -= 8);
	REFUSES(EINVAL, BO_USERPTR, args, bad.size = 0);
	REFUSES(EINVAL, BO_USERPTR, args, bad.size = self->a.info.max_bo_size + page);
	REFUSES(EINVAL, BO_USERPTR, args, bad.size = -page);
	REFUSES(EFAULT, BO_USERPTR, args, bad.pointer = 0);
	REFUSES(EFAULT, BO_USERPTR, args, bad.pointer = -page);
	REFUSES(EFAULT, BO_USERPTR, args, bad.pointer = -4 * page);
	REFUSES(EFAULT, BO_USERPTR, args, bad.size = 3 * page);
	args.flags = DRM_PTO_USERPTR_READ_ONLY;
	args.size = 3 * page;
	REFUSES(EFAULT, BO_USERPTR, args, bad.size = 4 * page);
	EXPECT_EQ(0, number_after(read_text("/proc/self/status"), "VmPin:"));

	ASSERT_EQ(0, call(fd, DRM_IOCTL_PTO_BO_USERPTR, &args));
	EXPECT_EQ(-EACCES, map(fd, args.handle, SPARE, PAGE, RW));
	EXPECT_EQ(-EACCES, map(fd, args.handle, SPARE, PAGE, DRM_PTO_MAP_WRITE));
	EXPECT_EQ(-EINVAL, map(fd, args.handle, SPARE, 4 * page, DRM_PTO_MAP_READ));
	EXPECT_TRUE(drmPrimeHandleToFD(fd, args.handle, 0, &dmabuf) && errno == EPERM);
	info.handle = args.handle;
	EXPECT_EQ(0, call(fd, DRM_IOCTL_PTO_BO_INFO, &info));
	EXPECT_EQ(3 * page, info.size);
	EXPECT_EQ(0, info.mmap_offset);
}

TEST_F(pto, map)
{
	uint64_t end = 1ULL << self->a.info.va_bits;
	struct drm_pto_vm_map args = {
		.handle = self->a.buffer.handle,
		.flags = RW,
		.address = SPARE,
		.size = 2 * PAGE,
	};

	REFUSES(ENOENT, VM_MAP, args, bad.handle = BAD_HANDLE);
	REFUSES(EINVAL, VM_MAP, args, bad.flags = 0);
	REFUSES(EINVAL, VM_MAP, args, bad.flags |= BAD_FLAG);
	REFUSES(EINVAL, VM_MAP, args, bad.address++);
	REFUSES(EINVAL, VM_MAP, args, bad.address = end - PAGE);
	REFUSES(EINVAL, VM_MAP, args, bad.address = -PAGE);
	REFUSES(EINVAL, VM_MAP, args, bad.offset = 8);
	REFUSES(EINVAL, VM_MAP, args, bad.offset = self->a.buffer.size - PAGE);
	REFUSES(EINVAL, VM_MAP, args, bad.offset = -PAGE);
	REFUSES(EINVAL, VM_MAP, args, bad.size = 0);
	REFUSES(EINVAL, VM_MAP, args, bad.size = PAGE + 1);
	REFUSES(EINVAL, VM_MAP, args, bad.size = 1ULL << 32);
	REFUSES(EINVAL, VM_MAP, args, bad.size = 1ULL << 63);
	REFUSES(EEXIST, VM_MAP, args, bad.address = DATA - PAGE);
	REFUSES(EEXIST, VM_MAP, args, bad.address = DATA + DATA_SIZE - PAGE);
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_VM_MAP, &args));
}

TEST_F(pto, unmap)
{
	struct drm_pto_vm_unmap args = { .address = DATA, .size = DATA_SIZE };

	REFUSES(EINVAL, VM_UNMAP, args, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, VM_UNMAP, args, bad.pad = 1);
	REFUSES(EINVAL, VM_UNMAP, args, bad.size = 0);
	REFUSES(EINVAL, VM_UNMAP, args, bad.size++);
	REFUSES(EINVAL, VM_UNMAP, args, bad.size = -PAGE);
	REFUSES(EINVAL, VM_UNMAP, args, bad.size = 1ULL << 63);
	REFUSES(EINVAL, VM_UNMAP, args, bad.size -= PAGE);
	REFUSES(EINVAL, VM_UNMAP, args, bad.address += PAGE);
	REFUSES(ENOENT, VM_UNMAP, args, bad.address = SPARE);
	/* A refused range takes none of the mappings that it holds whole. */
	EXPECT_EQ(-EINVAL, unmap(self->a.fd, 0, DATA + PAGE));
	EXPECT_TRUE(works(&self->a));
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_VM_UNMAP, &args));
}

TEST_F(pto, contexts)
{
	struct drm_pto_ctx_create plain = {};
	struct drm_pto_ctx_create both = { .flags = DRM_PTO_CTX_PIN_CORE | DRM_PTO_CTX_FAR_ROUTE };
	struct drm_pto_ctx_set_route route = { .ctx = self->a.ctx, .flags = DRM_PTO_CTX_FAR_ROUTE };
	struct drm_pto_ctx_op op = { .ctx = self->a.ctx };

	REFUSES(EINVAL, CTX_CREATE, plain, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, CTX_CREATE, plain, bad.pad = 1);
	REFUSES(EINVAL, CTX_CREATE, plain, bad.priority = 2);
	REFUSES(EINVAL, CTX_CREATE, plain, bad.priority = -2);
	REFUSES(EINVAL, CTX_CREATE, plain, bad.core = 1);
	REFUSES(EINVAL, CTX_CREATE, plain, bad.far_core = 1);
	REFUSES(EACCES, CTX_CREATE, plain, bad.priority = DRM_PTO_PRIORITY_HIGH);
	REFUSES(EINVAL, CTX_CREATE, both, bad.core = self->a.info.num_cores);
	REFUSES(EINVAL, CTX_CREATE, both, bad.far_core = DRM_PTO_MAX_FAR_CORE);

	REFUSES(ENOENT, CTX_SET_ROUTE, route, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, CTX_SET_ROUTE, route, bad.flags = DRM_PTO_CTX_PIN_CORE);
	REFUSES(EINVAL, CTX_SET_ROUTE, route, bad.pad = 1);
	REFUSES(EINVAL, CTX_SET_ROUTE, route, bad.far_core = DRM_PTO_MAX_FAR_CORE);
	REFUSES(EINVAL, CTX_SET_ROUTE, route, (bad.flags = 0, bad.far_core = 1));

	REFUSES(ENOENT, CTX_CANCEL, op, bad.ctx = 0);
	REFUSES(EINVAL, CTX_CANCEL, op, bad.flags = BAD_FLAG);
	REFUSES(ENOENT, CTX_DESTROY, op, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, CTX_DESTROY, op, bad.flags = BAD_FLAG);
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_CTX_DESTROY, &op));
	EXPECT_EQ(-ENOENT, call(self->a.fd, DRM_IOCTL_PTO_CTX_DESTROY, &op));
	EXPECT_EQ(-ENOENT, submit(&self->a, EMPTY, 0, 0));
}

TEST_F(pto, read_state)
{
	struct drm_pto_ctx_read_state args = { .ctx = self->a.ctx, .size = UINT64_MAX };
	char small[8] = "intact";

	REFUSES(ENOENT, CTX_READ_STATE, args, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, CTX_READ_STATE, args, bad.flags = BAD_FLAG);
	REFUSES(EFAULT, CTX_READ_STATE, args, bad.pointer = BAD_POINTER);

	args.pointer = (uintptr_t)small;
	args.size = sizeof(small);
	ASSERT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_CTX_READ_STATE, &args));
	EXPECT_GT(args.image_size, sizeof(small));
	EXPECT_STREQ("intact", small);

	gate_shut(&self->a);
	EXPECT_EQ(-EBUSY, call(self->a.fd, DRM_IOCTL_PTO_CTX_READ_STATE, &args));
}

TEST_F(pto, launch)
{
	REFUSES_LAUNCH(bad.flags = BAD_FLAG);
	REFUSES_LAUNCH(bad.pe_mask = 0);
	REFUSES_LAUNCH(bad.pe_mask = 0x10);
	REFUSES_LAUNCH(bad.entry -= 2);
	REFUSES_LAUNCH(bad.entry += bad.code_size + 2);
	REFUSES_LAUNCH(bad.code_size = self->a.info.max_code_size + 1);
	REFUSES_LAUNCH(bad.code_size = 1ULL << 63);
	REFUSES_LAUNCH((bad.code_address = -2, bad.entry = -2));
	REFUSES_LAUNCH((bad.entry = (1ULL << self->a.info.va_bits) - 2,
			bad.code_address = bad.entry));
	REFUSES_LAUNCH(bad.feature_map.height = 1);
	REFUSES_LAUNCH((bad.flags = DRM_PTO_LAUNCH_FEATURE_MAP, bad.feature_map.pad = 1));
	REFUSES_LAUNCH((bad.flags = DRM_PTO_LAUNCH_FEATURE_MAP, bad.feature_map.layout = 2));
	REFUSES_LAUNCH((bad.flags = DRM_PTO_LAUNCH_FEATURE_MAP, bad.feature_map.transposed = 2));
	EXPECT_EQ(0, ctx_info(&self->a).last_job);
}

TEST_F(pto, submit)
{
	struct {
		struct drm_pto_launch known;
		uint64_t future;
	} launch = { launch_of(STORE, WORD(0), 1), 1 };
	struct drm_pto_submit args = submit_of(&self->a, &launch.known);

	REFUSES(ENOENT, SUBMIT, args, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, SUBMIT, args, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, SUBMIT, args, bad.pad = 1);
	REFUSES(EINVAL, SUBMIT, args, bad.flags = DRM_PTO_RUN_PAUSE_AFTER);
	REFUSES(EINVAL, SUBMIT, args, bad.pause_after = 1);
	REFUSES(EFAULT, SUBMIT, args, bad.launch = BAD_POINTER);
	REFUSES(EINVAL, SUBMIT, args, bad.launch_size--);
	REFUSES(EINVAL, SUBMIT, args, bad.launch_size = 4097);
	REFUSES(E2BIG, SUBMIT, args, bad.launch_size = sizeof(launch));
	REFUSES(EINVAL, SUBMIT, args, bad.trace.address = 1);
	REFUSES(EINVAL, SUBMIT, args, bad.trace.size = 1);
	REFUSES(EINVAL, SUBMIT, args, bad.trace.size = 1ULL << 63);
	REFUSES(EINVAL, SUBMIT, args, (bad.trace.address = PAGE, bad.trace.size = -PAGE));

	/* A later header's longer launch is fine while what we do not know of it is zero. */
	launch.future = 0;
	args.launch_size = sizeof(launch);
	ASSERT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_SUBMIT, &args));
	EXPECT_EQ(1, args.job);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&self->a, 1));
}

TEST_F(pto, syncs)
{
	uint32_t empty = syncobj_create(self->a.fd);
	struct drm_pto_sync syncs[3] = { { empty, DRM_PTO_SYNC_SIGNAL }, { empty } };
	struct drm_pto_launch launch = launch_of(EMPTY, 0, 0);
	struct drm_pto_submit args = submit_of(&self->a, &launch);

	args.syncs = ARRAY(syncs, 1);
	REFUSES(EFAULT, SUBMIT, args, bad.syncs.pointer = BAD_POINTER);
	REFUSES(EINVAL, SUBMIT, args, bad.syncs.count = self->a.info.max_syncs + 1);
	REFUSES(EINVAL, SUBMIT, args, bad.syncs.count = UINT32_MAX);
	REFUSES(EINVAL, SUBMIT, args, bad.syncs.stride--);
	REFUSES(EINVAL, SUBMIT, args, bad.syncs.stride = 4097);
	REFUSES(E2BIG, SUBMIT, args, bad.syncs.stride *= 2);

	args.syncs.count = 2;
	REFUSES(EINVAL, SUBMIT, args, syncs[1].point = 0);
	REFUSES(EINVAL, SUBMIT, args, syncs[1].point = 5);
	REFUSES(EINVAL, SUBMIT, args, syncs[1].flags = BAD_FLAG);
	REFUSES(ENOENT, SUBMIT, args, syncs[1] = (struct drm_pto_sync){ BAD_HANDLE });
	REFUSES(ENOENT, SUBMIT, args, syncs[1].flags = DRM_PTO_SYNC_SIGNAL);

	/* None of those has given the first syncobj a fence. */
	EXPECT_EQ(-EINVAL, drmSyncobjWait(self->a.fd, &empty, 1, 0, 0, NULL));
}

TEST_F(pto, wait_and_export)
{
	struct drm_pto_job_status status;
	struct drm_pto_job_export export = { .ctx = self->a.ctx, .job = 1 };
	struct drm_pto_job_wait wait = {
		.ctx = self->a.ctx,
		.job = 1,
		.status = (uintptr_t)&status,
		.status_size = sizeof(status),
	};

	ASSERT_TRUE(works(&self->a));
	REFUSES(ENOENT, JOB_WAIT, wait, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, JOB_WAIT, wait, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, JOB_WAIT, wait, bad.pad = 1);
	REFUSES(EINVAL, JOB_WAIT, wait, bad.job = 0);
	REFUSES(EINVAL, JOB_WAIT, wait, bad.job = 2);
	REFUSES(EINVAL, JOB_WAIT, wait, bad.job += 1ULL << 32);
	REFUSES(EINVAL, JOB_WAIT, wait, bad.status_size = 4097);
	REFUSES(EFAULT, JOB_WAIT, wait, bad.status = BAD_POINTER);

	REFUSES(ENOENT, JOB_EXPORT, export, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, JOB_EXPORT, export, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, JOB_EXPORT, export, bad.pad = 1);
	REFUSES(EINVAL, JOB_EXPORT, export, bad.job = 2);
	EXPECT_EQ(FD_CLOEXEC, fcntl(job_export(&self->a, 1), F_GETFD));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){}));
	EXPECT_EQ(-EMFILE, call(self->a.fd, DRM_IOCTL_PTO_JOB_EXPORT, &export));
}

TEST_F(pto, notify)
{
	struct drm_pto_job_notify args = { .ctx = self->a.ctx, .job = 1, .fd = eventfd(0, 0) };

	gate_shut(&self->a);
	REFUSES(ENOENT, JOB_NOTIFY, args, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, JOB_NOTIFY, args, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, JOB_NOTIFY, args, bad.pad = 1);
	REFUSES(EINVAL, JOB_NOTIFY, args, bad.job = 2);
	REFUSES(EBADF, JOB_NOTIFY, args, bad.fd = -1);
	REFUSES(EINVAL, JOB_NOTIFY, args, bad.fd = self->a.fd);
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_JOB_NOTIFY, &args));
	EXPECT_EQ(-EBUSY, call(self->a.fd, DRM_IOCTL_PTO_JOB_NOTIFY, &args));
}

/* A fence may never wait for userspace, or for a job that has no timeout. */
TEST_F(pto, pauses_and_fences_do_not_mix)
{
	struct drm_pto_sync signal = { syncobj_create(self->a.fd), DRM_PTO_SYNC_SIGNAL };
	struct drm_pto_launch launch = launch_of(EMPTY, 0, 0);
	struct client *a = &self->a, endless;
	int64_t job = gate_shut(a);

	EXPECT_EQ(-EINVAL, job_pause(a, job));
	EXPECT_EQ(-EINVAL, job_continue(a, job, 0, 0));
	if (!can_pause(a)) {
		EXPECT_EQ(-EINVAL,
			  CALL(a->fd, CTX_CREATE, ctx_create, .flags = DRM_PTO_CTX_LONG_RUNNING));
		return;
	}

	endless = sibling_with(a, DRM_PTO_CTX_LONG_RUNNING);
	EXPECT_EQ(-EINVAL, submit_launch(&endless, &launch, ARRAY(&signal, 1)));
	ASSERT_EQ(1, submit_launch(&endless, &launch, NO_ARRAY));
	EXPECT_EQ(-EINVAL, CALL(a->fd, JOB_EXPORT, job_export, .ctx = endless.ctx, .job = 1));
}

TEST_F(pto, pause_and_continue)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 1);
	struct drm_pto_reg_write write = { .reg = DRM_PTO_NUM_GPRS };
	struct drm_pto_job_continue go = { .job = 1 };
	struct drm_pto_job_pause pause = { .job = 1 };
	struct client endless;

	REQUIRE(can_pause(&self->a), return, NEEDS_PAUSE);

	endless = sibling_with(&self->a, DRM_PTO_CTX_LONG_RUNNING);
	pause.ctx = endless.ctx;
	go.ctx = endless.ctx;
	ASSERT_EQ(DRM_PTO_JOB_PAUSED,
		  wait_for_pause(&endless, submit_for(&endless, &launch, 0)).outcome);
	ASSERT_EQ(2, submit(&endless, EMPTY, 0, 0));

	REFUSES(ENOENT, JOB_PAUSE, pause, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, JOB_PAUSE, pause, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, JOB_PAUSE, pause, bad.job = 3);
	REFUSES(ENOENT, JOB_CONTINUE, go, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, JOB_CONTINUE, go, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, JOB_CONTINUE, go, bad.pause_after = 1);
	REFUSES(EINVAL, JOB_CONTINUE, go, bad.writes = ARRAY(&write, 1));
	REFUSES(ESTALE, JOB_CONTINUE, go, bad.job = 2);

	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_JOB_CONTINUE, &go));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, 2));
	EXPECT_EQ(-ESTALE, call(self->a.fd, DRM_IOCTL_PTO_JOB_CONTINUE, &go));
	EXPECT_EQ(0, call(self->a.fd, DRM_IOCTL_PTO_JOB_PAUSE, &pause));
}

TEST_F(pto, traps)
{
	struct drm_pto_trap get = { .ctx = self->a.ctx };
	struct drm_pto_trap_discard drop = { .ctx = self->a.ctx, .trap_seq = 1 };

	REFUSES(ENODATA, TRAP_GET, get, bad.ctx = self->a.ctx);
	REFUSES(ENODATA, TRAP_GET, get, bad.ctx = 0);
	REFUSES(ESTALE, TRAP_DISCARD, drop, bad.trap_seq = 0);
	EXPECT_EQ(-ESTALE, resume(&self->a, 0, NO_ARRAY));

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&self->a, TRAP, WORD(0), 0));
	EXPECT_EQ(-EBUSY, submit(&self->a, EMPTY, 0, 0));
	REFUSES(ENOENT, TRAP_GET, get, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, TRAP_GET, get, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, TRAP_GET, get, bad.pe_stride = 4097);
	REFUSES(EFAULT, TRAP_GET, get, (bad.pes = BAD_POINTER, bad.pe_stride = 8));
	EXPECT_TRUE(readable(self->a.fd, 0));

	REFUSES(ENOENT, TRAP_DISCARD, drop, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, TRAP_DISCARD, drop, bad.flags = BAD_FLAG);
	REFUSES(ESTALE, TRAP_DISCARD, drop, bad.trap_seq = 2);
	EXPECT_EQ(0, discard(&self->a, 1));
	EXPECT_EQ(-ESTALE, discard(&self->a, 1));
}

TEST_F(pto, resume)
{
	struct drm_pto_reg_write writes[2] = { { .reg = A1 }, { .pe = 1 } };
	struct drm_pto_sync sync = { BAD_HANDLE };
	struct drm_pto_resume args = {
		.ctx = self->a.ctx,
		.trap_seq = 1,
		.writes = ARRAY(writes, 1),
	};

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&self->a, TRAP, WORD(0), 0));
	REFUSES(ENOENT, RESUME, args, bad.ctx = BAD_HANDLE);
	REFUSES(EINVAL, RESUME, args, bad.flags = BAD_FLAG);
	REFUSES(EINVAL, RESUME, args, bad.flags = DRM_PTO_RUN_PAUSE_AFTER);
	REFUSES(EINVAL, RESUME, args, bad.pause_after = 1);
	REFUSES(ESTALE, RESUME, args, bad.trap_seq = 2);
	REFUSES(EINVAL, RESUME, args, bad.trace.size = 1);
	REFUSES(ENOENT, RESUME, args, bad.syncs = ARRAY(&sync, 1));
	REFUSES(EFAULT, RESUME, args, bad.writes.pointer = BAD_POINTER);
	REFUSES(EINVAL, RESUME, args, bad.writes.count = DRM_PTO_MAX_REG_WRITES + 1);
	REFUSES(EINVAL, RESUME, args, bad.writes.stride--);
	REFUSES(E2BIG, RESUME, args, bad.writes.stride *= 2);
	REFUSES(EINVAL, RESUME, args, writes[0].reg = 0);
	REFUSES(EINVAL, RESUME, args, writes[0].reg = DRM_PTO_NUM_GPRS);
	REFUSES(EINVAL, RESUME, args, (writes[0].reg = A1, writes[0].pe = DRM_PTO_NUM_PES));

	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&self->a, resume(&self->a, 1, NO_ARRAY)));
	EXPECT_EQ(-ESTALE, resume(&self->a, 1, NO_ARRAY));
}

TEST_F(pto, resume_past_the_limit_on_jobs)
{
	struct client *a = &self->a, busy = sibling(a, 0, 0);
	int64_t last;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, TRAP, WORD(0), 7));
	last = gate_shut(&busy);
	while (last < a->info.max_jobs) {
		last = submit(&busy, EMPTY, 0, 0);
		ASSERT_LT(0, last);
	}
	EXPECT_EQ(-ENOSPC, resume(a, 1, NO_ARRAY));

	gate_open(&busy);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&busy, last));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 1, NO_ARRAY)));
	EXPECT_EQ(7, a->data[1]);
}

/* Makes a call twice, over different fillings, and says whether it wrote all of @size bytes. */
static bool fills(int fd, unsigned long request, const void *args, uint8_t *out, size_t size)
{
	uint8_t first[PAGE], copy[128];

	for (int filling = 0xaa; filling; filling = filling == 0xaa ? 0x55 : 0) {
		memcpy(first, out, size);
		memset(out, filling, size + 1);
		memcpy(copy, args, _IOC_SIZE(request));
		if (call(fd, request, copy) || out[size] != filling)
			return false;
	}
	return !memcmp(first, out, size);
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

TEST_F(pto, outputs_are_filled_to_the_last_byte)
{
	static const size_t known[] = {
		sizeof(struct drm_pto_device_info),
		sizeof(struct drm_pto_core_info),
		sizeof(struct drm_pto_ctx_info),
	};
	static uint8_t out[PAGE];
	struct drm_pto_job_status *status = (void *)out;
	struct drm_pto_pe_trap *pe = (void *)out;
	struct drm_pto_trap get = { .ctx = self->a.ctx, .pes = (uintptr_t)out, .pe_stride = 128 };
	struct drm_pto_job_wait wait = {
		.ctx = self->a.ctx,
		.job = 1,
		.status = (uintptr_t)out,
		.status_size = 512,
	};
	int fd = self->a.fd;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&self->a, TRAP, WORD(0), 0));
	for (uint32_t type = 0; type < ARRAY_SIZE(known); type++) {
		struct drm_pto_query args = {
			.type = type,
			.index = type == DRM_PTO_QUERY_CTX ? self->a.ctx : 0,
			.pointer = (uintptr_t)out,
			.size = 512,
		};

		EXPECT_TRUE(fills(fd, DRM_IOCTL_PTO_QUERY, &args, out, 512));
		EXPECT_TRUE(is_zero(out + known[type], 512 - known[type]));
		args.size = 8;
		EXPECT_TRUE(fills(fd, DRM_IOCTL_PTO_QUERY, &args, out, 8));
		EXPECT_EQ(0, call(fd, DRM_IOCTL_PTO_QUERY, &args));
		EXPECT_EQ(known[type], args.size);
	}

	EXPECT_TRUE(fills(fd, DRM_IOCTL_PTO_JOB_WAIT, &wait, out, 512));
	EXPECT_TRUE(!status->pad && is_zero(out + sizeof(*status), 512 - sizeof(*status)));

	/* Only PE0 ran, so all after its record is zero. */
	EXPECT_TRUE(fills(fd, DRM_IOCTL_PTO_TRAP_GET, &get, out, 512));
	EXPECT_TRUE(!pe->pad && is_zero(out + sizeof(*pe), 512 - sizeof(*pe)));
}

TEST_HARNESS_MAIN
