// SPDX-License-Identifier: GPL-2.0-only
/* Buffers of the process's own memory, and what the process does to it meanwhile. */

#include <linux/magic.h>
#include <pto/pto.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include "lib/fixture.h"

#define HOST_PAGE	((size_t)getpagesize())
#define READ_ONLY	DRM_PTO_USERPTR_READ_ONLY

static long status_kib(const char *key)
{
	return number_after(read_text("/proc/self/status"), key);
}

static uint64_t *map_file(int fd, size_t size, int protection, int flags)
{
	void *words = mmap(NULL, size, protection, flags, fd, 0);

	must(words != MAP_FAILED);
	return words;
}

static int memory_file(size_t size)
{
	int fd = memfd_create("pto", 0);

	must(!ftruncate(fd, size));
	return fd;
}

/* Puts memory at SPARE, and returns its handle. */
static int lend(const struct client *client, void *words, size_t size, uint32_t flags)
{
	int handle = userptr(client->fd, words, size, flags);

	must(handle > 0);
	must(!map(client->fd, handle, SPARE, size, flags ? DRM_PTO_MAP_READ : RW));
	return handle;
}

static void take_back(const struct client *client, int handle, size_t size)
{
	must(!unmap(client->fd, SPARE, size) && !drmCloseBufferHandle(client->fd, handle));
}

static uint64_t word_at(const struct client *client, uint64_t address)
{
	must(run(client, COPY, WORD(0), address) == DRM_PTO_JOB_DONE);
	return client->data[0];
}

/* Starts a job that keeps adding to the word at SPARE, and waits until @word shows that. */
static int64_t keep_writing(const struct client *client, uint64_t *word)
{
	int64_t job = submit(client, INCREMENT, SPARE, INT32_MAX);

	must(eventually(__atomic_load_n(word, __ATOMIC_RELAXED)));
	return job;
}

/* Whether that job still runs and counts, as another context sees it. Then stops it. */
static bool still_writes(const struct client *client, int64_t job)
{
	struct client other = sibling(client, client->info.num_cores - 1, 0);
	uint64_t before = word_at(&other, SPARE);
	bool counts = before && eventually(word_at(&other, SPARE) > before);

	must(!cancel(client));
	return outcome(client, job) == DRM_PTO_JOB_CANCELLED && counts;
}

static bool jobs_overlap(const struct client *client)
{
	return client->info.num_cores > 1 || can_pause(client);
}

TEST_F(pto, both_sides_see_the_same_pages)
{
	size_t size = 5 * HOST_PAGE;
	uint64_t *words = host_memory(size, MADV_NORMAL);
	struct client *a = &self->a;
	int handle = lend(a, words, size, 0);

	EXPECT_TRUE(reaches(a, SPARE, words, size));
	ASSERT_EQ(0, CALL(a->fd, VM_MAP, vm_map, .handle = handle, .flags = DRM_PTO_MAP_READ,
			  .address = 2 * SPARE, .offset = 3 * PAGE, .size = PAGE));
	words[3 * PAGE / 8] = 77;
	EXPECT_EQ(77, word_at(a, 2 * SPARE));
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, 2 * SPARE, 1)));
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, SPARE + size, 1)));
}

TEST_F(pto, munmap_under_a_running_job_leaves_it_the_old_pages)
{
	uint64_t *words = host_memory(HOST_PAGE, MADV_NORMAL);
	struct client *a = &self->a;
	int handle = lend(a, words, HOST_PAGE, 0);
	int64_t job;

	REQUIRE(jobs_overlap(a), return, NEEDS_TWO_CORES);
	job = keep_writing(a, words);
	ASSERT_EQ(0, munmap(words, HOST_PAGE));
	/* A page that had been freed would be the first to come back. */
	ASSERT_EQ(words, mmap(words, HOST_PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANON | MAP_FIXED | MAP_POPULATE, -1, 0));
	EXPECT_TRUE(still_writes(a, job));
	EXPECT_EQ(0, words[0]);
	take_back(a, handle, HOST_PAGE);
	EXPECT_EQ(0, status_kib("VmPin:"));
}

TEST_F(pto, truncate_under_a_running_job_leaves_it_the_old_pages)
{
	int fd = memory_file(HOST_PAGE);
	uint64_t *words = map_file(fd, HOST_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);
	struct client *a = &self->a;
	int handle = lend(a, words, HOST_PAGE, 0);
	int64_t job;

	REQUIRE(jobs_overlap(a), return, NEEDS_TWO_CORES);
	job = keep_writing(a, words);
	ASSERT_EQ(0, ftruncate(fd, 0));
	ASSERT_EQ(0, ftruncate(fd, HOST_PAGE));
	words[1] = 1;
	EXPECT_TRUE(still_writes(a, job));
	EXPECT_EQ(0, words[0]);
	/* This dirties a page that has left its file. */
	take_back(a, handle, HOST_PAGE);
}

