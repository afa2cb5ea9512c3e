// SPDX-License-Identifier: GPL-2.0-only
/* Timeouts, and every fault that the emulated card can inject. */

#include <linux/pci_regs.h>

#include <pto/pto.h>

#include "uapi/pto_coredump.h"

#include "lib/fixture.h"

#define SHORT_TIMEOUT_MS	300

struct dump {
	struct pto_dump_header *header;
	size_t size;
};

static struct dump take_dump(void)
{
	struct dump dump;

	dump.header = take_core_dump(&dump.size);
	must(dump.size >= sizeof(*dump.header) && dump.header->size == dump.size);
	must(!strcmp(dump.header->magic, PTO_DUMP_MAGIC));
	must(dump.header->version == PTO_DUMP_VERSION);
	return dump;
}

static struct pto_dump_section *find_section(const struct dump *dump, uint32_t type)
{
	size_t at = dump->header->header_size;

	for (;;) {
		struct pto_dump_section *section = (void *)dump->header + at;

		must(at < dump->size);
		if (section->type == type)
			return section;
		at += sizeof(*section) + ((section->size + PTO_DUMP_ALIGN - 1) & -PTO_DUMP_ALIGN);
	}
}

/* Whether the context is lost, says why, and refuses all that needs its state. */
static bool is_lost(const struct client *client, uint32_t loss)
{
	struct drm_pto_ctx_info info = ctx_info(client);

	return info.state == DRM_PTO_CTX_LOST && info.loss == loss &&
	       submit(client, EMPTY, 0, 0) == -EIO && resume(client, 1, NO_ARRAY) == -EIO &&
	       discard(client, 1) == -EIO &&
	       CALL(client->fd, CTX_READ_STATE, ctx_read_state, .ctx = client->ctx) == -EIO;
}

static bool new_context_works(const struct client *client)
{
	struct client fresh = sibling(client, 0, 0);

	return works(&fresh);
}

TEST_F(pto, timeout_loses_only_the_guilty_context)
{
	struct client *a = &self->a, same_file = sibling(a, 0, 0), other = client_open(0);
	int64_t start = now(), guilty, behind, innocent, neighbour;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	guilty = submit(a, SPIN, 0, 0);
	behind = submit(a, STORE, WORD(0), 1);
	neighbour = submit(&same_file, STORE, WORD(1), 2);
	innocent = submit(&other, STORE, WORD(0), 3);
	ASSERT_TRUE(set_parameter("job_timeout_ms", SHORT_TIMEOUT_MS));

	EXPECT_EQ(DRM_PTO_JOB_TIMED_OUT, outcome(a, guilty));
	EXPECT_GE(now() - start, SHORT_TIMEOUT_MS * MS);
	EXPECT_EQ(-ETIMEDOUT, fence_status(job_export(a, guilty)));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(a, behind));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&same_file, neighbour));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&other, innocent));
	EXPECT_EQ(0, a->data[0]);
	EXPECT_EQ(2, a->data[1]);
	EXPECT_EQ(3, other.data[0]);
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_TIMEOUT));
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
}

