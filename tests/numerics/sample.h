/* SPDX-License-Identifier: MIT */
/* Seeded operands, rich in edge values. */
#ifndef TESTS_NUMERICS_SAMPLE_H
#define TESTS_NUMERICS_SAMPLE_H

#include "tests/numerics/oracle.h"

/* Whether PTO_TEST_EXHAUSTIVE asks for the checks that take minutes. */
bool sample_exhaustively(void);

uint64_t sample_random(void);
size_t sample_below(size_t limit);

/* Any value: zeros, subnormals, range ends, NaNs, long runs of equal bits, or random bits. */
uint64_t sample_edgy(const struct oracle_type *type);

/* A finite value not far from 1, so that sums cancel and round. Any value, for an integer type. */
uint64_t sample_moderate(const struct oracle_type *type);

/* Fills packed elements with moderate values, but for one edgy value in `rarity` (0: none). */
void sample_fill(void *data, enum isa_dtype code, size_t count, size_t rarity);

#endif
