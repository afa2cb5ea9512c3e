/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_RUN_TIMELINE_H
#define TOOLS_RUN_TIMELINE_H

#include <stdio.h>

#include <pto/program.h>
#include <pto/trace.h>

/*
 * Writes a trace in the JSON Trace Event format, which Perfetto reads. Each PE has a track of
 * blocks, and one of B.HINT TRACE regions if it has any. Errors are left on the stream.
 */
void timeline_write(FILE *stream, const struct pto_trace *trace, const struct pto_program *program,
                    uint64_t code_address);

#endif
