// SPDX-License-Identifier: GPL-2.0-only
/* The trap contract. */

#include <pto/pto.h>

#include "lib/fixture.h"

static struct pto_state *state_of(const struct client *client)
{
	struct pto_state *state;
	size_t size;
	void *image = read_state(client, &size);

	must(!pto_state_from_image(image, size, &state));
	free(image);
	return state;
}

TEST_F(pto, trap_parks_the_context_and_frees_the_core)
{
	struct client *a = &self->a, other = sibling(a, 0, 0);
	uint64_t start = CODE + TRAP * PROGRAM_STRIDE;
	int64_t job = submit(a, TRAP, WORD(0), 7);
	struct trap trap;

	ASSERT_TRUE(readable(a->fd, PATIENCE));
	EXPECT_EQ(-ENOEXEC, fence_status(job_export(a, job)));
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, job));
	EXPECT_EQ(1, finish(a, job).trap_seq);
	EXPECT_EQ(DRM_PTO_CTX_PARKED, ctx_info(a).state);
	EXPECT_EQ(1, ctx_info(a).trap_seq);
	EXPECT_TRUE(works(&other));

	trap = trap_get(a);
	EXPECT_FALSE(readable(a->fd, 0));
	EXPECT_EQ(job, trap.head.job);
	EXPECT_EQ(DRM_PTO_PE_BIT(0), trap.head.pe_mask);
	EXPECT_EQ(DRM_PTO_TRAP_POST_COMMIT, trap.pe[0].kind);
	EXPECT_EQ(5, trap.pe[0].number);
	EXPECT_EQ(start, trap.pe[0].block_address);
	/* BSTART, B.CATR, two instructions and BSTOP. */
	EXPECT_EQ(start + 5 * 4, trap.pe[0].continuation);
	EXPECT_EQ(1, a->data[0]);
	EXPECT_EQ(0, a->data[1]);

	a->data[0] = 0;
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, trap.head.seq, NO_ARRAY)));
	EXPECT_EQ(0, a->data[0]);
	EXPECT_EQ(7, a->data[1]);
}

TEST_F(pto, each_kind_has_its_number)
{
	static const struct {
		enum program program;
		uint64_t a0;
		uint32_t kind, number;
	} cases[] = {
		{ ILLEGAL, 0, DRM_PTO_TRAP_ILLEGAL_BLOCK, 5 },
		{ SERVICE, DATA, DRM_PTO_TRAP_SERVICE_REQUEST, 6 },
		{ STORE, DATA + 1, DRM_PTO_TRAP_DATA_ALIGNMENT, 34 },
		{ STORE, SPARE, DRM_PTO_TRAP_DATA_PAGE, 35 },
		{ BREAK, DATA, DRM_PTO_TRAP_BREAKPOINT, 50 },
		{ ASSERT, 0, DRM_PTO_TRAP_ASSERT, 52 },
	};
	struct client *a = &self->a;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct trap trap;

		ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, cases[i].program, cases[i].a0, 0));
		trap = trap_get(a);
		EXPECT_EQ(i + 1, trap.head.seq);
		EXPECT_EQ(cases[i].kind, trap.pe[0].kind);
		EXPECT_EQ(cases[i].number, trap.pe[0].number);
		EXPECT_TRUE(trap.pe[0].rule || cases[i].program != ILLEGAL);
		ASSERT_EQ(0, discard(a, trap.head.seq));
	}
	EXPECT_TRUE(works(a));
}

TEST_F(pto, bad_code_and_a_bad_pc_trap)
{
	struct drm_pto_reg_write write = { 0, DRM_PTO_REG_PC, UINT64_MAX };
	struct client *a = &self->a;

	memset((char *)a->code.words + STORE * PROGRAM_STRIDE, 0xff, program_size[STORE]);
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, STORE, WORD(0), 1));
	EXPECT_EQ(DRM_PTO_TRAP_ILLEGAL_INSTRUCTION, trap_get(a).pe[0].kind);
	EXPECT_EQ(4, trap_get(a).pe[0].number);

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, resume(a, 1, ARRAY(&write, 1))));
	EXPECT_EQ(DRM_PTO_TRAP_INSTRUCTION_PC, trap_get(a).pe[0].kind);
	EXPECT_EQ(32, trap_get(a).pe[0].number);
}

