/* SPDX-License-Identifier: MIT */
/*
 * Fast paths for operations on row-major tiles that move or test bits and round nothing. They use
 * the compiler's 16-byte vectors, so one text serves every host.
 *
 * Each does the leading columns of every row of its target, and returns how many: as many as fill
 * whole vectors, or 0 for a case that it does not cover. The caller does the rest one by one.
 */
#ifndef CORE_ENGINES_BULK_H
#define CORE_ENGINES_BULK_H

#include "core/engines/elements.h"

/* So many elements in bulk cost one unit of core_run()'s budget. */
#define CORE_BULK_PER_COST 8

/* AND, OR, XOR and NOT, and SHL and SHR by a scalar. */
size_t core_bulk_bitwise(enum isa_function function, enum isa_dtype dtype,
                         const struct num_target *target, const struct num_source operand[2]);

/* FP32 comparisons with no NaN. `relation` has the enum num_order bits for which the result is 1.
 */
size_t core_bulk_compare(unsigned relation, enum isa_dtype dtype,
                         const struct num_target *predicate, const struct num_source operand[2]);

/* For 32-bit elements: operand[0] where the predicate's bit is set, and otherwise operand[1]. */
size_t core_bulk_select(const struct core_tile *predicate, unsigned bits,
                        const struct num_target *target, const struct num_source operand[2]);

#endif
