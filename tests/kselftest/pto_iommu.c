// SPDX-License-Identifier: GPL-2.0-only
/* Behind an IOMMU, where a bus address is not a physical one and dies with the function. */

#include "lib/removal.h"

#define NEEDS_IOMMU	"needs the card in a translating IOMMU domain"

static bool is_translated(const char *address)
{
	return !strncmp("DMA", read_text(path_of("/sys/bus/pci/devices/%s/iommu_group/type",
						 address)), 3);
}

TEST_F(pto, jobs_traps_and_state_go_through_the_iommu)
{
	enum { SIZE = 4 << 20 };
	struct client *a = &self->a;
	struct buffer big;
	size_t size;

	REQUIRE(is_translated(self->address), return, NEEDS_IOMMU);

	big = new_buffer(a->fd, SIZE);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, STORE, SPARE + SIZE - 8, 5));
	EXPECT_EQ(0, memcmp("PTOSTATE", read_state(a, &size), 8));
	ASSERT_EQ(0, map(a->fd, big.handle, SPARE, SIZE, RW));
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 1, NO_ARRAY)));
	EXPECT_EQ(5, big.words[SIZE / 8 - 1]);
}

/* Bus addresses are reused at once, so a stale translation anywhere hits the wrong buffer. */
TEST_F(pto, bus_addresses_are_reused_safely)
{
	struct client *a = &self->a;
	struct buffer pages[2];

	REQUIRE(is_translated(self->address), return, NEEDS_IOMMU);

	for (int i = 0; i < 2; i++)
		pages[i] = new_buffer(a->fd, PAGE);
	for (int round = 1; round <= 20; round++) {
		ASSERT_EQ(0, map(a->fd, pages[round % 2].handle, SPARE, PAGE, RW));
		ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, STORE, SPARE, round));
		ASSERT_EQ(0, unmap(a->fd, SPARE, PAGE));
		EXPECT_EQ(round, pages[round % 2].words[0]);
		EXPECT_EQ(round - 1, pages[(round + 1) % 2].words[0]);
	}

	gate_shut(a);
	ASSERT_EQ(0, unmap(a->fd, DATA, DATA_SIZE));
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, ctx_info(a).last_job));
}

/* The IOMMU makes small pages contiguous on the bus, wherever in the process they start. */
TEST_F(pto, scattered_memory_gets_large_pages)
{
	uint64_t *words = host_memory(4 * LARGE, MADV_NOHUGEPAGE);
	size_t head = getpagesize(), size = head + 2 * LARGE + head;
	uint64_t address = SPARE + LARGE - head;
	struct client *a = &self->a;

	REQUIRE(is_translated(self->address), return, NEEDS_IOMMU);
	REQUIRE(become_root(), return, NEEDS_ROOT);

	words += (LARGE - head) / 8;
	ASSERT_EQ(0, map(a->fd, userptr(a->fd, words, size, 0), address, size, RW));
	EXPECT_EQ(has_large_pages(a) ? 2 : 0, large_pages_at(address));
	EXPECT_TRUE(reaches(a, address, words, size));

	/* These have no right to write in the IOMMU either. */
	ASSERT_EQ(0, map(a->fd, userptr(a->fd, words, size, DRM_PTO_USERPTR_READ_ONLY),
			 address + SPARE, size, DRM_PTO_MAP_READ));
	words[LARGE / 8] = 77;
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, COPY, WORD(0), address + SPARE + LARGE));
	EXPECT_EQ(77, a->data[0]);
}

TEST_F(pto, reset_keeps_the_mappings)
{
	struct client *a = &self->a;

	REQUIRE(is_translated(self->address), return, NEEDS_IOMMU);
	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	gate_shut(a);
	ASSERT_TRUE(write_text(path_of("/sys/bus/pci/devices/%s/reset", self->address), "1"));
	a->ctx = ctx_create(a->fd, 0, 0);
	EXPECT_TRUE(works(a));
}

TEST_F(pto, files_outlive_the_iommu_domain)
{
	REQUIRE(is_translated(self->address), return, NEEDS_IOMMU);
	REQUIRE(become_root(), return, NEEDS_ROOT);
	expect_removal(_metadata, &self->a, self->address, remove_function, rescan_bus);
}

TEST_HARNESS_MAIN
