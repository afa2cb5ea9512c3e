/* SPDX-License-Identifier: MIT */
/* The rows that run tensor operations, on one core. */
#include "tests/bench/bench.h"

#define WORDS 32000
#define KEPT  64

struct sort {
    struct pto_stream *stream;
    struct pto_argsort_params params;
};

static void run_sort(const void *argument)
{
    const struct sort *sort = argument;

    require(pto_argsort(sort->stream, &sort->params));
    require(pto_stream_wait(sort->stream, PTO_FOREVER));
}

struct figures bench_top_k(const struct bench *bench, int variant)
{
    const struct pto_stream_params one_core = {sizeof(one_core), PTO_STREAM_DEFERRED, 1};
    struct pto_buffer *x = random_buffer(bench, PTO_FP32, WORDS);
    struct pto_buffer *out = random_buffer(bench, PTO_S32, WORDS);
    struct sort all = {.params = {sizeof(all.params), PTO_SORT_DESCENDING,
                                  pto_tensor_dense(out, 0, PTO_S32, 1, (uint64_t[]){WORDS}),
                                  pto_tensor_dense(x, 0, PTO_FP32, 1, (uint64_t[]){WORDS})}};

    require(pto_stream_new(bench->device, &one_core, &all.stream));

    struct sort top = all;

    top.params.out.shape[0] = KEPT;

    struct figures times = best_times((struct task){run_sort, &top}, (struct task){run_sort, &all});

    pto_stream_free(all.stream);
    pto_buffer_free(x);
    pto_buffer_free(out);
    return (struct figures){times.measured * 1e6, times.baseline * 1e6};
}