TEST_F(pto, timeout_leaves_a_core_dump)
{
	struct drm_pto_launch launch = launch_of(SPIN, 0, 0x1234);
	struct pto_dump_section *image;
	struct client *a = &self->a;
	struct pto_dump_job *job;
	struct pto_state *state;
	struct dump dump;

	REQUIRE(set_parameter("job_timeout_ms", SHORT_TIMEOUT_MS), return, NEEDS_ROOT);

	drop_core_dumps();
	launch.flags = DRM_PTO_LAUNCH_FEATURE_MAP;
	launch.feature_map = (struct drm_pto_feature_map){ .batches = 2, .logical_channels = 3 };
	ASSERT_EQ(DRM_PTO_JOB_TIMED_OUT, outcome(a, submit_launch(a, &launch, NO_ARRAY)));
	dump = take_dump();
	EXPECT_EQ(PTO_DUMP_JOB_TIMEOUT, dump.header->reason);
	EXPECT_STREQ(self->address, dump.header->device);

	job = (void *)(find_section(&dump, PTO_DUMP_SECTION_JOB) + 1);
	EXPECT_EQ(getpid(), job->pid);
	EXPECT_EQ(a->ctx, job->ctx);
	EXPECT_LT(job->pc[0] - launch.code_address, launch.code_size);
	EXPECT_EQ(0, memcmp(find_section(&dump, PTO_DUMP_SECTION_LAUNCH) + 1, &launch,
			    sizeof(launch)));

	image = find_section(&dump, PTO_DUMP_SECTION_STATE);
	ASSERT_EQ(0, pto_state_from_image(image + 1, image->size, &state));
	EXPECT_EQ(0x1234, pto_state_get_registers(state, 0)->gpr[A1]);
}

static uint64_t a1_in(const void *image, size_t size)
{
	struct pto_state *state;

	must(!pto_state_from_image(image, size, &state));
	return pto_state_get_registers(state, 0)->gpr[A1];
}

/* The slot is busy while the card refuses the jobs that are behind in the ring. */
TEST_F(pto, timeout_keeps_the_state_whatever_is_queued_behind)
{
	struct drm_pto_ctx_read_state args = { .flags = DRM_PTO_READ_STATE_TIMED_OUT };
	struct client *a = &self->a;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	args.size = a->info.max_state_size;
	args.pointer = (uintptr_t)malloc(args.size);
	drop_core_dumps();
	for (uint64_t round = 1; round <= 4; round++) {
		struct client guilty = sibling(a, 0, 0);
		struct pto_dump_section *image;
		struct dump dump;
		int64_t job;

		for (int i = 0; i < 20; i++)
			ASSERT_TRUE(works(&guilty));
		job = submit(&guilty, SPIN, 0, round);
		for (int i = 0; i < 20; i++)
			ASSERT_LT(0, submit(&guilty, EMPTY, 0, 0));
		ASSERT_TRUE(set_parameter("job_timeout_ms", 1));
		ASSERT_EQ(DRM_PTO_JOB_TIMED_OUT, outcome(&guilty, job));
		ASSERT_TRUE(set_parameter("job_timeout_ms", LONG_TIMEOUT_MS));

		dump = take_dump();
		image = find_section(&dump, PTO_DUMP_SECTION_STATE);
		EXPECT_EQ(round, a1_in(image + 1, image->size));
		args.ctx = guilty.ctx;
		ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_CTX_READ_STATE, &args));
		EXPECT_EQ(round, a1_in((void *)(uintptr_t)args.pointer, args.image_size));
	}
}

static void expect_lone_failure(struct __test_metadata *_metadata, struct client *a,
				const char *fault, enum program program)
{
	struct client other = client_open(0);

	mark_bank(&other, 100);
	ASSERT_TRUE(inject_fault(fault, "1"));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, run(a, program, WORD(0), 1));
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_DEVICE_ERROR));
	EXPECT_TRUE(bank_has(&other, 100));
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
}

TEST_F(pto, outcome_of_a_later_card_fails_one_job)
{
	REQUIRE(have_monitor(), return, NEEDS_MONITOR);
	expect_lone_failure(_metadata, &self->a, "future-outcome", STORE);
}

TEST_F(pto, trap_of_a_later_card_fails_one_job)
{
	REQUIRE(have_monitor(), return, NEEDS_MONITOR);
	expect_lone_failure(_metadata, &self->a, "future-trap", TRAP);
}