/* Were the page shared for a copy on write, the parent's next store would part it from the job. */
TEST_F(pto, fork_under_a_running_job_leaves_the_pages_to_the_parent)
{
	uint64_t *words = host_memory(HOST_PAGE, MADV_NORMAL), before;
	struct client *a = &self->a;
	int link[2], status;
	int64_t job;

	REQUIRE(jobs_overlap(a), return, NEEDS_TWO_CORES);
	lend(a, words, HOST_PAGE, 0);
	job = keep_writing(a, words);
	ASSERT_EQ(0, pipe(link));
	if (!fork()) {
		before = words[0];
		words[1] = 2;
		close(link[1]);
		_exit(read(link[0], &status, 1) ||
		      __atomic_load_n(words, __ATOMIC_RELAXED) != before);
	}
	words[1] = 1;
	before = words[0];
	EXPECT_TRUE(eventually(__atomic_load_n(words, __ATOMIC_RELAXED) > before));
	EXPECT_TRUE(still_writes(a, job));
	close(link[1]);
	wait(&status);
	EXPECT_EQ(0, status);
	EXPECT_EQ(1, word_at(a, SPARE + 8));
}

TEST_F(pto, pages_outlive_their_process)
{
	struct client *a = &self->a;
	int handle;

	if (!fork()) {
		uint64_t *words = host_memory(HOST_PAGE, MADV_NORMAL);

		words[0] = 77;
		_exit(lend(a, words, HOST_PAGE, 0));
	}
	wait(&handle);
	EXPECT_EQ(77, word_at(a, SPARE));
	take_back(a, WEXITSTATUS(handle), HOST_PAGE);
}

/* Reclaim drops a page that was given up with MADV_FREE, unless it is dirty again. */
TEST_F(pto, the_cards_writes_are_marked_dirty)
{
	size_t size = 64 * HOST_PAGE;
	uint64_t *words = host_memory(size, MADV_NOHUGEPAGE);
	struct client *a = &self->a;
	int handle = lend(a, words, size, 0);

	ASSERT_EQ(0, madvise(words, size, MADV_FREE));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, SPARE, 77));
	take_back(a, handle, size);
	ASSERT_EQ(0, madvise(words, size, MADV_PAGEOUT));
	EXPECT_EQ(77, words[0]);
}

TEST_F(pto, read_only_pin_of_untouched_memory_follows_later_writes)
{
	uint64_t *words = host_memory(HOST_PAGE, MADV_NORMAL);

	/* The read maps the page of zeroes. */
	ASSERT_EQ(0, __atomic_load_n(words, __ATOMIC_RELAXED));
	lend(&self->a, words, HOST_PAGE, READ_ONLY);
	words[0] = 77;
	EXPECT_EQ(77, word_at(&self->a, SPARE));
}

TEST_F(pto, read_only_pin_of_a_file_copies_it_only_if_private)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	size_t size = 512 << 10;
	struct client *a = &self->a;
	uint64_t word;

	ASSERT_EQ(8, pread(fd, &word, 8, size - 8));
	for (int private = 0; private < 2; private++) {
		void *words = map_file(fd, size, PROT_READ, private ? MAP_PRIVATE : MAP_SHARED);
		int handle = lend(a, words, size, READ_ONLY);
		const char *smaps = read_text("/proc/self/smaps");

		smaps = strstr(smaps, path_of("\n%lx-", (uintptr_t)words));
		ASSERT_NE(NULL, smaps);
		EXPECT_EQ(private ? size / 1024 : 0, number_after(smaps, "Anonymous:"));

		ASSERT_EQ(0, munmap(words, size));
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		EXPECT_EQ(word, word_at(a, SPARE + size - 8));
		take_back(a, handle, size);
	}
}

TEST_F(pto, file_on_disk_is_read_but_not_written)
{
	char name[] = "pto-XXXXXX";
	struct client *a = &self->a;
	int fd = -1, handle;
	struct statfs system;
	uint64_t *words;

	if (!statfs(".", &system) && system.f_type != TMPFS_MAGIC)
		fd = mkstemp(name);
	REQUIRE(fd >= 0, return, "needs a current folder on disk that it can write");
	ASSERT_EQ(0, ftruncate(fd, HOST_PAGE));
	words = map_file(fd, HOST_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);
	words[0] = 77;
	EXPECT_EQ(-EFAULT, userptr(a->fd, words, HOST_PAGE, 0));

	handle = lend(a, words, HOST_PAGE, READ_ONLY);
	words[0]++;
	ASSERT_EQ(0, msync(words, HOST_PAGE, MS_SYNC));
	ASSERT_EQ(0, ftruncate(fd, 0));
	EXPECT_EQ(78, word_at(a, SPARE));
	EXPECT_EQ(-EFAULT, userptr(a->fd, words, HOST_PAGE, READ_ONLY));
	take_back(a, handle, HOST_PAGE);
	/* Not sooner, since 9p cannot truncate a file that has no name. */
	unlink(name);
}

