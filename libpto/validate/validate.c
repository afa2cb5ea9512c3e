/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "libpto/program/explain.h"
#include "libpto/program/program.h"
#include "libpto/sized.h"
#include "libpto/validate/walk.h"

static int read_params(struct pto_validate_params *ours, const struct pto_validate_params *theirs)
{
    int error = 0;

    *ours = (struct pto_validate_params){0};
    if (theirs)
        error = pto_sized_read(ours, sizeof(*ours), theirs,
                               SIZE_THROUGH(struct pto_validate_params, pe_mask),
                               "pto_validate_params");
    if (error)
        return error;
    if (ours->flags & ~PTO_VALIDATE_FRESH_SHARED)
        return pto_fail(-EINVAL, "the validator has no flag %#x",
                        ours->flags & ~PTO_VALIDATE_FRESH_SHARED);
    if (ours->pe_mask > ISA_ALL_PES)
        return pto_fail(-EINVAL, "a mask of PEs is at most 15, not %u", ours->pe_mask);
    return 0;
}

/* Gives the PEs that cannot finish under this launch, or a negative errno value. */
static int try_launch(const struct pto_program *program, unsigned launch, unsigned flags,
                      struct findings *findings)
{
    struct walk walk = {.program = program, .launch = launch, .findings = findings};

    findings->count = findings->broken = 0;
    return walk_program(&walk, flags & PTO_VALIDATE_FRESH_SHARED);
}

/* The findings are those of the launch that was asked about, or else of all four PEs. */
static int examine(const struct pto_program *program, const struct pto_validate_params *params,
                   struct findings findings[2])
{
    int stuck = try_launch(program, params->pe_mask ?: ISA_ALL_PES, params->flags, &findings[0]);

    if (stuck > 0 && !params->pe_mask)
        stuck = try_launch(program, ISA_PE_BIT(0), params->flags, &findings[1]);
    return stuck;
}

static int check(const struct pto_program *program, const struct pto_validate_params *params,
                 struct explain_sink *sink)
{
    struct findings *findings = malloc(2 * sizeof(*findings));

    if (!findings)
        return pto_fail_memory();

    int stuck = examine(program, params, findings);

    if (stuck >= 0)
        findings_report(findings, program, stuck, sink);
    free(findings);
    return stuck > 0 ? pto_fail(-ENOEXEC, "%s", sink->first_error) : stuck;
}

int pto_program_check(const struct pto_program *program, const struct pto_validate_params *params,
                      pto_diagnostic_handler handler, void *data)
{
    struct explain_sink sink = {program->name, handler, data};
    struct pto_validate_params ours;

    return read_params(&ours, params) ?: check(program, &ours, &sink);
}

int pto_program_validate(struct pto_program *program, const struct pto_validate_params *params)
{
    struct pto_validate_params ours;
    int error = read_params(&ours, params);

    if (error)
        return error;

    uint32_t verdict = UINT32_C(1) << (ours.flags << ISA_PES | ours.pe_mask);

    if (atomic_load(&program->passed) & verdict)
        return 0;
    error = check(program, &ours, &(struct explain_sink){.name = program->name});
    if (!error)
        atomic_fetch_or(&program->passed, verdict);
    return error;
}
