// SPDX-License-Identifier: GPL-2.0-only
/* Pages of 2 MiB. A card that has none must give the same results. */

#include <linux/udmabuf.h>
#include <sys/ioctl.h>

#include "lib/fixture.h"

#define NEEDS_HUGE	"needs transparent huge pages of 2 MiB, and root"

/* Also gathers free memory, so that the next few huge pages can be had. */
static bool have_huge_pages(void)
{
	const char *size = read_text("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");

	return (size_t)atol(size) == LARGE && become_root() &&
	       write_text("/proc/sys/vm/compact_memory", "1");
}

#define EXPECT_LARGE(count, address) \
	EXPECT_EQ(has_large_pages(&self->a) ? (count) : 0, large_pages_at(address))

static int map_part(const struct client *client, uint32_t handle, uint64_t address,
		    uint64_t offset, uint64_t size)
{
	return CALL(client->fd, VM_MAP, vm_map, .handle = handle, .flags = RW, .address = address,
		    .offset = offset, .size = size);
}

static bool is_fenced(const struct client *client, uint64_t address, uint64_t size)
{
	return fault_of(client, submit(client, STORE, address - 8, 1)) == DRM_PTO_TRAP_DATA_PAGE &&
	       fault_of(client, submit(client, STORE, address + size, 1)) == DRM_PTO_TRAP_DATA_PAGE;
}

TEST_F(pto, parts_of_a_buffer_get_the_large_pages_that_fit)
{
	static const struct {
		uint64_t skew, offset, size;
		long large;
	} parts[] = {
		{ 0, 0, 3 * LARGE + PAGE, 3 },
		{ 0, LARGE, LARGE, 1 },
		{ 0, 0, LARGE - PAGE, 0 },
		{ PAGE, PAGE, 3 * LARGE - 2 * PAGE, 1 },
		{ LARGE - PAGE, LARGE - PAGE, LARGE + 2 * PAGE, 1 },
		{ PAGE, 0, 3 * LARGE, 0 },
		{ 0, PAGE, 3 * LARGE, 0 },
	};
	struct client *a = &self->a;
	struct buffer big;

	REQUIRE(have_huge_pages(), return, NEEDS_HUGE);

	big = new_buffer(a->fd, 3 * LARGE + PAGE);
	/* Each takes the place of the last, so a stale entry of either size would show. */
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		uint64_t address = SPARE + parts[i].skew, size = parts[i].size;

		ASSERT_EQ(0, map_part(a, big.handle, address, parts[i].offset, size));
		EXPECT_LARGE(parts[i].large, address)
			TH_LOG("in part %zu", i);
		EXPECT_TRUE(reaches(a, address, big.words + parts[i].offset / 8, size));
		EXPECT_TRUE(is_fenced(a, address, size));
		ASSERT_EQ(0, unmap(a->fd, address, size));
	}
}

TEST_F(pto, large_page_has_its_rights_and_goes_only_whole)
{
	struct client *a = &self->a;
	struct buffer big;

	REQUIRE(have_huge_pages(), return, NEEDS_HUGE);

	big = new_buffer(a->fd, LARGE);
	ASSERT_EQ(0, map(a->fd, big.handle, SPARE, LARGE, DRM_PTO_MAP_READ));
	EXPECT_LARGE(1, SPARE);
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, submit(a, STORE, SPARE + PAGE, 1)));
	EXPECT_EQ(-EINVAL, unmap(a->fd, SPARE, PAGE));
	EXPECT_EQ(-EEXIST, map(a->fd, big.handle, SPARE + PAGE, PAGE, RW));
	big.words[1] = 77;
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, COPY, WORD(0), SPARE + 8));
	EXPECT_EQ(77, a->data[0]);
}

