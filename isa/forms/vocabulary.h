/* SPDX-License-Identifier: MIT */
/* The words in which the form tables are written. */
#ifndef ISA_FORMS_VOCABULARY_H
#define ISA_FORMS_VOCABULARY_H

enum isa_field {
#define FIELD(id, name) ISA_F_##id,
#include "isa/forms/fields.def"
#undef FIELD
    ISA_F_COUNT
};

enum isa_class {
    ISA_CLASS_BLOCK_START,
    ISA_CLASS_BLOCK_STOP,
    ISA_CLASS_HEADER,
    ISA_CLASS_FRAME,   /* FENTRY, FEXIT, FRET */
    ISA_CLASS_COPY,    /* MCOPY, MSET */
    ISA_CLASS_QUEUE,   /* HL.QMT, HL.QPUSH, HL.QPOP */
    ISA_CLASS_CONTEXT, /* ESAVE, ERCOV, XB */
    /* The scalar families come last. */
    ISA_CLASS_ALU,
    ISA_CLASS_BRU,
    ISA_CLASS_AGU,
    ISA_CLASS_AMO,
    ISA_CLASS_FSU,
    ISA_CLASS_SYS,
};

/* BrType, the values of ISA_F_TRANSFER: how a scalar block chooses its continuation. */
enum isa_br_type {
    ISA_BR_FALL = 1,
    ISA_BR_DIRECT,
    ISA_BR_COND,
    ISA_BR_CALL,
    ISA_BR_IND,
    ISA_BR_ICALL,
    ISA_BR_RET,
};

enum isa_form_flag {
    ISA_FLAG_SIGNED = 1 << 0,     /* the operands, or the loaded value, are signed */
    ISA_FLAG_SCALED = 1 << 1,     /* the offset counts elements of the form's size, not bytes */
    ISA_FLAG_PRE = 1 << 2,        /* accesses base plus offset, and yields that sum */
    ISA_FLAG_POST = 1 << 3,       /* accesses the base, and yields base plus offset */
    ISA_FLAG_CONDITION = 1 << 4,  /* the result is the block's commit condition */
    ISA_FLAG_SIGNALLING = 1 << 5, /* a quiet NaN is an invalid operand too */
    ISA_FLAG_ONCE = 1 << 6,       /* a block holds at most one */
    ISA_FLAG_SYS_BLOCK = 1 << 7,  /* legal only in a SYS block */
};

/* clang-format off */

/* What a form does. Forms that differ only in format, size or flags share an action. */
enum isa_action {
    /* Commands */
    ISA_DO_STD_BLOCK, ISA_DO_FP_BLOCK, ISA_DO_SYS_BLOCK, ISA_DO_TILE_BLOCK, ISA_DO_STOP,
    ISA_DO_CONTROL_ATTRIBUTES, ISA_DO_DATA_ATTRIBUTES, ISA_DO_FIXED_POINT_ATTRIBUTES,
    ISA_DO_DIMENSION, ISA_DO_HINT, ISA_DO_TRACE, ISA_DO_BIND_GPRS, ISA_DO_BIND_TILES,
    ISA_DO_BIND_SHARED,
    ISA_DO_FRAME_ENTRY, ISA_DO_FRAME_EXIT, ISA_DO_FRAME_RETURN_RA, ISA_DO_FRAME_RETURN_STACK,
    ISA_DO_MEMORY_COPY, ISA_DO_MEMORY_SET, ISA_DO_QUEUE_MANAGE, ISA_DO_QUEUE_PUSH, ISA_DO_QUEUE_POP,
    ISA_DO_CONTEXT_SAVE, ISA_DO_CONTEXT_RECOVER, ISA_DO_CROSS_BLOCK,

    /* ALU */
    ISA_DO_ADD, ISA_DO_SUB, ISA_DO_AND, ISA_DO_OR, ISA_DO_XOR, ISA_DO_SLL, ISA_DO_SRL, ISA_DO_SRA,
    ISA_DO_MIN, ISA_DO_MAX, ISA_DO_MUL, ISA_DO_DIV, ISA_DO_REM, ISA_DO_MADD,
    ISA_DO_MUL_PAIR, ISA_DO_MADD_PAIR, ISA_DO_DIV_PAIR, ISA_DO_REM_PAIR, ISA_DO_CONCATENATE,
    ISA_DO_MUL_IMM_ADD, ISA_DO_MUL_IMM_SUB, ISA_DO_SELECT, ISA_DO_EXTEND,
    ISA_DO_LOAD_UPPER20, ISA_DO_LOAD_UPPER32,
    ISA_DO_BITS_EXTRACT, ISA_DO_BITS_CLEAR, ISA_DO_BITS_SET, ISA_DO_BITS_INSERT,
    ISA_DO_BITS_COUNT, ISA_DO_BITS_CLZ, ISA_DO_BITS_CTZ, ISA_DO_BYTES_REVERSE,

