/* SPDX-License-Identifier: MIT */
/* Between array.c and its vector paths. */
#ifndef CORE_NUMERICS_ARRAY_PATHS_H
#define CORE_NUMERICS_ARRAY_PATHS_H

#include "core/numerics/array.h"
#include "core/numerics/vector.h"

#define NUM_MAX_ARITY 3

/* The arguments of one call in array.h. */
struct num_job {
    struct num_env *env;
    enum num_op op;
    enum isa_dtype to;
    enum isa_dtype from;
    struct num_target target;
    struct num_source sources[NUM_MAX_ARITY];
    /* For a fold. */
    size_t count;
    uint64_t initial;
    bool along_rows;
};

/* The plain path for one element of the target. Vector paths leave their rare cases to these. */
void num_map_one(const struct num_job *job, size_t row, size_t col);
void num_convert_one(const struct num_job *job, size_t row, size_t col);
void num_fold_one(const struct num_job *job, size_t row, size_t col);

/* Each does the whole job, or returns false having done nothing. */
typedef bool num_job_path(const struct num_job *job);
NUM_DECLARE_PATHS(num_job_path, num_transpose);
bool num_map_avx2(const struct num_job *job);
bool num_convert_avx2(const struct num_job *job);
bool num_fold_avx2(const struct num_job *job);

#endif