TEST_F(pto, buffer_of_the_card_can_be_lent_to_another_file)
{
	struct client *a = &self->a, b = client_open(card_address(1) ? 1 : 0);

	lend(&b, a->data, a->buffer.size, 0);
	EXPECT_TRUE(reaches(&b, SPARE, a->data, a->buffer.size));
}

static void limit_pins(size_t bytes)
{
	struct rlimit limit;

	must(!getrlimit(RLIMIT_MEMLOCK, &limit));
	limit.rlim_cur = bytes;
	must(!setrlimit(RLIMIT_MEMLOCK, &limit));
}

TEST_F(pto, pins_count_against_the_process)
{
	size_t size = 4 * HOST_PAGE;
	uint64_t *words = host_memory(size, MADV_NORMAL);
	struct client *a = &self->a;
	int handle;

	limit_pins(size);
	handle = lend(a, words, size, 0);
	EXPECT_EQ(size / 1024, status_kib("VmPin:"));
	EXPECT_EQ(-EPERM, userptr(a->fd, words, HOST_PAGE, READ_ONLY));

	/* The mapping keeps the pages, and so the charge. */
	ASSERT_EQ(0, drmCloseBufferHandle(a->fd, handle));
	EXPECT_EQ(size / 1024, status_kib("VmPin:"));
	ASSERT_EQ(0, unmap(a->fd, SPARE, size));
	EXPECT_EQ(0, status_kib("VmPin:"));
	EXPECT_LT(0, userptr(a->fd, words, size, 0));

	if (become_root())
		EXPECT_LT(0, userptr(a->fd, words, size, 0));
}

TEST_F(pto, pins_count_against_the_user)
{
	uint64_t *words = host_memory(LARGE, MADV_NORMAL);
	struct client *a = &self->a;
	int handle;

	REQUIRE(set_parameter("user_memory_mb", 4), return, NEEDS_ROOT);

	handle = userptr(a->fd, words, LARGE, 0);
	ASSERT_LT(0, handle);
	EXPECT_EQ(-ENOMEM, userptr(a->fd, words, LARGE, 0));
	EXPECT_EQ(-ENOMEM, CALL(a->fd, BO_CREATE, bo_create, .size = LARGE));
	ASSERT_EQ(0, drmCloseBufferHandle(a->fd, handle));
	EXPECT_LT(0, userptr(a->fd, words, LARGE, 0));
}

TEST_F(pto, part_of_a_huge_page_costs_the_user_all_of_it)
{
	uint64_t *words = host_memory(2 * LARGE, MADV_HUGEPAGE);
	struct client *a = &self->a;
	int handle;

	memset(words, 1, 2 * LARGE);
	REQUIRE(number_after(read_text("/proc/self/smaps_rollup"), "AnonHugePages:") == 4096,
		return, "needs two transparent huge pages of 2 MiB");
	REQUIRE(set_parameter("user_memory_mb", 4), return, NEEDS_ROOT);

	handle = userptr(a->fd, words, HOST_PAGE, 0);
	ASSERT_LT(0, handle);
	EXPECT_EQ(-ENOMEM, userptr(a->fd, words + LARGE / 8, HOST_PAGE, 0));
	ASSERT_EQ(0, drmCloseBufferHandle(a->fd, handle));
	EXPECT_LT(0, userptr(a->fd, words + LARGE / 8, HOST_PAGE, 0));
}

TEST_F(pto, libpto_names_the_limit)
{
	void *memory = host_memory(2 * LARGE, MADV_NORMAL);
	struct pto_device *device;
	struct pto_buffer *buffer;

	REQUIRE(set_parameter("user_memory_mb", 4), return, NEEDS_ROOT);

	ASSERT_EQ(0, pto_device_open(self->node, &device));
	EXPECT_EQ(-ENOMEM, pto_buffer_wrap(device, memory, 2 * LARGE, 0, &buffer));
	EXPECT_NE(NULL, strstr(pto_last_error(), "user_memory_mb"));
	limit_pins(HOST_PAGE);
	EXPECT_EQ(-ENOMEM, pto_buffer_wrap(device, memory + 1, HOST_PAGE, 0, &buffer));
	EXPECT_NE(NULL, strstr(pto_last_error(), "RLIMIT_MEMLOCK"));
}

TEST_F(pto, pages_outlive_the_card)
{
	uint64_t *words = host_memory(HOST_PAGE, MADV_NORMAL);
	struct client *a = &self->a;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	lend(a, words, HOST_PAGE, 0);
	keep_writing(a, words);
	ASSERT_TRUE(card_bind(self->address, "unbind"));
	words[0] = 0;
	EXPECT_EQ(-ENODEV, userptr(a->fd, words, HOST_PAGE, 0));
	client_close(a);
	EXPECT_TRUE(eventually(!status_kib("VmPin:")));
	EXPECT_EQ(0, words[0]);
}

TEST_HARNESS_MAIN
