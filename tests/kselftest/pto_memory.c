// SPDX-License-Identifier: GPL-2.0-only
/* Buffers, mappings and dma-buf. */

#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/fixture.h"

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

/* A buffer whose page n starts with n + 1, and which no CPU mapping has touched. */
static struct buffer numbered_pages(const struct client *client, int count)
{
	struct buffer buffer = new_buffer(client->fd, count * PAGE);

	must(!map(client->fd, buffer.handle, SPARE, buffer.size, RW));
	for (int page = 0; page < count; page++)
		must(run(client, STORE, SPARE + page * PAGE, page + 1) == DRM_PTO_JOB_DONE);
	return buffer;
}

TEST_F(pto, split_cpu_mapping_gives_the_right_pages)
{
	struct buffer buffer = numbered_pages(&self->a, 6);
	uint64_t *words = buffer.words, *moved;
	void *place = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);

	ASSERT_EQ(0, munmap(words, PAGE));
	ASSERT_EQ(0, mprotect(words + 3 * PAGE / 8, PAGE, PROT_READ));
	moved = mremap(words + 5 * PAGE / 8, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, place);
	ASSERT_EQ(place, moved);
	EXPECT_EQ(6, moved[0]);
	for (int page = 4; page > 0; page--)
		EXPECT_EQ(page + 1, words[page * PAGE / 8]);
}

TEST_F(pto, dma_buf_is_mapped_from_an_offset_and_with_its_rights)
{
	struct buffer buffer = numbered_pages(&self->a, 3);
	uint64_t *words;
	int dmabuf;

	ASSERT_EQ(0, drmPrimeHandleToFD(self->a.fd, buffer.handle, 0, &dmabuf));
	words = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, dmabuf, 2 * PAGE);
	ASSERT_NE(MAP_FAILED, words);
	EXPECT_EQ(3, words[0]);
	EXPECT_EQ(-1, mprotect(words, PAGE, PROT_READ | PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, dmabuf, 0));
}

TEST_F(pto, cpu_and_card_cannot_be_given_different_pages)
{
	struct client *a = &self->a;

	a->data[0] = 5;
	EXPECT_EQ(-1, madvise(a->data, PAGE, MADV_REMOVE));
	madvise(a->data, PAGE, MADV_DONTNEED);
	madvise(a->data, PAGE, MADV_PAGEOUT);
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, COPY, WORD(1), WORD(0)));
	EXPECT_EQ(5, a->data[1]);
}

TEST_F(pto, direct_io_reaches_a_buffer)
{
	int plain = open("/proc/self/exe", O_RDONLY), direct;
	struct client *a = &self->a;
	uint64_t word;

	direct = open("/proc/self/exe", O_RDONLY | O_DIRECT);
	REQUIRE(direct >= 0, return, "needs a file system with O_DIRECT");

	ASSERT_EQ(8, pread(plain, &word, 8, PAGE + 512));
	ASSERT_EQ(2 * PAGE, read(direct, a->data, 2 * PAGE));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, COPY, DATA + 2 * PAGE, DATA + PAGE + 512));
	EXPECT_EQ(word, a->data[2 * PAGE / 8]);
}

TEST_F(pto, debuggers_and_core_files_see_a_buffer)
{
	struct buffer buffer = numbered_pages(&self->a, 2);
	int memory = open("/proc/self/mem", O_RDONLY);
	const char *entry;
	uint64_t word;

	ASSERT_EQ(8, pread(memory, &word, 8, (uintptr_t)buffer.words + PAGE));
	EXPECT_EQ(2, word);

	/* "dd" keeps a mapping out of a core file. */
	entry = strstr(read_text("/proc/self/smaps"), path_of("\n%lx-", (uintptr_t)buffer.words));
	ASSERT_NE(NULL, entry);
	entry = strstr(entry, "VmFlags:");
	EXPECT_EQ(NULL, memmem(entry, strcspn(entry, "\n"), " dd", 3));
}

static long status_kib(const char *key)
{
	return number_after(read_text("/proc/self/status"), key);
}

TEST_F(pto, mapped_pages_count_against_their_process)
{
	long before = status_kib("VmRSS:");
	struct buffer buffer = new_buffer(self->a.fd, 16 << 20);

	ASSERT_EQ(0, map(self->a.fd, buffer.handle, SPARE, buffer.size, RW));
	for (size_t at = 0; at < buffer.size; at += PAGE)
		buffer.words[at / 8] = 1;
	/* The counter has some slack for each CPU. */
	EXPECT_LE(before + 15 * 1024, status_kib("VmRSS:"));
}

TEST_F(pto, pin_that_would_use_up_ram_is_refused)
{
	const char *memory = read_text("/proc/meminfo");
	struct drm_pto_bo_create args = { .size = number_after(memory, "MemAvailable:") * 1024 };
	struct client *a = &self->a;

	REQUIRE(!number_after(memory, "SwapTotal:"), return, "needs a machine with no swap");
	REQUIRE(set_parameter("user_memory_mb", args.size >> 19), return, NEEDS_ROOT);

	/* It would just fit, and the next allocation of any process would wake the OOM killer. */
	args.size -= 32 << 20;
	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_BO_CREATE, &args));
	EXPECT_EQ(-ENOMEM, map(a->fd, args.handle, SPARE, PAGE, RW));
	EXPECT_TRUE(works(a));
}

TEST_F(pto, buffer_may_pass_4_gib)
{
	struct buffer big;

	REQUIRE(set_parameter("user_memory_mb", 6 << 10), return, NEEDS_ROOT);

	big = new_buffer(self->a.fd, (1ULL << 32) + PAGE);
	big.words[1ULL << 29] = 7;
	EXPECT_EQ(0, big.words[0]);
	EXPECT_EQ(7, big.words[1ULL << 29]);
}

TEST_HARNESS_MAIN
