/* SPDX-License-Identifier: MIT */
/* The TPART operations: a function where both sources are valid, and a copy elsewhere. */
#include "core/engines/elements.h"

enum isa_rule core_engine_partial(struct core_work *work)
{
    const struct core_tile *left = &work->source[0], *right = &work->source[1];
    const struct core_tile *result = &work->result[0];
    bool left_covers = isa_has_valid_region(&left->desc, isa_shape_of(&result->desc));
    const struct isa_tile *overlap = left_covers ? &right->desc : &left->desc;
    struct num_target target = {result->data, result->desc.columns, overlap->valid_rows,
                                overlap->valid_columns};
    struct num_source sources[] = {core_tile_source(left), core_tile_source(right)};
    struct core_point origin = {0, 0};
    struct num_env env = {0};

    core_tile_copy(result, origin, left_covers ? left : right, origin, result->desc.valid_rows,
                   result->desc.valid_columns);
    num_array_map(&env, core_num_op(isa_function_of(work->header)), result->desc.dtype, &target,
                  sources);
    core_work_account(work, &env);
    return ISA_OK;
}
