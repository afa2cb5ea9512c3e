/* SPDX-License-Identifier: MIT */
/* Collects what the walk finds, and words it once the verdict is known. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "isa/scalar.h"
#include "libpto/program/explain.h"
#include "libpto/program/program.h"
#include "libpto/validate/walk.h"

/* NULL for a finding that is known already, or one too many. */
static struct finding *add(struct findings *findings, enum isa_rule rule, uint64_t offset)
{
    if ((rule ? findings->broken : findings->count - findings->broken) == PTO_DIAGNOSTICS_MAX)
        return NULL;
    for (unsigned i = 0; i < findings->count; i++)
        if (findings->item[i].offset == offset && findings->item[i].rule == rule)
            return NULL;
    findings->broken += rule != ISA_OK;
    findings->item[findings->count] = (struct finding){offset, rule};
    return &findings->item[findings->count++];
}

void walk_break(struct walk *walk, unsigned pes, enum isa_rule rule, uint64_t offset,
                const char *format, ...)
{
    struct finding *finding = add(walk->findings, rule, offset);
    va_list arguments;

    walk->stopped |= walk->facts.alive & pes;
    walk->facts.alive &= ~pes;
    va_start(arguments, format);
    if (finding)
        vsnprintf(finding->text, sizeof(finding->text), format, arguments);
    va_end(arguments);
}

void walk_warn(struct walk *walk, uint64_t offset, const char *format, ...)
{
    struct finding *finding = add(walk->findings, ISA_OK, offset);
    va_list arguments;

    va_start(arguments, format);
    if (finding)
        vsnprintf(finding->text, sizeof(finding->text), format, arguments);
    va_end(arguments);
}

static bool repeats(enum isa_rule rule, const struct isa_insn *first, const struct isa_insn *second)
{
    struct isa_binder x, y;

    if (isa_binder_decode(second, &y))
        return isa_binder_decode(first, &x) && x.mask && x.is_shared && x.shared.id == y.shared.id;
    if (rule == ISA_RULE_SECOND_SETC)
        return isa_form_of(first)->flags & ISA_FLAG_CONDITION;
    if (rule == ISA_RULE_SECOND_HINT && isa_form_of(first)->action == ISA_DO_TRACE)
        return true;
    return isa_form_of(first)->action == isa_form_of(second)->action &&
           isa_field(first, ISA_F_LB) == isa_field(second, ISA_F_LB);
}

/* The offset of the open block's first instruction that `second` repeats, or the PC. */
static uint64_t find_first(const struct walk *walk, enum isa_rule rule,
                           const struct isa_insn *second)
{
    const struct pto_program *program = walk->program;
    struct isa_insn insn;

    for (uint64_t at = walk->block.address; at < walk->pc; at += insn.length)
        if (isa_decode(program->code + at, program->size - at, &insn) == ISA_DECODE_OK &&
            repeats(rule, &insn, second))
            return at;
    return walk->pc;
}

static bool is_about_a_repeat(enum isa_rule rule)
{
    switch (rule) {
    case ISA_RULE_SECOND_CATR:
    case ISA_RULE_SECOND_DATR:
    case ISA_RULE_SECOND_DIM:
    case ISA_RULE_SECOND_HINT:
    case ISA_RULE_SECOND_IOR:
    case ISA_RULE_SECOND_FPATR:
    case ISA_RULE_SECOND_SETC:
    case ISA_RULE_IOS_DUPLICATE:
        return true;
    default:
        return false;
    }
}

void walk_break_here(struct walk *walk, enum isa_rule rule, const struct isa_insn *insn)
{
    uint64_t pc = walk->pc, first = pc;
    struct isa_cause cause = {0};
    char detail[48] = "";

    if (is_about_a_repeat(rule) && walk->findings->broken < PTO_DIAGNOSTICS_MAX)
        first = find_first(walk, rule, insn);
    if (first != pc && pto_program_get_line(walk->program, first))
        snprintf(detail, sizeof(detail), "; the first is on line %u",
                 pto_program_get_line(walk->program, first));
    else if (first != pc)
        snprintf(detail, sizeof(detail), "; the first is at offset 0x%" PRIx64, first);
    isa_explain_instruction(&cause, rule, insn,
                            isa_scalar_queue_entries(walk->facts.t_count, walk->facts.u_count));
    walk_break(walk, ISA_ALL_PES, rule, pc, "%s%s", isa_cause_text(&cause, rule), detail);
}

static int by_offset(const void *left, const void *right)
{
    const struct finding *x = left, *y = right;

    return x->offset != y->offset ? (x->offset > y->offset) - (x->offset < y->offset)
                                  : (int)x->rule - (int)y->rule;
}

void findings_report(struct findings *findings, const struct pto_program *program, bool refused,
                     struct explain_sink *sink)
{
    qsort(findings->item, findings->count, sizeof(findings->item[0]), by_offset);
    for (unsigned i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->item[i];
        const char *file = pto_program_get_file(program, finding->offset);
        unsigned line = pto_program_get_line(program, finding->offset);
        char message[PTO_ERROR_MAX], citation[32], origin[128] = "";

        /* The fault is in the image, and its source may have changed since. */
        if (program->from_image && file && line)
            snprintf(origin, sizeof(origin), ", from %s:%u", explain_file_tail(file), line);
        sink->name = program->from_image ? program->name : file;
        explain_citation(finding->rule, citation, sizeof(citation));
        snprintf(message, sizeof(message), "%s%s%s%s",
                 finding->rule && !refused ? "a run that comes this way traps: " : "",
                 finding->text, citation, origin);
        explain_report(sink, (struct pto_diagnostic){
                                 .severity = finding->rule && refused ? PTO_SEVERITY_ERROR
                                                                      : PTO_SEVERITY_WARNING,
                                 .rule = finding->rule,
                                 .line = program->from_image ? 0 : line,
                                 .offset = finding->offset,
                                 .message = message,
                             });
    }
}
