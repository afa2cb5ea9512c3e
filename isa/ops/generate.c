/* SPDX-License-Identifier: MIT */
/* TCI and TTRI, which make a tile from GPRs. */
#include "isa/ops/schema.h"

#define DIAGONAL_MAX 65535

static enum isa_rule check_own_operands(const struct isa_operands *in, struct isa_shape shape)
{
    if (in->header->operation->id == ISA_OP_TCI)
        return isa_require(in->cause, shape.valid_rows == 1, ISA_RULE_SEQUENCE_ROWS,
                           "TCI makes one row, and %s is %u", isa_spell_lb(in->cause, 1),
                           shape.valid_rows);
    return isa_require(
        in->cause, !isa_gpr_known(in, 0) || in->gpr[0] + DIAGONAL_MAX <= 2 * DIAGONAL_MAX,
        ISA_RULE_DIAGONAL_RANGE, "TTRI's diagonal is %lld, and must be from -65535 to 65535",
        (long long)in->gpr[0]);
}

static enum isa_rule plan_generate(const struct isa_operands *in, struct isa_plan *plan)
{
    struct isa_shape shape = isa_block_shape(in);

    return isa_check_dimensions(in)
               ?: check_own_operands(in, shape)
               ?: isa_check_flag(in, 1)
               ?: isa_describe_result(in, &plan->result[0], in->header->dtype, shape);
}

const struct isa_schema isa_schema_generate = {isa_check_usual_header, plan_generate};
