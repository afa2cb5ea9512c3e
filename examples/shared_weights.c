/* SPDX-License-Identifier: MIT */
/*
 * Y = X x W on four PEs, with W kept in Shared registers from job to job.
 *
 * A Shared register has a lane for each PE, and lasts as long as its context. The first job puts a
 * quarter of W's columns in each PE's lanes. Every later job brings only a new X.
 */
#include <string.h>

#include "example.h"

enum {
    M = 16,
    K = 128,
    N = 256,
    JOBS = 3
};

/* A tile has at most 8 KiB, so a PE's 128 x 64 weights take four registers of 32 rows. */
enum {
    PE_COLUMNS = N / PTO_PES,
    REGISTER_ROWS = 32,
    REGISTERS = K / REGISTER_ROWS
};

struct memory {
    float w[K][N], x[M][K], y[M][N];
};

/* a0 is the buffer. Each PE gets a1 = a0 plus the offset of its first column. */
static void find_columns(struct pto_builder *b)
{
    pto_thread_id(b, PTO_GPR_A1);
    pto_mul(b, PTO_GPR_A1, pto_reg(PTO_GPR_A1), pto_imm(sizeof(float[PE_COLUMNS])));
    pto_add(b, PTO_GPR_A1, pto_reg(PTO_GPR_A1), pto_reg(PTO_GPR_A0));
}

static void load_weights(struct pto_builder *b)
{
    find_columns(b);
    for (size_t i = 0; i < REGISTERS; i++) {
        pto_scalar rows = pto_reg_plus(PTO_GPR_A1, offsetof(struct memory, w[i * REGISTER_ROWS]));

        pto_with(b, PTO_WITH_SHARED, i);
        pto_tload(b, PTO_FP32, REGISTER_ROWS, PE_COLUMNS, rows, pto_imm(sizeof(float[N])));
    }
}

static void multiply(struct pto_builder *b)
{
    pto_tile y = {0};

    find_columns(b);
    for (size_t i = 0; i < REGISTERS; i++) {
        pto_scalar columns =
            pto_reg_plus(PTO_GPR_A0, offsetof(struct memory, x[0][i * REGISTER_ROWS]));
        pto_tile x = pto_tload(b, PTO_FP32, M, REGISTER_ROWS, columns, pto_imm(sizeof(float[K])));
        pto_tile w = pto_shared(b, i, PTO_FP32, REGISTER_ROWS, PE_COLUMNS);

        y = i ? pto_tmatmul_acc(b, y, x, w) : pto_tmatmul(b, x, w);
    }
    pto_tstore(b, y, pto_reg_plus(PTO_GPR_A1, offsetof(struct memory, y)),
               pto_imm(sizeof(float[N])));
}

/* Small whole numbers, whose sums are exact. */
static float weight(int k, int n)
{
    return (float)((k + 3 * n) % 7 - 3);
}

static int count_correct(const struct memory *memory)
{
    int correct = 0;

    for (int m = 0; m < M; m++) {
        for (int n = 0; n < N; n++) {
            float sum = 0;

            for (int k = 0; k < K; k++)
                sum += memory->x[m][k] * weight(k, n);
            correct += memory->y[m][n] == sum;
        }
    }
    return correct;
}

int main(void)
{
    struct example example = example_open(sizeof(struct memory));
    struct pto_launch launch = {.struct_size = sizeof(launch), .pe_mask = PTO_ALL_PES};
    struct memory *memory = example.data;

    for (int i = 0; i < K * N; i++)
        memory->w[i / N][i % N] = weight(i / N, i % N);
    pto_launch_set_gpr(&launch, PTO_GPR_A0, example.address);
    launch.program = build(load_weights);
    check(pto_context_run(example.context, &launch, NULL));
    pto_program_unref(launch.program);

    /* From here on, the Shared bank has the only copy. */
    memset(memory->w, 0, sizeof(memory->w));

    launch.program = build(multiply);
    for (int job = 1; job <= JOBS; job++) {
        for (int i = 0; i < M * K; i++)
            memory->x[i / K][i % K] = (float)(i * job % 5);
        check(pto_context_run(example.context, &launch, NULL));
        printf("job %d: %d of %d results are right\n", job, count_correct(memory), M * N);
    }
    pto_program_unref(launch.program);
    example_close(&example);
}
