/* SPDX-License-Identifier: MIT */
/* A context's state, for a person to read. */
#ifndef TOOLS_STATE_H
#define TOOLS_STATE_H

#include <stdio.h>

#include <pto/state.h>

/* The word for an enum pto_pe_state. */
const char *state_name_of_pe(uint32_t pe_state);

/* The sentence for an enum pto_dump_cause. */
const char *state_name_of_layout(uint32_t layout);
const char *state_name_of_dump_cause(uint32_t cause);

/* A name from a dump. Any user chooses a process's, and it must not drive root's terminal. */
void state_print_name(FILE *stream, const char *name);

/* A tile's type, shapes, layout, size and mask, with no newline. */
void state_print_descriptor(FILE *stream, const struct pto_tile_info *tile);
/* A PE's GPRs and scalar queues. */
void state_print_registers(FILE *stream, const struct pto_registers *registers);
/* The descriptor of each tile in a PE's hands. */
void state_print_tiles(FILE *stream, const struct pto_state *state, unsigned pe);
/* The descriptor of each allocated Shared register. */
void state_print_shared(FILE *stream, const struct pto_state *state);

#endif
