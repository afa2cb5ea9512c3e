/* SPDX-License-Identifier: MIT */
/*
 * A kernel prints with a service request, which pto/debug.h defines. Its caption travels in the
 * code: each `hl.liu N, ->zero` in the request's block holds four bytes of it.
 */
#ifndef LIBPTO_DEBUG_PRINT_H
#define LIBPTO_DEBUG_PRINT_H

#include <pto/builder.h>
#include <pto/debug.h>

#define PRINT_REQUEST 1 /* the operand of ACRC */

/* Whether a PE has trapped in order to print. */
bool print_is_requested(const struct pto_state *state, unsigned pe);

/* Calls the handler, unless the request leaves this PE out. `program` may be NULL. */
void print_deliver(const struct pto_state *state, unsigned pe, const struct pto_program *program,
                   pto_print_handler handler, void *data);

#endif
