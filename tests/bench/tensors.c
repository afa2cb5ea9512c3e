/* SPDX-License-Identifier: MIT */
/* The rows that run tensor operations, on one core. */
#include <math.h>

#include "examples/llama/model.h"
#include "tests/bench/bench.h"

#define WORDS 32000
#define KEPT  64

#define TOKENS       32
#define RUNS         3
#define TEXT(number) #number
#define WORD(macro)  " " TEXT(macro)

static struct pto_stream *stream_on_one_core(const struct bench *bench)
{
    const struct pto_stream_params params = {sizeof(params), PTO_STREAM_DEFERRED, 1};
    struct pto_stream *stream;

    require(pto_stream_new(bench->device, &params, &stream));
    return stream;
}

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
    struct pto_buffer *x = random_buffer(bench, PTO_FP32, WORDS);
    struct pto_buffer *out = random_buffer(bench, PTO_S32, WORDS);
    struct sort all = {.params = {sizeof(all.params), PTO_SORT_DESCENDING,
                                  pto_tensor_dense(out, 0, PTO_S32, 1, (uint64_t[]){WORDS}),
                                  pto_tensor_dense(x, 0, PTO_FP32, 1, (uint64_t[]){WORDS})}};

    all.stream = stream_on_one_core(bench);

    struct sort top = all;

    top.params.out.shape[0] = KEPT;

    struct figures times = best_times((struct task){run_sort, &top}, (struct task){run_sort, &all});

    pto_stream_free(all.stream);
    pto_buffer_free(x);
    pto_buffer_free(out);
    return (struct figures){times.measured * 1e6, times.baseline * 1e6};
}

/* It inherits the choice of OpenBLAS's kernel. */
static double numpy_tokens_a_second(void)
{
    double rate;

    ask_python("tests/examples/llama.py", WORD(TOKENS) WORD(RUNS), &rate, 1);
    return rate;
}

/* The host waits for each token, as one that prints them would. */
struct figures bench_decode(const struct bench *bench, int weight_type)
{
    struct pto_stream *stream = stream_on_one_core(bench);
    static struct model model;
    double least = INFINITY;

    model_open(&model, bench->device, stream, sizes_125m, weight_type, TOKENS);
    *(int32_t *)pto_buffer_get_data(model.tokens.buffer) = 1;
    for (unsigned run = 0; run < RUNS; run++) {
        double start = seconds();

        for (uint64_t position = 0; position < TOKENS; position++) {
            model_decode(&model, position);
            require(pto_stream_wait(stream, PTO_FOREVER));
        }
        least = fmin(least, seconds() - start);
    }
    model_close(&model);
    pto_stream_free(stream);
    return (struct figures){TOKENS / least, bench->on_card ? 0 : numpy_tokens_a_second()};
}
