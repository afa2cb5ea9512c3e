/* SPDX-License-Identifier: MIT */
/* A context's state, for a person to read. */
#ifndef TOOLS_STATE_H
#define TOOLS_STATE_H

#include <stdio.h>

#include <pto/state.h>

/* A PE's GPRs and scalar queues. */
void state_print_registers(FILE *stream, const struct pto_state *state, unsigned pe);
/* The descriptor of each tile in a PE's hands. */
void state_print_tiles(FILE *stream, const struct pto_state *state, unsigned pe);
/* The descriptor of each allocated Shared register. */
void state_print_shared(FILE *stream, const struct pto_state *state);

#endif
