// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints, debugfs, fdinfo and the self-test. */

#include <sys/stat.h>

#include "lib/fixture.h"

TEST_F(pto, fdinfo_counts_time_and_memory)
{
	struct client *a = &self->a;
	struct drm_pto_job_status status = finish(a, submit(a, INCREMENT, WORD(0), 1000));
	const char *text = read_text(path_of("/proc/self/fdinfo/%d", a->fd));

	EXPECT_NE(NULL, strstr(text, "drm-driver:\tpto\n"));
	EXPECT_EQ(status.run_ns, number_after(text, "drm-engine-core:"));
	EXPECT_EQ(a->info.num_cores, number_after(text, "drm-engine-capacity-core:"));
	EXPECT_EQ((a->code.size + a->buffer.size) / 1024, number_after(text, "drm-total-memory:"));
	EXPECT_EQ((a->code.size + a->buffer.size) / 1024,
		  number_after(text, "drm-resident-memory:"));
}

TEST_F(pto, debugfs_shows_queues_contexts_and_mappings)
{
	struct client *a = &self->a;

	REQUIRE(*read_text(card_debugfs(0, "queues")), return, "needs debugfs, and root");

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, TRAP, WORD(0), 0));
	EXPECT_LT(0, queue_counter(1, "head"));
	EXPECT_NE(NULL, strstr(read_text(card_debugfs(0, "contexts")),
			       path_of("ctx %u pid %d priority 0 jobs 1 parked",
				       a->ctx, getpid())));
	EXPECT_NE(NULL, strstr(read_text(card_debugfs(0, "mappings")),
			       path_of("%012llx-%012llx rw-", DATA, DATA + DATA_SIZE)));

	client_close(a);
	EXPECT_TRUE(eventually(card_is_unused(0)));
}

TEST_F(pto, tracepoints_follow_a_job)
{
	static const char *const events[] = {
		"pto_map:", "pto_job_submit:", "pto_job_run:", "pto_command:", "pto_trap:",
		"pto_job_end:",
	};
	const char *instance = "/sys/kernel/tracing/instances/pto-selftest", *text;
	struct client *a = &self->a;

	REQUIRE(become_root() && (!mkdir(instance, 0755) || errno == EEXIST), return,
		"needs tracefs, and root");

	ASSERT_TRUE(write_text(path_of("%s/events/pto/enable", instance), "1"));
	EXPECT_EQ(0, map(a->fd, a->buffer.handle, SPARE, PAGE, RW));
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, run(a, TRAP, SPARE, 0));
	text = read_text(path_of("%s/trace", instance));
	rmdir(instance);

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		text = strstr(text, events[i]);
		ASSERT_NE(NULL, text)
			TH_LOG("no %s in its place", events[i]);
	}
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, number_after(text, "outcome="));
}

TEST_F(pto, self_test_names_the_rung_that_fails)
{
	char path[PATH_MAX];

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/selftest", self->address);
	EXPECT_STREQ("registers ok\ninterrupt ok\ndma ok\n", read_text(path));
	if (!have_monitor())
		return;

	ASSERT_TRUE(inject_fault("all-ones", "true"));
	EXPECT_EQ(0, strncmp("registers failed: ", read_text(path), 18));
	ASSERT_TRUE(inject_fault("all-ones", "false"));

	ASSERT_TRUE(inject_fault("corrupt-completion", "1"));
	EXPECT_NE(NULL, strstr(read_text(path), "interrupt ok\ndma failed: "));
	EXPECT_STREQ("registers ok\ninterrupt ok\ndma ok\n", read_text(path));
}

TEST_F(pto, self_test_in_debugfs_resets_the_card_under_its_users)
{
	struct client *a = &self->a, busy = client_open(0);
	struct drm_pto_core_info core;
	int64_t job;

	REQUIRE(*read_text(card_debugfs(0, "queues")), return, "needs debugfs, and root");

	mark_bank(a, 300);
	job = can_pause(a) ? gate_shut(&busy) : submit(&busy, EMPTY, 0, 0);
	EXPECT_STREQ("registers ok\ninterrupt ok\ndma ok\n",
		     read_text(card_debugfs(0, "selftest")));
	EXPECT_STREQ("reset ok\n", read_text(card_debugfs(0, "selftest_reset")));
	ASSERT_EQ(0, query(a->fd, DRM_PTO_QUERY_CORE, 0, &core, sizeof(core)));
	EXPECT_EQ(0, core.jobs);

	gate_open(&busy);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&busy, job));
	EXPECT_TRUE(bank_has(a, 300));
}

TEST_HARNESS_MAIN
