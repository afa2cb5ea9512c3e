/* SPDX-License-Identifier: MIT */
/* Decodes greedily with a seeded llama-style model: one graph for each token. */
#include <argp.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "../example.h"
#include "model.h"

#define TOKENS_MAX 65536

struct options {
    struct sizes sizes;
    unsigned weight_type;
    uint64_t tokens;
    const char *logits;
    bool trace;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    static const unsigned types[] = {PTO_FP32, PTO_FP16, PTO_BF16, PTO_Q8_0, PTO_Q4_0};
    struct options *options = state->input;
    char *end;

    switch (key) {
    case 'b':
        options->sizes = sizes_125m;
        return 0;
    case 'l':
        options->logits = argument;
        return 0;
    case 'n':
        options->tokens = strtoull(argument, &end, 10);
        if (*end || options->tokens < 1 || options->tokens > TOKENS_MAX)
            argp_error(state, "--tokens takes a number from 1 to %d", TOKENS_MAX);
        return 0;
    case 't':
        options->trace = true;
        return 0;
    case 'w':
        for (size_t i = 0; i < sizeof(types) / sizeof(types[0]); i++) {
            options->weight_type = types[i];
            if (!strcasecmp(argument, pto_type_name(types[i])))
                return 0;
        }
        argp_error(state, "--weights takes FP32, FP16, BF16, Q8_0 or Q4_0");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_step(const struct pto_step_record *step, void *unused)
{
    printf("%10.1f us  %s\n", (double)step->device_ns / 1e3, step->name);
}

static struct pto_stream_counters read_counters(struct pto_stream *stream)
{
    struct pto_stream_counters counters = {sizeof(counters)};

    check(pto_stream_read_counters(stream, &counters));
    return counters;
}

static void decode(struct model *model, const struct options *options)
{
    struct pto_stream_counters before = read_counters(model->stream);
    int32_t *tokens = pto_buffer_get_data(model->tokens.buffer);
    FILE *logits = options->logits ? fopen(options->logits, "wb") : NULL;

    if (options->logits && !logits)
        err(1, "%s", options->logits);
    tokens[0] = 1;
    for (uint64_t position = 0; position < options->tokens; position++) {
        if (options->trace && position == options->tokens - 1)
            check(pto_stream_set_trace(model->stream, print_step, NULL));
        model_decode(model, position);
        check(pto_stream_wait(model->stream, PTO_FOREVER));
        if (logits && fwrite(pto_buffer_get_data(model->logits.buffer), sizeof(float),
                             model->sizes.words, logits) != model->sizes.words)
            err(1, "%s", options->logits);
    }
    if (logits && fclose(logits))
        err(1, "%s", options->logits);

    struct pto_stream_counters after = read_counters(model->stream);

    printf("tokens:");
    for (uint64_t i = 0; i <= options->tokens; i++)
        printf(" %d", tokens[i]);
    printf("\n%" PRIu64 " jobs, %" PRIu64 " programs built, %.1f tokens/s\n",
           after.jobs - before.jobs, after.programs - before.programs,
           (double)options->tokens * 1e9 / (double)(after.run_ns - before.run_ns));
}

int main(int argc, char **argv)
{
    static const struct argp_option known[] = {
        {"125m", 'b', NULL, 0, "Use a model of 125M parameters, and not a tiny one"},
        {"weights", 'w', "TYPE", 0, "FP32 (the default), FP16, BF16, Q8_0 or Q4_0"},
        {"tokens", 'n', "N", 0, "Decode so many (default 32)"},
        {"logits", 'l', "FILE", 0, "Write each token's logits, as raw FP32"},
        {"trace", 't', NULL, 0, "Print the time of each step of the last token"},
        {0},
    };
    const struct argp parser = {known, parse_option, NULL,
                                "Decode with a seeded llama-style model."};
    const struct pto_stream_params deferred = {sizeof(deferred), PTO_STREAM_DEFERRED};
    struct options options = {sizes_tiny, PTO_FP32, 32};
    struct pto_device *device;
    struct pto_stream *stream;
    static struct model model;

    argp_parse(&parser, argc, argv, 0, NULL, &options);
    check(pto_device_open(NULL, &device));
    check(pto_stream_new(device, &deferred, &stream));
    model_open(&model, device, stream, options.sizes, options.weight_type, options.tokens);
    decode(&model, &options);
    model_close(&model);
    pto_stream_free(stream);
    pto_device_close(device);
    return 0;
}
