/* SPDX-License-Identifier: MIT */
/* A crew is a stream's contexts, one for each core, and runs a batch of stages on them. */
#ifndef LIBPTO_OPS_CREW_H
#define LIBPTO_OPS_CREW_H

#include <pto/context.h>

#include "libpto/ops/sheet.h"
#include "libpto/ops/step.h"

struct lane {
    struct pto_context *context; /* made when first needed */
    /* A job that never got a core may outlast its batch. It keeps its sheet, and finds no work. */
    struct pto_job *job;
    struct pto_buffer *sheet;
    int fd; /* for poll(), or -1 */
};

struct crew {
    struct pto_device *device;
    struct pto_context_params params;
    unsigned size;
    struct lane lane[LANES_MAX];
    struct pto_buffer *sheet[LANES_MAX + 1]; /* these also keep the device open */
    struct library library;
    atomic_bool cancelled;
};

/* What some steps took. */
struct effort {
    uint64_t jobs, device_ns, longest_ns;
    uint64_t before_failure; /* steps that finished, if one then failed */
};

int crew_init(struct crew *crew, struct pto_device *device, unsigned cores, int priority);
void crew_fini(struct crew *crew);

/* Runs a list of STEP_OPERATIONs. On failure no job is left, and the sentence names the step. */
int crew_run(struct crew *crew, struct step_list *steps, struct effort *effort);

#endif
