// SPDX-License-Identifier: GPL-2.0-only
/* Buffers, mappings and dma-buf. */

#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/fixture.h"

/* Runs a job that is to fault, and returns the kind of its trap. */
static int fault_of(const struct client *client, int64_t job)
{
	struct trap trap;

	if (outcome(client, job) != DRM_PTO_JOB_TRAPPED)
		return DRM_PTO_TRAP_NONE;

	trap = trap_get(client);
	must(!discard(client, trap.head.seq));
	return trap.pe[0].kind;
}

TEST_F(pto, first_and_last_pages_can_be_used)
{
	uint64_t last = (1ULL << self->a.info.va_bits) - PAGE;
	struct client *a = &self->a;

	ASSERT_EQ(0, map(a->fd, a->buffer.handle, 0, PAGE, RW));
	ASSERT_EQ(0, map(a->fd, a->buffer.handle, last, PAGE, RW));
	a->data[0] = 77;
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, COPY, last + PAGE - 8, 0));
	EXPECT_EQ(77, a->data[PAGE / 8 - 1]);
}

TEST_F(pto, mapping_spans_page_tables_from_an_offset)
{
	enum { SIZE = 6 << 20, OFFSET = 3 * PAGE };
	uint64_t address = (1ULL << 39) - (3 << 20);
	struct client *a = &self->a;
	struct buffer big = new_buffer(a->fd, OFFSET + SIZE + PAGE);

	ASSERT_EQ(0, CALL(a->fd, VM_MAP, vm_map, .handle = big.handle, .flags = RW,
			  .address = address, .offset = OFFSET, .size = SIZE));
	for (uint64_t at = 0; at < SIZE; at += SIZE / 12) {
		ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, address + at, at + 1));
		EXPECT_EQ(at + 1, big.words[(OFFSET + at) / 8]);
	}
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, address - 8, 1)));
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, address + SIZE, 1)));
}

TEST_F(pto, each_right_is_enforced_alone)
{
	struct client *a = &self->a;
	struct buffer page = new_buffer(a->fd, PAGE);
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 1);

	memcpy(page.words, program_code + STORE * PROGRAM_STRIDE, program_size[STORE]);
	launch.code_address = SPARE;
	launch.entry = SPARE;

	for (uint32_t rights = 1; rights < 8; rights++) {
		ASSERT_EQ(0, map(a->fd, page.handle, SPARE, PAGE, rights));
		EXPECT_EQ(rights & DRM_PTO_MAP_READ ? 0 : DRM_PTO_TRAP_DATA_PAGE,
			  fault_of(a, submit(a, COPY, WORD(0), SPARE)));
		page.words[256] = 0;
		EXPECT_EQ(rights & DRM_PTO_MAP_WRITE ? 0 : DRM_PTO_TRAP_DATA_PAGE,
			  fault_of(a, submit(a, STORE, SPARE + 2048, 1)));
		EXPECT_EQ(!!(rights & DRM_PTO_MAP_WRITE), page.words[256]);
		EXPECT_EQ(rights & DRM_PTO_MAP_EXEC ? 0 : DRM_PTO_TRAP_INSTRUCTION_PAGE,
			  fault_of(a, submit_launch(a, &launch, NO_ARRAY)));
		ASSERT_EQ(0, unmap(a->fd, SPARE, PAGE));
	}
}

/* CVE-2022-0330 */
TEST_F(pto, unmap_leaves_no_stale_translation)
{
	struct client *a = &self->a;

	for (uint32_t core = 0; core < a->info.num_cores; core++) {
		struct client on_core = sibling(a, core, 0);
		struct buffer old = new_buffer(a->fd, PAGE), new;

		ASSERT_EQ(0, map(a->fd, old.handle, SPARE, PAGE, RW));
		ASSERT_EQ(DRM_PTO_JOB_DONE, run(&on_core, STORE, SPARE, 1));
		ASSERT_EQ(0, unmap(a->fd, SPARE, PAGE));
		free_buffer(a->fd, &old);

		new = new_buffer(a->fd, PAGE);
		EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE,
			  fault_of(&on_core, submit(&on_core, STORE, SPARE, 2)));
		EXPECT_EQ(0, new.words[0]);
	}
}

