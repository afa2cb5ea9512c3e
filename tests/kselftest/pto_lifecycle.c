// SPDX-License-Identifier: GPL-2.0-only
/* Suspend, unbind, unplug and rmmod. */

#include <sys/syscall.h>

#include "lib/removal.h"

/* QEMU's host wakes a guest that sleeps. A board gets all but the sleep itself. */
static bool suspend(void)
{
	bool slept;

	if (!have_monitor() && !write_text("/sys/power/pm_test", "devices"))
		return false;

	slept = write_text("/sys/power/state", "mem");
	if (!have_monitor())
		write_text("/sys/power/pm_test", "none");
	return slept;
}

TEST_F(pto, suspend_keeps_idle_parked_and_busy_contexts)
{
	struct client *a = &self->a, parked = sibling(a, 0, 0), busy = sibling(a, 0, 0);
	uint64_t rounds = 10000;
	int64_t last = 0;

	REQUIRE(become_root() && strstr(read_text("/sys/power/state"), "mem"), return,
		"needs root, and suspend to RAM");

	memset(a->data, 0x6b, TILE_SIZE);
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, TILES_IN, DATA, 0));
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&parked, TRAP, WORD(100), 7));
	/* About a second of work in all, however slow the card is. */
	last = submit(&busy, INCREMENT, WORD(201), rounds);
	rounds = 1 + rounds * 50 * MS / finish(&busy, last).run_ns;
	for (int i = 0; i < 20; i++)
		last = submit(&busy, INCREMENT, WORD(200), rounds);

	ASSERT_TRUE(suspend());

	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&busy, last));
	EXPECT_EQ(20 * rounds, a->data[200]);
	EXPECT_EQ(DRM_PTO_JOB_DONE, run(a, SHARED_OUT, DATA + PAGE, 0));
	EXPECT_EQ(0, memcmp(a->data, a->data + PAGE / 8, TILE_SIZE));
	EXPECT_EQ(DRM_PTO_TRAP_POST_COMMIT, trap_get(&parked).pe[0].kind);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&parked, resume(&parked, 1, NO_ARRAY)));
	EXPECT_EQ(7, a->data[101]);
}

/* Left to itself, the PM core would skip the callbacks that save the contexts. */
TEST_F(pto, suspend_keeps_the_contexts_of_a_card_in_d3hot)
{
	long usual_delay_ms = atol(read_text(card_sysfs("power/autosuspend_delay_ms")));

	REQUIRE(become_root() && strstr(read_text("/sys/power/state"), "mem"), return,
		"needs root, and suspend to RAM");

	mark_bank(&self->a, 100);
	EXPECT_TRUE(set_doze_delay(1) && card_dozes());
	EXPECT_TRUE(suspend());
	EXPECT_TRUE(card_dozes());
	set_doze_delay(usual_delay_ms);
	EXPECT_TRUE(bank_has(&self->a, 100));
}

TEST_F(pto, suspend_pauses_jobs_that_would_never_end)
{
	struct client *a = &self->a, heavy, endless, paused, saved;
	int64_t gate, heavy_gate, endless_gate, stopped;

	REQUIRE(become_root() && strstr(read_text("/sys/power/state"), "mem"), return,
		"needs root, and suspend to RAM");
	REQUIRE(can_pause(a), return, NEEDS_PAUSE);

	saved = sibling_with(a, DRM_PTO_CTX_LONG_RUNNING);
	mark_bank(&saved, 500);
	paused = sibling_with(a, DRM_PTO_CTX_LONG_RUNNING);
	stopped = submit(&paused, GATE, WORD(0), 0);
	ASSERT_EQ(0, job_pause(&paused, stopped));
	ASSERT_EQ(DRM_PTO_JOB_PAUSED, wait_for_pause(&paused, stopped).outcome);
	evict(&saved, a);

	/* This one is larger than the driver's first guess at an image. */
	heavy = sibling_with(a, 0);
	heavy_gate = submit(&heavy, HEAVY_GATE, WORD(0), 0);
	ASSERT_TRUE(eventually(a->data[1]));
	endless = sibling_with(a, DRM_PTO_CTX_LONG_RUNNING);
	endless_gate = submit(&endless, GATE, WORD(0), 0);
	gate = gate_shut(a);

	ASSERT_TRUE(suspend());

	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(a, gate, 0).outcome);
	gate_open(a);
	a->data[0] = 1;
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, gate));
	EXPECT_EQ(4 * DRM_PTO_NUM_PES, finish(&heavy, heavy_gate).tile_blocks);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&heavy, heavy_gate));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&endless, endless_gate));
	EXPECT_EQ(DRM_PTO_CTX_PAUSED, ctx_info(&paused).state);
	ASSERT_EQ(0, job_continue(&paused, stopped, 0, 0));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&paused, stopped));
	EXPECT_TRUE(bank_has(&saved, 500));
}

