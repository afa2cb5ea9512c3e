/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SELFTEST_PROGRAMS_H
#define PTO_SELFTEST_PROGRAMS_H

/* The tests' programs. They take their arguments in a0 and a1. */

#include <stddef.h>
#include <stdint.h>

enum program {
	EMPTY,		/* No instructions. */
	STORE,		/* a0[0] = a1. */
	COPY,		/* a0[0] = a1[0]. */
	APPEND,		/* a0[++a0[0]] = a1. */
	GATE,		/* a0[1] = 1, then loop until a0[0] is not zero. */
	SPIN,		/* Loop for ever. */
	TRAP,		/* a0[0] = 1, take a post-commit trap, then a0[1] = a1. */
	BREAK,		/* EBREAK, then a0[0] = a1. */
	SERVICE,	/* A service request, then a0[0] = a1. */
	ASSERT,		/* Assert that a1 is not zero. */
	ILLEGAL,	/* A block with two B.CATR. */
	EXIT,		/* Exit with status a0. */
	DIVIDE,		/* Divide the doubles a0 and a1. */
	IDENTIFY,	/* a0[0] = BLOCKID, a0[1] = BLOCKNUM. */
	INCREMENT,	/* Add 1 to a0[0] in an atomic block, a1 times. */
	FAR,		/* a0[0] = a1, in a far block. */
	TRACED,		/* Three blocks, between TRACE.begin and TRACE.end. */
	TILES_IN,	/* Load TILE_SIZE bytes at a0 into every hand, and into S0 and S255. */
	SHARED_OUT,	/* Store S255 at a0. */
	HEAVY_GATE,	/* Fill 128 KiB of tiles, and then do as GATE does. */
	PROGRAM_COUNT
};

#define TILE_SIZE	512

/* All programs together, each at a multiple of PROGRAM_STRIDE. */
#define PROGRAM_STRIDE	512
#define PROGRAMS_SIZE	(4 * 4096)

extern uint8_t program_code[PROGRAMS_SIZE];
extern size_t program_size[PROGRAM_COUNT];

struct pto_program *program_assemble(enum program program);

#endif