TEST_F(pto, unmap_under_a_running_job_faults_it)
{
	struct client *a = &self->a;
	uint64_t *word, last;
	struct buffer big;
	int64_t job;

	REQUIRE(have_huge_pages(), return, NEEDS_HUGE);

	big = new_buffer(a->fd, LARGE);
	word = &big.words[LARGE / 8 - 1];
	ASSERT_EQ(0, map(a->fd, big.handle, SPARE, LARGE, RW));
	EXPECT_LARGE(1, SPARE);
	job = submit(a, INCREMENT, SPARE + LARGE - 8, INT32_MAX);
	ASSERT_TRUE(eventually(__atomic_load_n(word, __ATOMIC_RELAXED)));
	ASSERT_EQ(0, unmap(a->fd, SPARE, LARGE));
	last = *word;
	EXPECT_EQ(DRM_PTO_TRAP_DATA_PAGE, fault_of(a, job));
	EXPECT_EQ(last, *word);
}

TEST_F(pto, huge_pages_of_the_process_are_used)
{
	uint64_t *words = host_memory(3 * LARGE, MADV_HUGEPAGE), address = SPARE + LARGE / 2;
	struct client *a = &self->a;

	REQUIRE(have_huge_pages(), return, NEEDS_HUGE);

	words += LARGE / 2 / 8;
	ASSERT_EQ(0, map(a->fd, userptr(a->fd, words, 2 * LARGE, 0), address, 2 * LARGE, RW));
	EXPECT_LARGE(1, address);
	EXPECT_TRUE(reaches(a, address, words, 2 * LARGE));
	EXPECT_TRUE(is_fenced(a, address, 2 * LARGE));
}

TEST_F(pto, buffer_of_another_card_has_them)
{
	struct client *a = &self->a;
	struct buffer big;
	int exporter, dmabuf;
	uint32_t handle;

	REQUIRE(have_huge_pages(), return, NEEDS_HUGE);
	REQUIRE(card_address(1), return, NEEDS_TWO_CARDS);

	exporter = open_card(1);
	big = new_buffer(exporter, 2 * LARGE);
	ASSERT_EQ(0, drmPrimeHandleToFD(exporter, big.handle, DRM_RDWR, &dmabuf));
	ASSERT_EQ(0, drmPrimeFDToHandle(a->fd, dmabuf, &handle));
	ASSERT_EQ(0, map(a->fd, handle, SPARE, big.size, RW));
	EXPECT_LARGE(2, SPARE);
	EXPECT_TRUE(reaches(a, SPARE, big.words, big.size));
}

/* Some kernels' udmabuf gives a huge page as 512 segments. */
TEST_F(pto, hugetlb_memory_has_them_by_pointer_and_by_dma_buf)
{
	const char *pool = "/sys/kernel/mm/hugepages/hugepages-2048kB/nr_overcommit_hugepages";
	int memory = memfd_create("pto", MFD_ALLOW_SEALING | MFD_HUGETLB | 21 << MAP_HUGE_SHIFT);
	struct udmabuf_create create = { .memfd = memory, .size = LARGE };
	int udmabuf = open("/dev/udmabuf", O_RDWR);
	long surplus = atol(read_text(pool));
	struct client *a = &self->a;
	uint64_t *words;
	uint32_t handle;

	REQUIRE(memory >= 0 && udmabuf >= 0 && write_text(pool, path_of("%ld", surplus + 1)),
		return, "needs hugetlbfs with pages of 2 MiB, /dev/udmabuf, and root");
	words = ftruncate(memory, LARGE) ? MAP_FAILED :
		mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory, 0);
	write_text(pool, path_of("%ld", surplus));
	ASSERT_NE(MAP_FAILED, words);

	ASSERT_EQ(0, map(a->fd, userptr(a->fd, words, LARGE, 0), SPARE, LARGE, RW));
	EXPECT_LARGE(1, SPARE);
	EXPECT_TRUE(reaches(a, SPARE, words, LARGE));

	ASSERT_EQ(0, fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK));
	ASSERT_EQ(0, drmPrimeFDToHandle(a->fd, ioctl(udmabuf, UDMABUF_CREATE, &create), &handle));
	ASSERT_EQ(0, map(a->fd, handle, 2 * SPARE, LARGE, RW));
	EXPECT_LARGE(1, 2 * SPARE);
	EXPECT_TRUE(reaches(a, 2 * SPARE, words, LARGE));
}

TEST_HARNESS_MAIN