TEST_F(pto, page_fault_is_mended_and_run_again)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(0), 4);
	struct client *a = &self->a;
	struct trap trap;

	launch.pe_mask = DRM_PTO_PE_ALL;
	launch.gpr[2][A0] = SPARE + 16;
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, submit_launch(a, &launch, NO_ARRAY)));
	trap = trap_get(a);
	EXPECT_EQ(DRM_PTO_PE_BIT(2), trap.head.pe_mask);
	EXPECT_EQ(DRM_PTO_TRAP_NONE, trap.pe[3].kind);
	EXPECT_EQ(SPARE + 16, trap.pe[2].fault_address);
	EXPECT_EQ(SPARE + 16, trap.pe[2].unreachable_address);
	EXPECT_EQ(launch.entry + 4, trap.pe[2].pc);

	/* Unmended, it faults again, as a new trap. */
	ASSERT_EQ(2, finish(a, resume(a, 1, NO_ARRAY)).trap_seq);
	EXPECT_EQ(-ESTALE, resume(a, 1, NO_ARRAY));

	ASSERT_EQ(0, map(a->fd, a->buffer.handle, SPARE, PAGE, RW));
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 2, NO_ARRAY)));
	EXPECT_EQ(4, a->data[2]);
}

TEST_F(pto, registers_are_read_and_changed)
{
	struct drm_pto_reg_write writes[] = { { 0, A1, 1 }, { 0, A0, WORD(3) }, { 0, A1, 55 } };
	struct client *a = &self->a;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, SERVICE, WORD(0), 54));
	EXPECT_EQ(54, pto_state_get_registers(state_of(a), 0)->gpr[A1]);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 1, ARRAY(writes, 3))));
	EXPECT_EQ(0, a->data[0]);
	EXPECT_EQ(55, a->data[3]);
	EXPECT_EQ(55, pto_state_get_registers(state_of(a), 0)->gpr[A1]);
}

TEST_F(pto, resume_can_move_a_pe)
{
	struct drm_pto_reg_write write = { 0, DRM_PTO_REG_PC, CODE + TRAP * PROGRAM_STRIDE };
	struct client *a = &self->a;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, TRAP, WORD(0), 7));
	a->data[0] = 0;
	EXPECT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, resume(a, 1, ARRAY(&write, 1))));
	EXPECT_EQ(1, a->data[0]);
	EXPECT_EQ(0, a->data[1]);
}

TEST_F(pto, tiles_are_read_and_the_bank_survives_a_discard)
{
	struct client *a = &self->a;
	const struct pto_tile_info *tile;

	for (int i = 0; i < TILE_SIZE / 8; i++)
		a->data[i] = 1000 + i;
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, TILES_IN, DATA, 0));
	tile = pto_state_get_tile(state_of(a), 3, PTO_HAND_M, 1);
	ASSERT_NE(NULL, tile);
	EXPECT_EQ(0, memcmp(tile->data, a->data, TILE_SIZE));

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, ASSERT, 0, 0));
	tile = pto_state_get_shared(state_of(a), 1, 255);
	ASSERT_NE(NULL, tile);
	EXPECT_EQ(0, memcmp(tile->data, a->data, TILE_SIZE));

	ASSERT_EQ(0, discard(a, 1));
	ASSERT_EQ(DRM_PTO_JOB_DONE, run(a, SHARED_OUT, DATA + PAGE, 0));
	EXPECT_EQ(0, memcmp(a->data, a->data + PAGE / 8, TILE_SIZE));
}