TEST_F(pto, card_whose_reset_does_nothing_is_not_used)
{
	struct client *a = &self->a;
	bool bound;

	REQUIRE(have_monitor() && become_root(), return, NEEDS_MONITOR);

	ASSERT_TRUE(inject_fault("dead-flr", "true"));
	EXPECT_NE(NULL, strstr(read_text(card_debugfs(0, "selftest_reset")), "reset failed: "));
	EXPECT_EQ(-EIO, CALL(a->fd, CTX_CREATE, ctx_create));
	client_close(a);
	card_bind(self->address, "unbind");
	bound = card_bind(self->address, "bind");
	ASSERT_TRUE(inject_fault("dead-flr", "false"));
	EXPECT_FALSE(bound);
}

/* CVE-2021-20257 */
TEST_F(pto, endless_program_leaves_the_monitor_and_reset_working)
{
	struct client *a = &self->a;
	int64_t job;

	REQUIRE(started_as_root(), return, NEEDS_ROOT);

	job = gate_shut(a);
	if (have_monitor())
		EXPECT_TRUE(monitor("query-status", ""));
	ASSERT_TRUE(write_text(path_of("/sys/bus/pci/devices/%s/reset", self->address), "1"));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, wait_until(a, job, 0).outcome);
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_RESET));
	EXPECT_TRUE(new_context_works(a));
}

TEST_F(pto, lost_interrupt_loses_nothing)
{
	struct client *a = &self->a;
	long polled;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	polled = queue_counter(1, "polled");
	ASSERT_TRUE(works(a));
	ASSERT_TRUE(inject_fault("lost-interrupt", "1000"));
	EXPECT_TRUE(works(a));
	EXPECT_TRUE(new_context_works(a));
	ASSERT_TRUE(inject_fault("lost-interrupt", "0"));
	EXPECT_LT(polled, queue_counter(1, "polled"));
	EXPECT_EQ(a->info.resets, reset_count(a->fd));
}

/* Injects a fault that only a reset mends, and checks all that should follow. */
static void expect_reset(struct __test_metadata *_metadata, struct client *a, const char *fault,
			 uint32_t reason)
{
	struct client parked = sibling(a, 0, 0), other = client_open(0);
	int64_t first, behind, bystander;

	ASSERT_TRUE(turn_slices_off(a));
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&parked, TRAP, WORD(0), 0));
	first = gate_shut(a);
	behind = submit(a, EMPTY, 0, 0);
	bystander = submit(&other, EMPTY, 0, 0);

	drop_core_dumps();
	ASSERT_TRUE(inject_fault(fault, "1"));
	ASSERT_TRUE(set_parameter("job_timeout_ms", SHORT_TIMEOUT_MS));
	/* A core hangs only at the end of a slice, and the job must not end before that. */
	if (strcmp(fault, "hung-core"))
		gate_open(a);

	EXPECT_EQ(DRM_PTO_JOB_FAILED, outcome(a, first));
	ASSERT_TRUE(set_parameter("job_timeout_ms", LONG_TIMEOUT_MS));
	EXPECT_EQ(-EIO, fence_status(job_export(a, first)));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(a, behind));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, outcome(&other, bystander));
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_RESET));
	EXPECT_TRUE(is_lost(&parked, DRM_PTO_LOSS_RESET));
	EXPECT_TRUE(is_lost(&other, DRM_PTO_LOSS_RESET));
	EXPECT_FALSE(readable(a->fd, 0));
	EXPECT_TRUE(new_context_works(a));
	EXPECT_EQ(a->info.resets + 1, reset_count(a->fd));
	EXPECT_EQ(reason, take_dump().header->reason);
}

TEST_F(pto, hung_core_is_reset)
{
	REQUIRE(have_monitor(), return, NEEDS_MONITOR);
	expect_reset(_metadata, &self->a, "hung-core", PTO_DUMP_NO_ANSWER);
}

TEST_F(pto, completion_with_a_wrong_id_is_not_believed)
{
	REQUIRE(have_monitor(), return, NEEDS_MONITOR);
	expect_reset(_metadata, &self->a, "corrupt-completion", PTO_DUMP_BAD_COMPLETION);
}

