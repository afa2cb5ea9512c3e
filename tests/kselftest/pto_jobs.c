// SPDX-License-Identifier: GPL-2.0-only
/* Launches, status, cancelling, priorities, routes and traces. */

#include <signal.h>
#include <sys/time.h>

#include "isa/state.h"

#include "lib/fixture.h"

#define DOUBLE_ONE	0x3ff0000000000000

static uint64_t far_blocks(int fd, uint32_t core)
{
	struct drm_pto_core_info info;

	must(!query(fd, DRM_PTO_QUERY_CORE, core, &info, sizeof(info)));
	return info.far_blocks;
}

TEST_F(pto, device_names_its_driver_and_isa)
{
	drmVersionPtr version = drmGetVersion(self->a.fd);

	ASSERT_NE(NULL, version);
	EXPECT_STREQ("pto", version->name);
	EXPECT_EQ(1, version->version_major);
	EXPECT_EQ(1, version->version_minor);
	EXPECT_EQ(self->a.info.hw_version > 0x10000, can_pause(&self->a));
	EXPECT_EQ(can_pause(&self->a), self->a.info.features >> DRM_PTO_CARD_FEATURES_SHIFT & 1);
	EXPECT_EQ(58 << 8 | 2, self->a.info.isa_release);
	EXPECT_EQ(0, memcmp("\x97\x38\xfb\xfb\x67\xc9", self->a.info.isa_encoding_sha256, 6));
	EXPECT_EQ(get_parameter("job_timeout_ms"), self->a.info.job_timeout_ms);
	EXPECT_EQ(sizeof(struct isa_trace_record), self->a.info.trace_record_size);
}

TEST_F(pto, mask_chooses_the_pes_and_each_has_its_registers)
{
	struct drm_pto_launch launch = launch_of(EXIT, 0, 0);
	struct drm_pto_job_status status;

	launch.pe_mask = 0xb;
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++)
		launch.gpr[pe][A0] = 10 + pe;
	status = finish(&self->a, submit_launch(&self->a, &launch, NO_ARRAY));
	ASSERT_EQ(DRM_PTO_JOB_DONE, status.outcome);
	EXPECT_EQ(10, status.exit_status[0]);
	EXPECT_EQ(0, status.exit_status[1]);
	EXPECT_EQ(12, status.exit_status[2]);
	EXPECT_EQ(13, status.exit_status[3]);
}

TEST_F(pto, launch_gives_block_id_and_entry)
{
	struct drm_pto_launch launch = launch_of(IDENTIFY, WORD(0), 0);
	struct client *a = &self->a;

	launch.block_id = 6;
	launch.block_num = 9;
	launch.code_size += launch.code_address - CODE;
	launch.code_address = CODE;
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, submit_launch(a, &launch, NO_ARRAY)));
	EXPECT_EQ(6, a->data[0]);
	EXPECT_EQ(9, a->data[1]);
}

TEST_F(pto, feature_map_reaches_the_slot)
{
	struct drm_pto_launch launch = launch_of(TRAP, WORD(0), 0);
	struct isa_state_reader reader;
	struct isa_state_slot slot = {};
	struct isa_section section;
	size_t size;
	void *image;

	launch.flags = DRM_PTO_LAUNCH_FEATURE_MAP;
	launch.feature_map = (struct drm_pto_feature_map){
		.padding = 99, .batches = 1, .height = 4, .width = 5, .filter_width = 8,
		.pad_top = 15, .logical_channels = 17, .layout = 1,
	};
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED,
		  outcome(&self->a, submit_launch(&self->a, &launch, NO_ARRAY)));

	image = read_state(&self->a, &size);
	ASSERT_TRUE(isa_state_open(&reader, image, size));
	while (isa_state_next(&reader, &section)) {
		if (section.header.type == ISA_SECTION_SLOT)
			memcpy(&slot, section.data, sizeof(slot));
	}
	EXPECT_TRUE(slot.has_feature_map);
	EXPECT_EQ(99, slot.feature_map.padding);
	EXPECT_EQ(1, slot.feature_map.layout);
	EXPECT_EQ(0, slot.feature_map.transposed);
	EXPECT_EQ(1, slot.feature_map.batches);
	EXPECT_EQ(4, slot.feature_map.height);
	EXPECT_EQ(5, slot.feature_map.width);
	EXPECT_EQ(8, slot.feature_map.filter_width);
	EXPECT_EQ(15, slot.feature_map.pad_top);
	EXPECT_EQ(17, slot.feature_map.logical_channels);
}

