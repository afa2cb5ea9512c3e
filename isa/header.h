/* SPDX-License-Identifier: MIT */
/* A block's header: its BSTART and the commands that follow it, under ADRs 0075 and 0076. */
#ifndef ISA_HEADER_H
#define ISA_HEADER_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/arch.h"
#include "isa/dtype.h"
#include "isa/rule.h"

struct isa_insn;
struct isa_operation;

/* The values of both enums are those that LSRGET reports. */
enum isa_block_kind {
    ISA_BLOCK_STD = 0,
    ISA_BLOCK_FP = 1,
    ISA_BLOCK_SYS = 2,
    ISA_BLOCK_TEPL = 5, /* VEC and SFU */
    ISA_BLOCK_TLSU = 6,
    ISA_BLOCK_CUBE = 7,
};

enum isa_transfer {
    ISA_TRANSFER_FALL = 0,
    ISA_TRANSFER_DIRECT = 1,
    ISA_TRANSFER_COND = 2,
    ISA_TRANSFER_CALL = 3,
    ISA_TRANSFER_RET = 4,
    ISA_TRANSFER_IND = 5,
    ISA_TRANSFER_ICALL = 6,
};

/* B.CATR. The low five are in the order of LSRGET's control word. */
#define ISA_ATTR_ATOMIC  0x01
#define ISA_ATTR_ACQUIRE 0x02
#define ISA_ATTR_RELEASE 0x04
#define ISA_ATTR_FAR     0x08
#define ISA_ATTR_DR      0x10
#define ISA_ATTR_TRAP    0x20

/* Which commands a header has, since omission is not an encoded zero. */
#define ISA_HAS_LB(n)     (1u << (n))
#define ISA_HAS_LBS       0x007
#define ISA_HAS_CATR      0x008
#define ISA_HAS_DATR      0x010
#define ISA_HAS_HINT      0x020
#define ISA_HAS_IOR       0x040
#define ISA_HAS_FPATR     0x080
#define ISA_HAS_LAST      0x100
#define ISA_HAS_ZERO_MASK 0x200

#define ISA_LBS             3
#define ISA_IOR_SOURCES     3
#define ISA_BINDINGS_MAX    16
#define ISA_SHARED_BINDINGS 4
#define ISA_HEADER_MAX      4096 /* commands; the bound keeps a core stoppable */

enum isa_trace {
    ISA_TRACE_NONE,
    ISA_TRACE_BEGIN,
    ISA_TRACE_END
};
enum isa_pad {
    ISA_PAD_ZERO,
    ISA_PAD_MAX,
    ISA_PAD_MIN,
    ISA_PAD_NULL
};
enum isa_cmode {
    ISA_CMP_EQ,
    ISA_CMP_NE,
    ISA_CMP_LT,
    ISA_CMP_GT,
    ISA_CMP_LE,
    ISA_CMP_GE
};

/* B.DATR's fields as encoded, and all zero where it is omitted. */
struct isa_datr {
    uint8_t dtype, layout, pad, cmode, rmode;
    bool saturate, canonicalize;
};

struct isa_fpatr {
    uint8_t pre_quant, relu, group_n;
    bool row_max, group_max, row_max_init, max_abs;
};

/* One effective B.IOT. A source selector is 16 x the hand, plus the age less one. */
struct isa_binding {
    uint8_t source_count;
    uint8_t source[2];
    uint8_t hand;
    uint16_t capacity; /* 0 with no destination */
};

struct isa_shared_binding {
    uint8_t id;
    uint16_t capacity; /* 0 for a source */
};

/* A B.IOT or a B.IOS, decoded. */
struct isa_binder {
    uint8_t mask;
    bool is_shared, last;
    struct isa_binding local;
    struct isa_shared_binding shared;
};

struct isa_header {
    uint8_t kind;     /* enum isa_block_kind */
    uint8_t transfer; /* enum isa_transfer */
    uint8_t attributes;
    uint8_t trace; /* enum isa_trace */
    uint16_t has;
    uint16_t commands;
    uint64_t target;         /* for DIRECT, COND and CALL; else the address after the BSTART */
    uint64_t return_address; /* for CALL and ICALL */

