// SPDX-License-Identifier: GPL-2.0-only
/* The whole stack, through libpto's public API. */

#include <math.h>

#include <pto/pto.h>

#include "lib/fixture.h"

FIXTURE(libpto)
{
	struct pto_device *device;
	struct pto_buffer *buffer;
	uint64_t *data;
	uint64_t address;
};

FIXTURE_SETUP(libpto)
{
	ASSERT_NE(NULL, card_address(0));
	become_user(NOBODY);
	ASSERT_EQ(0, pto_device_open(card_node(card_address(0)), &self->device));
	ASSERT_FALSE(pto_device_get_info(self->device)->embedded);
	ASSERT_EQ(0, pto_buffer_new(self->device, 1 << 20, 0, &self->buffer));
	self->data = pto_buffer_get_data(self->buffer);
	self->address = pto_buffer_get_address(self->buffer);
}

FIXTURE_TEARDOWN(libpto)
{
	pto_buffer_free(self->buffer);
	pto_device_close(self->device);
}

static struct pto_context *context_on(struct pto_device *device, unsigned int core)
{
	struct pto_context_params params = {
		.struct_size = sizeof(params),
		.flags = PTO_CONTEXT_PIN_CORE,
		.core = core,
	};
	struct pto_context *context;

	must(!pto_context_new(device, &params, &context));
	return context;
}

static struct pto_job *start(struct pto_context *context, enum program program, uint64_t a0,
			     uint64_t a1)
{
	struct pto_launch launch = { .struct_size = sizeof(launch) };
	struct pto_job *job;

	launch.program = program_assemble(program);
	pto_launch_set_gpr(&launch, PTO_GPR_A0, a0);
	pto_launch_set_gpr(&launch, PTO_GPR_A1, a1);
	must(!pto_context_submit(context, &launch, &job));
	pto_program_unref(launch.program);
	return job;
}

static uint64_t far_blocks(struct pto_device *device, unsigned int core)
{
	struct pto_core_counters counters = { .struct_size = sizeof(counters) };

	must(!pto_device_read_counters(device, core, &counters));
	return counters.far_blocks;
}

TEST_F(libpto, gemm_equals_fmaf)
{
	enum { M = 37, N = 129, K = 65 };
	float *a = (float *)self->data, *b = a + M * K, *c = b + K * N;
	struct pto_gemm_params params = {
		.struct_size = sizeof(params),
		.dtype = PTO_FP32,
		.m = M, .n = N, .k = K,
		.a.address = self->address,
		.b.address = self->address + sizeof(float[M][K]),
		.c.address = self->address + sizeof(float[M][K]) + sizeof(float[K][N]),
	};
	struct pto_kernels *kernels;
	uint64_t seed = 1;

	for (float *element = a; element < c; element++)
		*element = ldexpf((int32_t)next_random(&seed), -29);

	ASSERT_EQ(0, pto_kernels_new(self->device, 0, &kernels));
	ASSERT_EQ(0, pto_gemm(kernels, &params));
	pto_kernels_free(kernels);

	for (int i = 0; i < M * N; i++) {
		float sum = 0;

		for (int k = 0; k < K; k++)
			sum = fmaf(a[i / N * K + k], b[k * N + i % N], sum);
		ASSERT_EQ(0, memcmp(&sum, &c[i], sizeof(sum)))
			TH_LOG("element %d is %a, not %a", i, c[i], sum);
	}
}

TEST_F(libpto, post_commit_trap_is_resumed)
{
	struct pto_context *context = context_on(self->device, 0);
	struct pto_job *job = start(context, TRAP, self->address, 7);
	struct pto_trap *trap;

	ASSERT_EQ(-ENOEXEC, pto_job_wait(job, PATIENCE));
	ASSERT_TRUE(readable(pto_device_get_fd(self->device), 0));
	ASSERT_EQ(0, pto_device_next_trap(self->device, &trap));
	EXPECT_EQ(PTO_TRAP_POST_COMMIT, pto_trap_get_first(trap)->kind);
	EXPECT_EQ(1, self->data[0]);
	EXPECT_EQ(0, self->data[1]);

	self->data[0] = 100;
	ASSERT_EQ(0, pto_trap_set_gpr(trap, 0, PTO_GPR_A1, 42));
	ASSERT_EQ(0, pto_trap_resume(trap, &job));
	ASSERT_EQ(0, pto_job_wait(job, PATIENCE));
	EXPECT_EQ(100, self->data[0]);
	EXPECT_EQ(42, self->data[1]);
}

TEST_F(libpto, atomic_blocks_on_two_cores_lose_no_update)
{
	enum { ROUNDS = 300000 };
	struct pto_context *contexts[2];
	struct pto_job *jobs[2];

	REQUIRE(pto_device_get_info(self->device)->cores > 1, return, NEEDS_TWO_CORES);

	/* Both wait at one gate, so that they do run side by side. */
	for (int core = 0; core < 2; core++) {
		contexts[core] = context_on(self->device, core);
		self->data[9] = 0;
		pto_job_free(start(contexts[core], GATE, self->address + 64, 0));
		ASSERT_TRUE(eventually(self->data[9]));
		jobs[core] = start(contexts[core], INCREMENT, self->address, ROUNDS);
	}
	self->data[8] = 1;

	for (int core = 0; core < 2; core++) {
		struct pto_result result = { .struct_size = sizeof(result) };

		ASSERT_EQ(0, pto_job_wait(jobs[core], PATIENCE));
		ASSERT_EQ(0, pto_job_get_result(jobs[core], &result));
		EXPECT_EQ(core, result.core);
	}
	EXPECT_EQ(2 * ROUNDS, self->data[0]);
}

TEST_F(libpto, far_block_is_counted_on_the_other_core)
{
	uint64_t here, there;

	REQUIRE(pto_device_get_info(self->device)->cores > 1, return, NEEDS_TWO_CORES);

	here = far_blocks(self->device, 0);
	there = far_blocks(self->device, 1);
	ASSERT_EQ(0, pto_job_wait(start(context_on(self->device, 0), FAR, self->address, 5),
				  PATIENCE));
	EXPECT_EQ(5, self->data[0]);
	EXPECT_EQ(here, far_blocks(self->device, 0));
	EXPECT_EQ(there + 1, far_blocks(self->device, 1));
}

TEST_HARNESS_MAIN