    /* BRU */
    ISA_DO_EQ, ISA_DO_NE, ISA_DO_LT, ISA_DO_GE, ISA_DO_TEST_AND, ISA_DO_TEST_OR,
    ISA_DO_JUMP, ISA_DO_JUMP_REGISTER, ISA_DO_ADD_PC_PAGES, ISA_DO_SET_RETURN, ISA_DO_SET_TARGET,

    /* AGU */
    ISA_DO_LOAD, ISA_DO_LOAD_PAIR, ISA_DO_STORE, ISA_DO_STORE_PAIR, ISA_DO_PREFETCH,

    /* AMO, which also uses ADD, AND, OR, XOR, MIN and MAX */
    ISA_DO_SWAP, ISA_DO_COMPARE_SWAP, ISA_DO_LOAD_RESERVED, ISA_DO_STORE_CONDITIONAL, ISA_DO_DMA,

    /* FSU, which also uses ADD, SUB, MUL, DIV, MIN, MAX, MADD, EQ, NE, LT and GE */
    ISA_DO_ABS, ISA_DO_SQRT, ISA_DO_EXP, ISA_DO_RECIP, ISA_DO_MSUB, ISA_DO_NMADD, ISA_DO_NMSUB,
    ISA_DO_CONVERT, ISA_DO_FROM_INTEGER, ISA_DO_ROUND_AWAY, ISA_DO_ROUND_DOWN, ISA_DO_ROUND_EVEN,
    ISA_DO_ROUND_UP, ISA_DO_ROUND_ZERO,

    /* SYS */
    ISA_DO_SYSREG_GET, ISA_DO_SYSREG_SET, ISA_DO_SYSREG_SWAP, ISA_DO_BLOCK_STATE_GET,
    ISA_DO_SERVICE_REQUEST, ISA_DO_BREAKPOINT, ISA_DO_ASSERT, ISA_DO_FENCE_DATA,
    ISA_DO_FENCE_CODE, ISA_DO_DATA_CACHE, ISA_DO_CODE_CACHE, ISA_DO_SCHEDULING_HINT,
    ISA_DO_RING_RETURN, ISA_DO_TLB_INVALIDATE,
};

/* How a slot's value is written in assembly. */
enum isa_spelling {
    ISA_AS_NUMBER, ISA_AS_SOURCE, ISA_AS_DESTINATION, ISA_AS_GPR,
    ISA_AS_SHIFT,       /* <<n, or nothing for 0 */
    ISA_AS_COUNT,       /* the value plus one */
    ISA_AS_OFFSET,      /* bytes; a multiple of the size in a scaled form */
    ISA_AS_TARGET,      /* an address, in halfwords from the instruction */
    ISA_AS_RETURN,      /* an address, in halfwords from the instruction's second halfword */
    ISA_AS_DATA_TARGET, /* an address, in words from the instruction's aligned address */
    ISA_AS_IGNORED,     /* ignored=n, or nothing for 0 */
    ISA_AS_SYSREG, ISA_AS_TILE, ISA_AS_SHARED, ISA_AS_MASK,

    /* The rest are names from a list. */
    ISA_AS_ARITHMETIC_MODIFIER, ISA_AS_LOGICAL_MODIFIER, ISA_AS_COMPARE_MODIFIER,
    ISA_AS_TEST_MODIFIER, ISA_AS_SELECT_MODIFIER, ISA_AS_ADDRESS_MODIFIER,
    ISA_AS_FLOAT_TYPE, ISA_AS_SIGNED_TYPE, ISA_AS_UNSIGNED_TYPE, ISA_AS_INTEGER_TYPE,
    ISA_AS_CACHE_LEVEL, ISA_AS_TRANSFER, ISA_AS_DATA_TYPE, ISA_AS_DIMENSION, ISA_AS_HAND,
    ISA_AS_TILE_SIZE, ISA_AS_LAYOUT, ISA_AS_PAD, ISA_AS_CMODE, ISA_AS_RMODE, ISA_AS_QUANTISATION,
    ISA_AS_RELU, ISA_AS_TEMPERATURE, ISA_AS_TRACE,
    ISA_AS_FLAG,   /* the field's own word, or nothing for 0 */
    ISA_AS_LETTER, /* the same, as a part of the mnemonic's suffix */
};

/* clang-format on */

#endif