    const struct isa_operation *operation; /* NULL in a scalar block */
    uint8_t function;                      /* the BSTART's selector, which tells variants apart */
    uint8_t dtype;                         /* the BSTART's; TMOV's may be ISA_DTYPE_NONE */
    struct isa_datr datr;
    struct isa_fpatr fpatr;
    struct {
        uint8_t gpr;
        uint32_t immediate;
    } dim[ISA_LBS];
    uint8_t ior_source[ISA_IOR_SOURCES], ior_destination;

    uint8_t mask; /* of every effective binding in a finished header; 0 with none */
    uint8_t shared_mask;
    uint8_t binding_count, source_count, destination_count, shared_count;
    struct isa_binding binding[ISA_BINDINGS_MAX];
    struct isa_shared_binding shared[ISA_SHARED_BINDINGS];
};

/* What an instruction does to the block around it. */
enum isa_role {
    ISA_ROLE_START,    /* a BSTART or B.HINT TRACE: commits an open block and opens one */
    ISA_ROLE_STOP,     /* a BSTOP */
    ISA_ROLE_HEADER,   /* for isa_header_add() */
    ISA_ROLE_NOTHING,  /* a binder with mask 0000: also for isa_header_add(), and legal anywhere */
    ISA_ROLE_BODY,     /* a scalar instruction or a queue command */
    ISA_ROLE_TEMPLATE, /* a frame command, MCOPY or MSET: commits an open block, and is its own */
};

/* Decodes one instruction as a core must: what cannot be executed gives its rule. */
enum isa_rule isa_block_decode(const uint8_t *bytes, uint64_t available, struct isa_insn *insn,
                               enum isa_role *role);

/* Begins a header with the ISA_ROLE_START instruction at `pc`. */
void isa_header_open(struct isa_header *header, const struct isa_insn *insn, uint64_t pc);

/* False for an instruction that is no binder. Nothing else that runs or checks code reads their
 * fields. */
bool isa_binder_decode(const struct isa_insn *insn, struct isa_binder *binder);

/* Decisions 024 and 028: a binder with mask 0000 is a strict no-op. */
bool isa_header_is_nothing(const struct isa_insn *insn);

/* Adds the next command. On a broken rule the header is unchanged. */
enum isa_rule isa_header_add(struct isa_header *header, const struct isa_insn *insn);

/* The rules about a whole header, which apply where it ends. They need no machine state. */
enum isa_rule isa_header_finish(const struct isa_header *header);

/* Decisions 019 and 021: B.IOR's fields past the `consumed` sources must be zero. */
enum isa_rule isa_header_check_ior(const struct isa_header *header, unsigned consumed);

/* Decision 014: the value that an LB takes, given its B.DIM's GPR. */
static inline uint16_t isa_header_dim(const struct isa_header *header, unsigned lb, uint64_t base)
{
    return (uint16_t)(base + header->dim[lb].immediate);
}

/* Whether a tile operation runs at commit. Binders that all have mask 0000 suppress it. */
static inline bool isa_header_has_work(const struct isa_header *header)
{
    return header->operation && (header->mask || !(header->has & ISA_HAS_ZERO_MASK));
}

/* Decision 007: an omitted B.DATR pads with Null. */
static inline enum isa_pad isa_header_pad(const struct isa_header *header)
{
    return header->has & ISA_HAS_DATR ? (enum isa_pad)header->datr.pad : ISA_PAD_NULL;
}

/* Decision 010: B.DATR's DataType, for an operation that consumes it. */
static inline enum isa_dtype isa_header_datr_dtype(const struct isa_header *header)
{
    bool given = (header->has & ISA_HAS_DATR) && header->datr.dtype != ISA_DTYPE_NONE;

    return (enum isa_dtype)(given ? header->datr.dtype : header->dtype);
}

/* The PEs that must meet at this block; 0 where none waits. */
unsigned isa_header_meeting(const struct isa_header *header);

#endif
