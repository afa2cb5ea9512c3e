/* SPDX-License-Identifier: MIT */
/* A step is one entry of a stream's queue or of a graph. */
#ifndef LIBPTO_OPS_STEP_H
#define LIBPTO_OPS_STEP_H

#include <sys/queue.h>

#include "libpto/ops/library.h"

struct stage {
    STAILQ_ENTRY(stage) link;
    struct routine *routine;
    uint64_t pieces, cost;
    struct pto_feature_map feature_map; /* all zero for none */
    size_t offset;                      /* of its header, once it is on a sheet */
    size_t size;
    uint8_t arguments[];
};

enum step_type {
    STEP_OPERATION,
    STEP_PROGRAM, /* the caller's own */
    STEP_SIGNAL,  /* makes `event` happen */
    STEP_WAIT,    /* for `event` */
};

/* A launch, with what it points to. */
struct own_launch {
    struct pto_launch launch;
    struct pto_feature_map feature_map;
};

struct step {
    struct op_call call; /* first, since a family's plan knows the step by it */
    STAILQ_ENTRY(step) link;
    enum step_type type;
    struct pto_stream *stream;
    uint64_t number; /* from 1, since the stream was last waited for */
    char label[PTO_LABEL_MAX + 1];
    pto_step_handler trace;
    void *trace_data;

    const struct op_kind *kind;
    const struct op_alias *alias;
    struct own_launch *launch;
    struct pto_event *event;
    STAILQ_HEAD(, stage) stages;
    uint64_t scratch; /* bytes that it has taken */
    uint64_t epoch;   /* the stream's, when planning began */
    max_align_t params[];
};

STAILQ_HEAD(step_list, step);

/* step.c. Those that take a stream need its lock. */
/* `kind` is NULL for an event's step. Gives NULL if there is no memory. */
struct step *step_new(struct pto_stream *stream, enum step_type type, const struct op_kind *kind);
void step_free(struct step *step);
void steps_free(struct step_list *steps);
/* Checks operand `index` of the step's parameters, and makes its view. */
int step_resolve(struct step *step, unsigned index);
struct pto_tensor *step_tensor(struct step *step, unsigned index);
/* Checks the views together, and makes the stages. */
int step_plan(struct step *step);
/* The same, by copying from a step that was planned with the same operands in this epoch. */
int step_copy_plan(struct step *step, const struct step *planned);
/* Reads, checks and queues or records an operation or, with a launch, a program. */
int step_queue(struct pto_stream *stream, const struct op_kind *kind, const void *params,
               const struct op_alias *alias, const struct pto_launch *launch);
/* Puts the step's name before pto_last_error(), and gives `error`. */
int step_blame(const struct step *step, int error);

/* program.c */
int program_keep_launch(struct step *step, const struct pto_launch *launch);
/* Validates its program, unless it asks otherwise. */
int program_check(const struct pto_launch *launch);
/* Runs a STEP_PROGRAM to its end. */
int program_run(const struct step *step, struct pto_context *context, uint64_t *device_ns);

#endif
