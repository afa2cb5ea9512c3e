// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <string.h>

#include <pto/pto.h>

#include "machine.h"
#include "programs.h"

#define STORE_BLOCK	"BSTART.STD FALL\n sdi a1, [a0, 0]\n BSTOP\n"
#define GATE_BLOCKS	"BSTART.STD FALL\n addi zero, 1, ->a2\n sdi a2, [a0, 8]\n" \
			"shut: BSTART.STD COND, shut\n ldi [a0, 0], ->a2\n setc.eq a2, zero\n BSTOP\n"
#define TILE_SHAPE	"B.DIM LB0, 64\n B.DIM LB1, 1\n B.DIM LB2, 64\n B.IOR a0\n"
#define LOAD(binding)	"BSTART.TLOAD U64\n" TILE_SHAPE binding "\n"

static const char *const sources[PROGRAM_COUNT] = {
	[EMPTY] = "",
	[STORE] = STORE_BLOCK,
	[COPY] = "BSTART.STD FALL\n ldi [a1, 0], ->a2\n sdi a2, [a0, 0]\n BSTOP\n",
	[APPEND] =
		"BSTART.STD FALL\n ldi [a0, 0], ->a2\n addi a2, 1, ->a2\n sdi a2, [a0, 0]\n"
		"slli a2, 3, ->a2\n add a0, a2, ->a2\n sdi a1, [a2, 0]\n BSTOP\n",
	[GATE] = GATE_BLOCKS,
	[SPIN] = "again: BSTART.STD DIRECT, again\n BSTOP\n",
	[TRAP] =
		"BSTART.STD FALL\n B.CATR trap\n addi zero, 1, ->a2\n sdi a2, [a0, 0]\n BSTOP\n"
		"BSTART.STD FALL\n sdi a1, [a0, 8]\n BSTOP\n",
	[BREAK] = "BSTART.SYS FALL\n ebreak 3\n BSTOP\n" STORE_BLOCK,
	[SERVICE] = "BSTART.SYS FALL\n acrc 1\n BSTOP\n" STORE_BLOCK,
	[ASSERT] = "BSTART.SYS FALL\n assert a1\n BSTOP\n",
	[ILLEGAL] = "BSTART.STD FALL\n B.CATR aq\n B.CATR rl\n BSTOP\n",
	[EXIT] = "BSTART.SYS FALL\n addi zero, 94, ->x1\n acrc 1\n BSTOP\n",
	[DIVIDE] = "BSTART.FP FALL\n fdiv.fd a0, a1, ->a2\n BSTOP\n",
	[IDENTIFY] =
		"BSTART.SYS FALL\n ssrget BLOCKID, ->a2\n ssrget BLOCKNUM, ->a3\n"
		"BSTART.STD FALL\n sdi a2, [a0, 0]\n sdi a3, [a0, 8]\n BSTOP\n",
	[INCREMENT] =
		"again: BSTART.STD COND, again\n B.CATR atomic\n"
		"ldi [a0, 0], ->a2\n addi a2, 1, ->a2\n sdi a2, [a0, 0]\n"
		"subi a1, 1, ->a1\n setc.ne a1, zero\n BSTOP\n",
	[FAR] = "BSTART.STD FALL\n B.CATR far\n sdi a1, [a0, 0]\n BSTOP\n",
	[TRACED] = "B.HINT TRACE.begin\n BSTOP\n" STORE_BLOCK "B.HINT TRACE.end\n BSTOP\n",
	[TILES_IN] =
		LOAD("B.IOT mask=1111, last, ->T<512B>") LOAD("B.IOT mask=1111, last, ->U<512B>")
		LOAD("B.IOT mask=1111, last, ->M<512B>") LOAD("B.IOT mask=1111, last, ->N<512B>")
		LOAD("B.IOS mask=1111, ->S0<512B>") LOAD("B.IOS mask=1111, ->S255<512B>") "BSTOP\n",
	[SHARED_OUT] = "BSTART.TSTORE U64\n" TILE_SHAPE "B.IOS S255, mask=1111\n BSTOP\n",
	[HEAVY_GATE] =
		LOAD("B.IOT mask=1111, last, ->T<8KB>") LOAD("B.IOT mask=1111, last, ->U<8KB>")
		LOAD("B.IOT mask=1111, last, ->M<8KB>") LOAD("B.IOT mask=1111, last, ->N<8KB>")
		GATE_BLOCKS,
};

uint8_t program_code[PROGRAMS_SIZE];
size_t program_size[PROGRAM_COUNT];

struct pto_program *program_assemble(enum program program)
{
	const char *source = sources[program];
	struct pto_program *result;

	if (pto_program_from_source(source, strlen(source), NULL, NULL, NULL, &result)) {
		fprintf(stderr, "# program %d: %s\n", program, pto_last_error());
		_exit(1);
	}
	return result;
}

/* Once, before the harness forks. */
static void __attribute__((constructor)) assemble_all(void)
{
	for (int i = 0; i < PROGRAM_COUNT; i++) {
		struct pto_program *program = program_assemble(i);
		const void *code = pto_program_get_code(program, &program_size[i]);

		must(program_size[i] <= PROGRAM_STRIDE);
		if (program_size[i])
			memcpy(program_code + i * PROGRAM_STRIDE, code, program_size[i]);
		pto_program_unref(program);
	}
}