TEST_F(pto, status_has_counters_and_numeric_flags)
{
	struct client *a = &self->a;
	struct drm_pto_job_status status = finish(a, submit(a, INCREMENT, WORD(0), 100));

	EXPECT_EQ(100, status.blocks);
	EXPECT_GE(status.instructions, 500);
	EXPECT_GT(status.run_ns, 0);
	EXPECT_EQ(0, status.tile_blocks + status.far_blocks + status.numeric_flags);
	EXPECT_EQ(6 * DRM_PTO_NUM_PES, finish(a, submit(a, TILES_IN, WORD(0), 0)).tile_blocks);
	EXPECT_EQ(DRM_PTO_NUMERIC_DIVIDE_BY_ZERO,
		  finish(a, submit(a, DIVIDE, DOUBLE_ONE, 0)).numeric_flags);
	EXPECT_EQ(DRM_PTO_NUMERIC_INVALID, finish(a, submit(a, DIVIDE, 0, 0)).numeric_flags);
}

TEST_F(pto, shared_bank_lasts_until_a_launch_clears_it)
{
	struct drm_pto_launch clear = launch_of(SHARED_OUT, DATA + 2 * PAGE, 0);
	struct client *a = &self->a;

	memset(a->data, 0x3c, TILE_SIZE);
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, TILES_IN, DATA, 0));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, SHARED_OUT, DATA + PAGE, 0));
	EXPECT_EQ(0, memcmp(a->data, a->data + PAGE / 8, TILE_SIZE));

	clear.flags = DRM_PTO_LAUNCH_CLEAR_SHARED;
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, submit_launch(a, &clear, NO_ARRAY)));
	EXPECT_NE(a->data[0], a->data[2 * PAGE / 8]);
}

TEST_F(pto, jobs_run_in_order_and_old_status_goes)
{
	struct client *a = &self->a;
	uint32_t count = a->info.max_jobs;
	struct drm_pto_ctx_create any_core = {};

	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_CTX_CREATE, &any_core));
	a->ctx = any_core.ctx;
	ASSERT_LT(count, GATE_WORD - 2);

	gate_shut(a);
	for (uint32_t i = 1; i < count; i++)
		ASSERT_EQ(i + 1, submit(a, APPEND, WORD(0), i));
	EXPECT_EQ(-ENOSPC, submit(a, EMPTY, 0, 0));
	gate_open(a);

	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, count));
	for (uint32_t i = 1; i < count; i++)
		ASSERT_EQ(i, a->data[i]);

	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, 1));
	ASSERT_TRUE(works(a));
	EXPECT_EQ(-ESTALE, CALL(a->fd, JOB_WAIT, job_wait, .ctx = a->ctx, .job = 1));
	EXPECT_EQ(-ESTALE, CALL(a->fd, JOB_EXPORT, job_export, .ctx = a->ctx, .job = 1));
}

static void ignore(int signal)
{
}

TEST_F(pto, wait_keeps_its_deadline_through_signals)
{
	struct itimerval tick = { { 0, 20000 }, { 0, 20000 } };
	struct client *a = &self->a;
	int64_t job = gate_shut(a), deadline = now() + 100 * MS;
	int fence = job_export(a, job);

	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(a, job, 0).outcome);
	EXPECT_EQ(DRM_PTO_CTX_BUSY, ctx_info(a).state);

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &tick, NULL);
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(a, job, deadline).outcome);
	EXPECT_GE(now() + 10 * MS, deadline);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);

	EXPECT_FALSE(readable(fence, 0));
	gate_open(a);
	EXPECT_TRUE(readable(fence, PATIENCE));
	EXPECT_EQ(1, fence_status(fence));
	EXPECT_EQ(DRM_PTO_JOB_DONE, wait_until(a, job, INT64_MAX).outcome);
	EXPECT_EQ(DRM_PTO_CTX_IDLE, ctx_info(a).state);
}