TEST_F(pto, completion_with_a_wrong_index_is_not_believed)
{
	REQUIRE(have_monitor(), return, NEEDS_MONITOR);
	expect_reset(_metadata, &self->a, "corrupt-sequence", PTO_DUMP_NO_ANSWER);
}

TEST_F(pto, completion_of_all_ones_is_not_believed)
{
	REQUIRE(have_monitor(), return, NEEDS_MONITOR);
	expect_reset(_metadata, &self->a, "corrupt-result", PTO_DUMP_BAD_COMPLETION);
}

TEST_F(pto, corrupt_answer_to_a_control_command)
{
	struct client *a = &self->a;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	ASSERT_TRUE(new_context_works(a));
	ASSERT_TRUE(inject_fault("corrupt-completion", "1"));
	EXPECT_EQ(-EIO, CALL(a->fd, CTX_CREATE, ctx_create));
	EXPECT_TRUE(new_context_works(a));
}

TEST_F(pto, dma_error_loses_one_context)
{
	struct client *a = &self->a, other = client_open(0);

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	ASSERT_TRUE(inject_fault("dma-error", "1"));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, run(a, STORE, WORD(0), 1));
	EXPECT_EQ(0, a->data[0]);
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_DEVICE_ERROR));
	EXPECT_TRUE(works(&other));
	EXPECT_TRUE(new_context_works(a));
}

TEST_F(pto, card_that_reads_as_all_ones_is_given_up_until_it_answers)
{
	struct client *a = &self->a;
	int64_t job;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	job = gate_shut(a);
	drop_core_dumps();
	ASSERT_TRUE(inject_fault("all-ones", "true"));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, outcome(a, job));
	EXPECT_EQ(-EIO, CALL(a->fd, CTX_CREATE, ctx_create));
	EXPECT_EQ(-EIO, query(a->fd, DRM_PTO_QUERY_CORE, 0, NULL, 0));
	EXPECT_EQ(0, unmap(a->fd, DATA, DATA_SIZE));
	ASSERT_TRUE(inject_fault("all-ones", "false"));

	EXPECT_EQ(PTO_DUMP_ALL_ONES, take_dump().header->reason);
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_RESET));
	EXPECT_EQ(0, map(a->fd, a->buffer.handle, DATA, DATA_SIZE, RW));
	EXPECT_TRUE(new_context_works(a));
}

/* As after a link that went down and came back. A real host may not survive the reads. */
TEST_F(pto, card_that_forgets_its_configuration_gets_it_back)
{
	int config = open(path_of("/sys/bus/pci/devices/%s/config", self->address), O_WRONLY);
	struct client *a = &self->a;
	uint64_t zero = 0;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	ASSERT_TRUE(set_parameter("job_timeout_ms", SHORT_TIMEOUT_MS));
	ASSERT_EQ(2, pwrite(config, &zero, 2, PCI_COMMAND));
	ASSERT_EQ(8, pwrite(config, &zero, 8, PCI_BASE_ADDRESS_0));
	EXPECT_EQ(DRM_PTO_JOB_FAILED, run(a, EMPTY, 0, 0));
	ASSERT_TRUE(set_parameter("job_timeout_ms", LONG_TIMEOUT_MS));
	EXPECT_TRUE(new_context_works(a));
}

/* The pages must not be freed on the word of a flush that nobody has confirmed. */
TEST_F(pto, flush_that_is_not_answered_resets_the_card)
{
	struct client *a = &self->a;

	REQUIRE(have_monitor(), return, NEEDS_MONITOR);

	ASSERT_EQ(0, map(a->fd, a->buffer.handle, SPARE, PAGE, RW));
	ASSERT_TRUE(inject_fault("all-ones", "true"));
	EXPECT_EQ(0, unmap(a->fd, SPARE, PAGE));
	ASSERT_TRUE(inject_fault("all-ones", "false"));
	EXPECT_TRUE(is_lost(a, DRM_PTO_LOSS_RESET));
	EXPECT_TRUE(new_context_works(a));
}

TEST_HARNESS_MAIN
