/* SPDX-License-Identifier: MIT */
#include "libpto/program/explain.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include <pto/isa.h>

#define FILE_TAIL_MAX 100

void explain_citation(enum isa_rule rule, char *text, size_t size)
{
    unsigned adr = pto_rule_adr(rule), decision = pto_rule_decision(rule);

    if (decision)
        snprintf(text, size, " (ADR %04u, Decision %03u)", adr, decision);
    else if (adr)
        snprintf(text, size, " (ADR %04u)", adr);
    else
        text[0] = '\0';
}

void explain_tile(const struct isa_tile *tile, char *text, size_t size)
{
    unsigned mask = tile->mask;

    snprintf(text, size, "%s %ux%u (%u B, mask %u%u%u%u)",
             tile->flags & ISA_TILE_PREDICATE ? "predicate" : isa_dtype_name(tile->dtype),
             tile->valid_rows, tile->valid_columns, tile->capacity, mask >> 3, mask >> 2 & 1,
             mask >> 1 & 1, mask & 1);
}

const char *explain_file_tail(const char *path)
{
    size_t length = strlen(path);
    const char *tail = length > FILE_TAIL_MAX ? path + length - FILE_TAIL_MAX : path;

    while (tail != path && (*tail & 0xc0) == 0x80) /* the middle of a UTF-8 character */
        tail++;
    return tail;
}

static void spell_place(const struct pto_diagnostic *diagnostic, bool named, char *text,
                        size_t size)
{
    if (diagnostic->column)
        snprintf(text, size, named ? ":%u:%u" : "line %u, column %u", diagnostic->line,
                 diagnostic->column);
    else if (diagnostic->line)
        snprintf(text, size, named ? ":%u" : "line %u", diagnostic->line);
    else
        snprintf(text, size, named ? ":0x%" PRIx64 : "offset 0x%" PRIx64, diagnostic->offset);
}

void explain_report(struct explain_sink *sink, struct pto_diagnostic diagnostic)
{
    bool is_error = diagnostic.severity == PTO_SEVERITY_ERROR;
    char place[48], rule[64] = "", text[PATH_MAX + PTO_ERROR_MAX];

    spell_place(&diagnostic, sink->name, place, sizeof(place));
    if (diagnostic.rule)
        snprintf(rule, sizeof(rule), " [rule %u, %s]", diagnostic.rule,
                 pto_rule_name(diagnostic.rule));
    snprintf(text, sizeof(text), "%s%s: %s: %s%s", sink->name ?: "", place,
             is_error ? "error" : "warning", diagnostic.message, rule);
    if (is_error && !sink->first_error[0])
        snprintf(sink->first_error, sizeof(sink->first_error), "%.100s%s: %.290s%s",
                 explain_file_tail(sink->name ?: ""), place, diagnostic.message, rule);
    diagnostic.struct_size = sizeof(diagnostic);
    diagnostic.text = text;
    if (sink->handler)
        sink->handler(&diagnostic, sink->data);
}
