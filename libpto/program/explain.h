/* SPDX-License-Identifier: MIT */
/* What the messages of the builder, the assembler and the validator share. */
#ifndef LIBPTO_PROGRAM_EXPLAIN_H
#define LIBPTO_PROGRAM_EXPLAIN_H

#include <stddef.h>

#include <pto/program.h>

#include "isa/tile.h"
#include "libpto/error.h"

/* Such as " (ADR 0076, Decision 020)", and "" for a rule that no ADR states. */
void explain_citation(enum isa_rule rule, char *text, size_t size);

/* Such as "FP32 16x64 (4096 B, mask 1111)". */
void explain_tile(const struct isa_tile *tile, char *text, size_t size);

/* As much of a path's end as leaves room for a message after it. */
const char *explain_file_tail(const char *path);

/* Where diagnostics go. The first error also becomes pto_last_error(), once the caller fails. */
struct explain_sink {
    const char *name; /* may be NULL */
    pto_diagnostic_handler handler;
    void *data;
    char first_error[PTO_ERROR_MAX];
};

/* Completes a diagnostic with its size and its text, and hands it over. */
void explain_report(struct explain_sink *sink, struct pto_diagnostic diagnostic);

#endif