static bool unbind_card(const char *address)
{
	return card_bind(address, "unbind");
}

static bool bind_card(const char *address)
{
	return card_bind(address, "bind");
}

TEST_F(pto, unbind_mid_job)
{
	REQUIRE(become_root(), return, NEEDS_ROOT);
	expect_removal(_metadata, &self->a, self->address, unbind_card, bind_card);
}

TEST_F(pto, pci_remove_mid_job)
{
	REQUIRE(become_root(), return, NEEDS_ROOT);
	expect_removal(_metadata, &self->a, self->address, remove_function, rescan_bus);
}

static bool unplug(const char *address)
{
	return monitor("device_del", "\"id\": \"pto0\"") &&
	       eventually(access(path_of("/sys/bus/pci/devices/%s", address), F_OK));
}

/* The slot is free once the guest has also turned its indicator off. */
static bool plug(const char *address)
{
	for (int tries = 0; tries < 20; tries++) {
		usleep(1200 * 1000);
		if (monitor("device_add",
			    "\"driver\": \"pto\", \"id\": \"pto0\", \"bus\": \"port0\""))
			return true;
	}
	return false;
}

TEST_F(pto, hot_unplug_mid_job)
{
	REQUIRE(have_monitor() && become_root(), return, NEEDS_MONITOR);
	expect_removal(_metadata, &self->a, self->address, unplug, plug);
}

TEST_F(pto, unbind_with_a_job_that_waits_for_the_other_card)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 1);
	struct drm_pto_sync wait = {};
	struct client *a = &self->a, b;
	int fence;

	REQUIRE(become_root(), return, NEEDS_ROOT);
	REQUIRE(card_address(1), return, NEEDS_TWO_CARDS);

	b = client_open(1);
	wait.handle = syncobj_from(a->fd, job_export(&b, gate_shut(&b)));
	fence = job_export(a, submit_launch(a, &launch, ARRAY(&wait, 1)));
	ASSERT_TRUE(unbind_card(self->address));
	client_close(a);

	gate_open(&b);
	ASSERT_TRUE(readable(fence, PATIENCE));
	EXPECT_EQ(-ECANCELED, fence_status(fence));
	EXPECT_TRUE(works(&b));
}

/* CVE-2025-38703 */
TEST_F(pto, fence_outlives_close_and_rmmod)
{
	int module = open(getenv("PTO_MODULE") ?: "", O_RDONLY), done, stopped;
	struct client *a = &self->a, fresh;

	REQUIRE(become_root() && module >= 0, return, "needs root, and pto.ko in $PTO_MODULE");

	done = job_export(a, submit(a, EMPTY, 0, 0));
	stopped = job_export(a, gate_shut(a));
	EXPECT_EQ(-1, syscall(SYS_delete_module, "pto", O_NONBLOCK));
	client_close(a);
	EXPECT_EQ(1, fence_status(done));

	ASSERT_EQ(0, syscall(SYS_delete_module, "pto", O_NONBLOCK));
	EXPECT_EQ(1, fence_status(done));
	EXPECT_EQ(-ECANCELED, fence_status(stopped));
	close(done);
	close(stopped);

	ASSERT_EQ(0, syscall(SYS_finit_module, module, "", 0));
	fresh = client_open(0);
	EXPECT_TRUE(works(&fresh));
}

TEST_HARNESS_MAIN
