/* SPDX-License-Identifier: MIT */
/* Runs ggml's graphs as libpto's, and keeps the latest ones so that a token records nothing. */
#ifndef GGML_PTO_GRAPHS_H
#define GGML_PTO_GRAPHS_H

#include "translate.h"

/* A model that is partly on the CPU has a graph or two for each layer. */
#define GRAPHS_KEPT 128

/* Every byte of a ggml graph on which its translation depends. */
struct signature {
    char *bytes;
    size_t size;
};

struct recording {
    struct signature signature;
    unsigned long epoch, last_run;
    struct pto_graph *graph;
};

struct graphs {
    struct recording kept[GRAPHS_KEPT];
    unsigned long runs, recordings;
};

/* Runs a graph to its end, and logs a failure. With the device's lock. */
int graphs_run(struct graphs *graphs, struct translation *t, struct ggml_cgraph *graph);

void graphs_free(struct graphs *graphs);

#endif
