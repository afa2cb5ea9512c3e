/* SPDX-License-Identifier: MIT */
/* Between array.c and its vector paths. */
#ifndef CORE_NUMERICS_ARRAY_PATHS_H
#define CORE_NUMERICS_ARRAY_PATHS_H

#include "core/numerics/array.h"
#include "core/numerics/vector.h"

/* Each does the whole job, or returns false with the environment as it was. */
typedef bool num_job_path(const struct num_job *job);

NUM_DECLARE_PATHS(num_job_path, num_map);
NUM_DECLARE_PATHS(num_job_path, num_bitwise); /* num_map() tries it first */
NUM_DECLARE_PATHS(num_job_path, num_fold);
NUM_DECLARE_PATHS(num_job_path, num_transpose);

#endif
