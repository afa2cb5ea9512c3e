/* SPDX-License-Identifier: MIT */
/**
 * @file
 * The ISA's vocabulary: PEs, registers, hands, data types, kinds of trap and rules.
 */
#ifndef PTO_ISA_H
#define PTO_ISA_H

#include <pto/base.h>

PTO_BEGIN_DECLS

#define PTO_PES              4   /**< PEs in a core. */
#define PTO_GPRS             24  /**< General registers of a PE. */
#define PTO_HANDS            4   /**< Tile queues of a PE. */
#define PTO_HAND_DEPTH       16  /**< Tiles that a hand remembers. */
#define PTO_SHARED_REGISTERS 256 /**< Registers in a context's Shared bank. */

/** A PE's bit in a mask: 1000 is PE0 and 0001 is PE3. */
#define PTO_PE(pe)  (8u >> (pe))
#define PTO_ALL_PES 0xfu

/** PTO_PE() as a function; 0 for a number that is not a PE's. */
unsigned pto_pe(unsigned pe);

/** A GPR's selector, by its ABI name. */
enum pto_gpr {
    PTO_GPR_ZERO,
    PTO_GPR_SP,
    PTO_GPR_A0,
    PTO_GPR_A1,
    PTO_GPR_A2,
    PTO_GPR_A3,
    PTO_GPR_A4,
    PTO_GPR_A5,
    PTO_GPR_A6,
    PTO_GPR_A7,
    PTO_GPR_RA,
    PTO_GPR_S0,
    PTO_GPR_S1,
    PTO_GPR_S2,
    PTO_GPR_S3,
    PTO_GPR_S4,
    PTO_GPR_S5,
    PTO_GPR_S6,
    PTO_GPR_S7,
    PTO_GPR_S8,
    PTO_GPR_X0,
    PTO_GPR_X1,
    PTO_GPR_X2,
    PTO_GPR_X3,
    PTO_CONSTANT_FP32 = 30, /**< Not a GPR: it marks a `pto_scalar` from pto_fp32(). */
    PTO_CONSTANT_FP64 = 31  /**< The same for pto_fp64(). */
};

/** A GPR's ABI name, or NULL for a selector that is not a GPR's. */
const char *pto_gpr_name(unsigned gpr);

/** A PE's tile queues. */
enum pto_hand {
    PTO_HAND_T,
    PTO_HAND_U,
    PTO_HAND_M,
    PTO_HAND_N
};

/** Data types, by their architectural codes. The X2 types hold two elements in a byte. */
enum pto_dtype {
    PTO_FP64 = 0,
    PTO_FP32 = 1,
    PTO_TF32 = 2,
    PTO_HF32 = 3,
    PTO_FP16 = 4,
    PTO_BF16 = 5,
    PTO_HIF8 = 6,
    PTO_E4M3 = 7,
    PTO_E5M2 = 8,
    PTO_E3M2 = 9,
    PTO_E2M3 = 10,
    PTO_E2M1X2 = 11,
    PTO_E1M2X2 = 12,
    PTO_E8M0 = 13,
    PTO_HIF4X2 = 14,
    PTO_S64 = 16,
    PTO_S32 = 17,
    PTO_S16 = 18,
    PTO_S8 = 19,
    PTO_S4X2 = 20,
    PTO_U64 = 24,
    PTO_U32 = 25,
    PTO_U16 = 26,
    PTO_U8 = 27,
    PTO_U4X2 = 28,
    PTO_DTYPE_NONE = 31 /**< Not a type. */
};

/** A type's architectural spelling, or NULL for a code that is not a type. */
const char *pto_dtype_name(unsigned dtype);

/** The type with this name, in any letter case, or PTO_DTYPE_NONE. */
enum pto_dtype pto_dtype_from_name(const char *name);

/** The bits that one element occupies, or 0 for a code that is not a type. */
unsigned pto_dtype_bits(unsigned dtype);

/** The order of a tile's elements. */
enum pto_layout {
    PTO_LAYOUT_ND, /**< Row-major. */
    PTO_LAYOUT_DN, /**< Column-major. */
    PTO_LAYOUT_ZN,
    PTO_LAYOUT_NZ
};

/** Why a PE stopped. */
enum pto_trap_kind {
    PTO_TRAP_NONE,
    PTO_TRAP_POST_COMMIT,         /**< A block committed, and had asked for a trap. */
    PTO_TRAP_ILLEGAL_INSTRUCTION, /**< A reserved or privileged encoding. */
    PTO_TRAP_ILLEGAL_BLOCK,       /**< A block broke a rule, and had no effect. */
    PTO_TRAP_INSTRUCTION_PC,      /**< A PC that is odd or outside the code. */
    PTO_TRAP_INSTRUCTION_PAGE,    /**< Code that is not mapped for execution. */
    PTO_TRAP_DATA_ALIGNMENT,      /**< A misaligned access. */
    PTO_TRAP_DATA_PAGE,           /**< Data that is not mapped with the right needed. */
    PTO_TRAP_BREAKPOINT,          /**< EBREAK. */
    PTO_TRAP_ASSERT,              /**< ASSERT of zero. */
    PTO_TRAP_SERVICE              /**< ACRC: a request to the host. */
};

/** A name such as "IllegalBlock"; "none" for PTO_TRAP_NONE and "unknown" for a newer kind. */
const char *pto_trap_kind_name(unsigned kind);

/** A rule's name, such as "SECOND_CATR", from its stable id. NULL for an unknown id. */
const char *pto_rule_name(unsigned rule);

/** A plain sentence that says how the rule was broken. Never NULL. */
const char *pto_rule_text(unsigned rule);

/** The number of the ADR that states a rule, such as 76, or 0 if none does. */
unsigned pto_rule_adr(unsigned rule);

/** The Decision that states a rule, from 1 to 30, or 0 if none does. */
unsigned pto_rule_decision(unsigned rule);

PTO_END_DECLS

#endif
