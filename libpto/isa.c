/* SPDX-License-Identifier: MIT */
/* The ISA's vocabulary, as the public header names it. */
#include <pto/isa.h>

#include "isa/dtype.h"
#include "isa/form.h"
#include "isa/rule.h"
#include "isa/tile.h"

_Static_assert(PTO_PES == ISA_PES && PTO_GPRS == ISA_GPRS, "registers");
_Static_assert(PTO_HANDS == ISA_HANDS && PTO_HAND_DEPTH == ISA_HAND_DEPTH, "hands");
_Static_assert((int)PTO_TRAP_SERVICE == ISA_TRAP_SERVICE, "kinds of trap");
_Static_assert((int)PTO_LAYOUT_NZ == ISA_LAYOUT_NZ, "layouts");

unsigned pto_pe(unsigned pe)
{
    return pe < PTO_PES ? PTO_PE(pe) : 0;
}

const char *pto_gpr_name(unsigned gpr)
{
    return gpr < PTO_GPRS ? isa_register_name(gpr) : NULL;
}

const char *pto_dtype_name(unsigned dtype)
{
    return isa_dtype_name((enum isa_dtype)dtype);
}

enum pto_dtype pto_dtype_from_name(const char *name)
{
    return (enum pto_dtype)isa_dtype_from_name(name);
}

unsigned pto_dtype_bits(unsigned dtype)
{
    return isa_dtype_bits((enum isa_dtype)dtype);
}

const char *pto_trap_kind_name(unsigned kind)
{
    static const char *const names[] = {
        [PTO_TRAP_NONE] = "none",
        [PTO_TRAP_POST_COMMIT] = "PostCommit",
        [PTO_TRAP_ILLEGAL_INSTRUCTION] = "IllegalInstruction",
        [PTO_TRAP_ILLEGAL_BLOCK] = "IllegalBlock",
        [PTO_TRAP_INSTRUCTION_PC] = "InstructionPC",
        [PTO_TRAP_INSTRUCTION_PAGE] = "InstructionPage",
        [PTO_TRAP_DATA_ALIGNMENT] = "DataAlignment",
        [PTO_TRAP_DATA_PAGE] = "DataPage",
        [PTO_TRAP_BREAKPOINT] = "Breakpoint",
        [PTO_TRAP_ASSERT] = "Assert",
        [PTO_TRAP_SERVICE] = "ServiceRequest",
    };

    return kind < sizeof(names) / sizeof(*names) ? names[kind] : "unknown";
}

const char *pto_rule_name(unsigned rule)
{
    const struct isa_rule_info *info = isa_rule_info(rule);

    return info ? info->name : NULL;
}

const char *pto_rule_text(unsigned rule)
{
    const struct isa_rule_info *info = isa_rule_info(rule);

    return info ? info->text : "the device names a rule that this libpto does not know";
}

unsigned pto_rule_adr(unsigned rule)
{
    const struct isa_rule_info *info = isa_rule_info(rule);

    return info ? isa_decision_adr(info->decision) : 0;
}

unsigned pto_rule_decision(unsigned rule)
{
    const struct isa_rule_info *info = isa_rule_info(rule);

    return info && info->decision != ISA_ADR_0054 ? info->decision : 0;
}