TEST_F(pto, jobs_behind_a_trap_are_cancelled)
{
	struct client *a = &self->a;
	int64_t trapping, last = 0;

	/* After short jobs, some are in the ring when it traps, and some are not. */
	for (int i = 0; i < 20; i++)
		ASSERT_TRUE(works(a));
	gate_shut(a);
	trapping = submit(a, TRAP, WORD(0), 7);
	for (int i = 0; i < 40; i++)
		last = submit(a, STORE, WORD(2), 1);
	gate_open(a);

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, trapping));
	EXPECT_EQ(7, pto_state_get_registers(state_of(a), 0)->gpr[A1]);
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 1, NO_ARRAY)));
	for (int64_t job = trapping + 1; job <= last; job++)
		EXPECT_EQ(DRM_PTO_JOB_CANCELLED, wait_until(a, job, 0).outcome);
	EXPECT_EQ(7, a->data[1]);
	EXPECT_EQ(0, a->data[2]);
}

TEST_F(pto, job_that_waits_on_a_foreign_fence_is_cancelled_after_the_resume)
{
	struct drm_pto_launch launch = launch_of(STORE, WORD(2), 1);
	struct client *a = &self->a, b = client_open(0), foreign;
	struct drm_pto_sync wait = {};
	int64_t trapping, behind, resumed;

	REQUIRE(a->info.num_cores > 1, return, NEEDS_TWO_CORES);

	foreign = sibling(&b, 1, 0);
	wait.handle = syncobj_from(a->fd, job_export(&foreign, gate_shut(&foreign)));
	gate_shut(a);
	trapping = submit(a, TRAP, WORD(0), 7);
	behind = submit_launch(a, &launch, ARRAY(&wait, 1));
	gate_open(a);

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, outcome(a, trapping));
	resumed = resume(a, 1, NO_ARRAY);
	EXPECT_EQ(DRM_PTO_JOB_PENDING, wait_until(a, behind, now() + 20 * MS).outcome);
	gate_open(&foreign);
	EXPECT_EQ(DRM_PTO_JOB_DONE, outcome(a, resumed));
	EXPECT_EQ(DRM_PTO_JOB_CANCELLED, wait_until(a, behind, 0).outcome);
	EXPECT_EQ(7, a->data[1]);
	EXPECT_EQ(0, a->data[2]);
}

TEST_F(pto, unread_traps_come_oldest_first)
{
	struct client *a = &self->a, second = sibling(a, 0, 0), any = *a;

	any.ctx = 0;
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(&second, ASSERT, 0, 0));
	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, ASSERT, 0, 0));
	EXPECT_EQ(second.ctx, trap_get(&any).head.ctx);
	EXPECT_TRUE(readable(a->fd, 0));
	EXPECT_EQ(a->ctx, trap_get(&any).head.ctx);
	EXPECT_FALSE(readable(a->fd, 0));
	EXPECT_EQ(1, trap_get(&second).head.seq);
}

TEST_F(pto, cancel_keeps_a_trap_and_destroy_drops_it)
{
	struct client *a = &self->a;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, BREAK, WORD(0), 3));
	ASSERT_EQ(0, cancel(a));
	ASSERT_EQ(DRM_PTO_JOB_DONE, outcome(a, resume(a, 1, NO_ARRAY)));
	EXPECT_EQ(3, a->data[0]);

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, BREAK, WORD(0), 3));
	ASSERT_EQ(0, CALL(a->fd, CTX_DESTROY, ctx_op, .ctx = a->ctx));
	EXPECT_FALSE(readable(a->fd, 0));
}

TEST_F(pto, discard_and_cancel_leave_the_pes_finished)
{
	struct client *a = &self->a;
	int64_t job;

	ASSERT_EQ(DRM_PTO_JOB_TRAPPED, run(a, ASSERT, 0, 0));
	EXPECT_EQ(PTO_PE_TRAPPED, pto_state_get_record(state_of(a), 0)->state);
	ASSERT_EQ(0, discard(a, 1));
	EXPECT_EQ(PTO_PE_FINISHED, pto_state_get_record(state_of(a), 0)->state);

	job = gate_shut(a);
	ASSERT_EQ(0, cancel(a));
	ASSERT_EQ(DRM_PTO_JOB_CANCELLED, outcome(a, job));
	EXPECT_EQ(PTO_PE_FINISHED, pto_state_get_record(state_of(a), 0)->state);
	EXPECT_TRUE(works(a));
}

TEST_HARNESS_MAIN
