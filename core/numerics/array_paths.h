/* SPDX-License-Identifier: MIT */
/* Between array.c and its vector paths. */
#ifndef CORE_NUMERICS_ARRAY_PATHS_H
#define CORE_NUMERICS_ARRAY_PATHS_H

#include "core/numerics/array.h"
#include "core/numerics/vector.h"

/* Each does the whole job, or returns false with the environment as it was. */
typedef bool num_job_path(const struct num_job *job);

NUM_DECLARE_PATHS(num_job_path, num_map);
NUM_DECLARE_PATHS(num_job_path, num_fold);
NUM_DECLARE_PATHS(num_job_path, num_transpose);

/* num_map() tries this first, for these operations. */
NUM_DECLARE_PATHS(num_job_path, num_bitwise);
#define NUM_BITWISE_OPS                                                           \
    (1u << NUM_OP_COPY | 1u << NUM_OP_NOT | 1u << NUM_OP_NEG | 1u << NUM_OP_ABS | \
     1u << NUM_OP_AND | 1u << NUM_OP_OR | 1u << NUM_OP_XOR | 1u << NUM_OP_SHL | 1u << NUM_OP_SHR)

/* Completes a recipe that has its job. */
typedef bool num_preparer(struct num_recipe *recipe);
NUM_DECLARE_PATHS(num_preparer, num_prepare_map);

#endif