/* The next file is likely to get the same page for its root, by which the TLB is tagged. */
TEST_F(pto, close_leaves_no_stale_translation)
{
	for (int round = 0; round < 8; round++) {
		struct client b = client_open(0);

		EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(&b, submit(&b, STORE, SPARE, 1)));
		ASSERT_EQ(0, map(b.fd, b.buffer.handle, SPARE, PAGE, RW));
		ASSERT_EQ(DRM_PTO_JOB_DONE, run(&b, STORE, SPARE, 1));
		EXPECT_EQ(1, b.data[0]);
		client_close(&b);
		usleep(10 * 1000);
	}
}

TEST_F(pto, unmap_under_a_running_job_faults_it)
{
	struct client *a = &self->a;
	int64_t job = gate_shut(a);

	ASSERT_EQ(0, unmap(a->fd, DATA, DATA_SIZE));
	free_buffer(a->fd, &a->buffer);
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, job));
}

TEST_F(pto, mapping_keeps_a_closed_buffer)
{
	struct client *a = &self->a;
	struct buffer page = new_buffer(a->fd, PAGE);
	int64_t job;

	page.words[0] = 99;
	ASSERT_EQ(0, map(a->fd, page.handle, SPARE, PAGE, RW));
	gate_shut(a);
	job = submit(a, COPY, WORD(0), SPARE);
	free_buffer(a->fd, &page);
	gate_open(a);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, job));
	EXPECT_EQ(99, a->data[0]);
}

TEST_F(pto, one_unmap_takes_several_mappings)
{
	struct client *a = &self->a;

	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, map(a->fd, a->buffer.handle, SPARE << i, PAGE, RW));
	ASSERT_EQ(0, unmap(a->fd, SPARE, 2 * SPARE));
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, SPARE, 1)));
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, 2 * SPARE, 1)));
	EXPECT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, 4 * SPARE, 1));
}

TEST_F(pto, dma_buf_goes_between_files)
{
	struct client *a = &self->a, b = client_open(0);
	uint64_t *words;
	uint32_t handle;
	int dmabuf;

	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, a->buffer.handle, DRM_RDWR, &dmabuf));
	ASSERT_EQ(0, drmPrimeFDToHandle(b.fd, dmabuf, &handle));
	ASSERT_EQ(0, map(b.fd, handle, SPARE, DATA_SIZE, RW));
	words = mmap(NULL, DATA_SIZE, PROT_READ, MAP_SHARED, dmabuf, 0);
	ASSERT_NE(MAP_FAILED, words);

	client_close(a);
	close(dmabuf);
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(&b, STORE, SPARE + PAGE, 5));
	EXPECT_EQ(5, words[PAGE / 8]);
}

TEST_F(pto, dma_buf_of_another_driver_is_imported)
{
	int memory = memfd_create("pto", MFD_ALLOW_SEALING), udmabuf = open("/dev/udmabuf", O_RDWR);
	struct udmabuf_create create = { .memfd = memory, .size = DATA_SIZE };
	struct drm_pto_bo_info info = {};
	struct client *a = &self->a;
	uint64_t word;
	int dmabuf;

	REQUIRE(udmabuf >= 0, return, "needs /dev/udmabuf");
	ASSERT_EQ(0, ftruncate(memory, DATA_SIZE));
	ASSERT_EQ(0, fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK));
	dmabuf = ioctl(udmabuf, UDMABUF_CREATE, &create);
	ASSERT_EQ(0, drmPrimeFDToHandle(a->fd, dmabuf, &info.handle));
	close(dmabuf);

	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_BO_INFO, &info));
	EXPECT_EQ(DATA_SIZE, info.size);
	EXPECT_EQ(0, info.mmap_offset);
	ASSERT_EQ(0, CALL(a->fd, VM_MAP, vm_map, .handle = info.handle, .flags = RW,
			  .address = SPARE, .offset = PAGE, .size = 2 * PAGE));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, SPARE + PAGE, 6));
	ASSERT_EQ(8, pread(memory, &word, 8, 2 * PAGE));
	EXPECT_EQ(6, word);

	ASSERT_EQ(0, drmPrimeHandleToFD(a->fd, info.handle, 0, &dmabuf));
	EXPECT_EQ(DATA_SIZE, lseek(dmabuf, 0, SEEK_END));
}

TEST_HARNESS_MAIN