TEST_F(pto, cancel_stops_one_context_and_leaves_it_usable)
{
	struct client *a = &self->a, b = client_open(0);
	int64_t first, last = 0, innocent;

	/* After short jobs, any card has some of the later ones in its ring already. */
	for (int i = 0; i < 20; i++)
		ASSERT_TRUE(works(a));
	first = gate_shut(a);
	for (int i = 0; i < 30; i++)
		last = submit(a, SPIN, 0, 0);
	innocent = submit(&b, STORE, WORD(0), 1);

	ASSERT_EQ(0, cancel(a));
	EXPECT_TRUE(works(a));
	for (int64_t job = first; job <= last; job++)
		EXPECT_EQ(DRM_PTO_JOB_CANCELLED, wait_until(a, job, 0).outcome);
	EXPECT_EQ(-ECANCELED, fence_status(job_export(a, first)));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(&b, innocent));
}

TEST_F(pto, cancel_reaches_a_job_that_waits_for_a_core)
{
	struct client *a = &self->a, b = client_open(0);
	int64_t running, waiting;

	REQUIRE(turn_slices_off(a), return, NEEDS_ROOT);

	running = gate_shut(a);
	waiting = submit(&b, STORE, WORD(0), 1);
	ASSERT_EQ(0, cancel(&b));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, outcome(&b, waiting));
	gate_open(a);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, running));
	EXPECT_EQ(0, b.data[0]);
	EXPECT_TRUE(works(&b));
}

TEST_F(pto, destroy_stops_a_running_job)
{
	struct client *a = &self->a;
	int fence = job_export(a, gate_shut(a));

	ASSERT_EQ(0, CALL(a->fd, CTX_DESTROY, ctx_op, .ctx = a->ctx));
	ASSERT_TRUE(readable(fence, PATIENCE));
	EXPECT_EQ(-ECANCELED, fence_status(fence));
}

TEST_F(pto, higher_priority_goes_first)
{
	struct client *a = &self->a, contexts[3], gate;

	REQUIRE(become_root() && turn_slices_off(a), return, NEEDS_ROOT);
	REQUIRE(a->info.num_slots > 4, return, NEEDS_SLOTS);

	gate = sibling(a, 0, DRM_PTO_PRIORITY_HIGH);
	gate_shut(&gate);
	for (int i = 0; i < 3; i++) {
		contexts[i] = sibling(a, 0, DRM_PTO_PRIORITY_LOW + i);
		EXPECT_EQ(DRM_PTO_PRIORITY_LOW + i, ctx_info(&contexts[i]).priority);
		ASSERT_EQ(1, submit(&contexts[i], APPEND, WORD(0), i));
		ASSERT_EQ(2, submit(&contexts[i], APPEND, WORD(0), i));
	}
	gate_open(a);

	for (int i = 0; i < 3; i++)
		ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(&contexts[i], 2));
	for (int i = 0; i < 6; i++)
		EXPECT_EQ(2 - i / 2, a->data[1 + i]);
}

TEST_F(pto, unpinned_context_takes_the_idle_core)
{
	struct drm_pto_ctx_create any_core = {};
	struct client *a = &self->a, other = *a;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	gate_shut(a);
	other = client_open(0);
	ASSERT_EQ(0, call(other.fd, DRM_IOCTL_PTO_CTX_CREATE, &any_core));
	other.ctx = any_core.ctx;
	EXPECT_NE(0, finish(&other, submit(&other, EMPTY, 0, 0)).core);
}

TEST_F(pto, idle_contexts_are_no_load)
{
	struct drm_pto_ctx_create any_core = {};
	struct client *a = &self->a, mover = *a;
	uint32_t core;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	for (int i = 0; i < 4; i++) {
		struct client idle = sibling(a, 1, DRM_PTO_PRIORITY_NORMAL);

		ASSERT_TRUE(works(&idle));
	}
	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_CTX_CREATE, &any_core));
	mover.ctx = any_core.ctx;

	/* With no reason to move, it stays. */
	core = finish(&mover, submit(&mover, EMPTY, 0, 0)).core;
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(core, finish(&mover, submit(&mover, EMPTY, 0, 0)).core);

	gate_shut(a);
	EXPECT_EQ(1, finish(&mover, submit(&mover, EMPTY, 0, 0)).core);
}

TEST_F(pto, queued_jobs_follow_their_context_to_another_core)
{
	struct drm_pto_ctx_create any_core = {};
	struct client *a = &self->a, mover = client_open(0);
	int64_t job;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	ASSERT_EQ(0, call(mover.fd, DRM_IOCTL_PTO_CTX_CREATE, &any_core));
	mover.ctx = any_core.ctx;
	gate_shut(a);
	gate_shut(&mover);
	job = submit(&mover, STORE, WORD(0), 7);
	gate_open(&mover);
	EXPECT_EQ(1, finish(&mover, job).core);
	EXPECT_EQ(7, mover.data[0]);
}

TEST_F(pto, far_route_can_be_chosen_and_changed)
{
	struct drm_pto_ctx_create args = { .flags = DRM_PTO_CTX_PIN_CORE | DRM_PTO_CTX_FAR_ROUTE };
	struct client *a = &self->a;
	uint64_t served;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	args.far_core = a->info.num_cores;
	ASSERT_EQ(0, call(a->fd, DRM_IOCTL_PTO_CTX_CREATE, &args));
	a->ctx = args.ctx;
	EXPECT_EQ(args.far_core, ctx_info(a).far_core);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, FAR, WORD(0), 8));
	EXPECT_EQ(0, a->data[0]);

	served = far_blocks(a->fd, 1);
	ASSERT_EQ(0, CALL(a->fd, CTX_SET_ROUTE, ctx_set_route, .ctx = a->ctx,
			  .flags = DRM_PTO_CTX_FAR_ROUTE, .far_core = 1));
	EXPECT_EQ(1, finish(a, resume(a, 1, NO_ARRAY)).far_blocks);
	EXPECT_EQ(8, a->data[0]);
	EXPECT_EQ(served + 1, far_blocks(a->fd, 1));
}

static struct drm_pto_job_status run_traced(struct client *client, uint64_t address, int records)
{
	struct drm_pto_launch launch = launch_of(TRACED, WORD(0), 0);
	struct drm_pto_submit args = submit_of(client, &launch);

	launch.pe_mask = DRM_PTO_PE_BIT(2);
	args.trace = (struct drm_pto_trace){ address, records * sizeof(struct isa_trace_record) };
	must(!call(client->fd, DRM_IOCTL_PTO_SUBMIT, &args));
	return finish(client, args.job);
}

TEST_F(pto, trace_records_blocks_and_boundaries)
{
	struct isa_trace_record *records = (void *)(self->a.data + PAGE / 8);
	struct drm_pto_job_status status = run_traced(&self->a, DATA + PAGE, 2);

	EXPECT_EQ(2, status.trace_records);
	EXPECT_EQ(1, status.trace_dropped);
	EXPECT_EQ(0, records[2].address);

	ASSERT_EQ(3, run_traced(&self->a, DATA + PAGE, 8).trace_records);
	EXPECT_EQ(CODE + TRACED * PROGRAM_STRIDE, records[0].address);
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(2, records[i].pe);
		EXPECT_EQ(i != 1, !!records[i].trace);
		EXPECT_LE(records[i].start_ns, records[i].end_ns);
	}
	EXPECT_NE(records[0].trace, records[2].trace);
	EXPECT_LT(records[0].start_ns, records[2].end_ns);

	/* The code is not writable, by a trace either. */
	status = run_traced(&self->a, CODE, 8);
	EXPECT_EQ(DRM_PTO_JOB_DONE, status.outcome);
	EXPECT_EQ(3, status.trace_dropped);
	EXPECT_EQ(0, memcmp(self->a.code.words, program_code, PROGRAMS_SIZE));
}

TEST_HARNESS_MAIN
