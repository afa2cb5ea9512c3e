/* SPDX-License-Identifier: MIT */
/*
 * What a core writes for the host to read: a saved slot, and trace records. docs/state.md
 * specifies both. They are little-endian, with no implicit padding, and only grow at their ends.
 */
#ifndef ISA_STATE_H
#define ISA_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "isa/arch.h"
#include "isa/rule.h"
#include "isa/tile.h"

#define ISA_STATE_MAGIC   "PTOSTATE"
#define ISA_STATE_VERSION 1
#define ISA_STATE_MAX     (11u << 20)

enum isa_slot_state {
    ISA_SLOT_IDLE = 0,    /* never launched, finished or discarded */
    ISA_SLOT_RUNNING = 1, /* in the middle of a job, or stopped there by a host that gave up */
    ISA_SLOT_TRAPPED = 2,
    ISA_SLOT_PAUSED = 3, /* in the middle of a job that can be continued */
};

enum isa_pe_state {
    ISA_PE_IDLE = 0, /* not in the launch's mask */
    ISA_PE_RUNNING = 1,
    ISA_PE_WAITING = 2, /* to meet other PEs */
    ISA_PE_FINISHED = 3,
    ISA_PE_TRAPPED = 4,
};

/* An image is this header and then sections, each padded to 8 bytes. */
struct isa_state_header {
    char magic[8];
    uint32_t version;
    uint32_t isa_release;
    uint64_t size; /* of the whole image */
};

enum isa_section_type {
    ISA_SECTION_SLOT = 1,   /* struct isa_state_slot */
    ISA_SECTION_PE = 2,     /* struct isa_state_pe; the index is the PE */
    ISA_SECTION_TILE = 3,   /* struct isa_tile, then its payload unless it is a placeholder */
    ISA_SECTION_SHARED = 4, /* struct isa_state_shared, then each initialised lane from PE0 */
    ISA_SECTION_QUEUE = 5,  /* struct isa_state_queue, then its entries, oldest first */
    ISA_SECTION_JOB = 6,    /* struct isa_state_job; left out if it is all zero */
};

/* A tile section's index, from the PE and the B.IOT selector that names the entry. */
#define ISA_STATE_TILE_INDEX(pe, selector) ((pe)*ISA_HANDS * ISA_HAND_DEPTH + (selector))

struct isa_section_header {
    uint16_t type;
    uint16_t index;
    uint32_t size; /* of what follows, without padding */
};

struct isa_state_slot {
    uint64_t code_address, code_size;
    uint64_t block_id, block_count;
    uint32_t far_route;
    uint8_t state; /* enum isa_slot_state */
    uint8_t turn;  /* the PE that runs next */
    uint8_t has_feature_map;
    uint8_t reserved;
    struct isa_feature_map feature_map;
};

/* How far the slot's latest job has come since its launch or resume, over all PEs. */
struct isa_state_job {
    uint64_t blocks, instructions, tile_blocks, far_blocks;
    uint64_t trace_address, trace_size, trace_records, trace_dropped;
    uint64_t pause_at; /* 0 unless the slot is ISA_SLOT_RUNNING */
};

#define ISA_BLOCK_OPEN          0x01
#define ISA_BLOCK_TAKEN         0x02 /* the commit selects `target` */
#define ISA_BLOCK_CONDITION_SET 0x04 /* by a SETC */
#define ISA_BLOCK_TARGET_SET    0x08 /* by C.SETC.TGT */
#define ISA_BLOCK_TERMINAL      0x10 /* ACRC has run */
#define ISA_BLOCK_BODY          0x20 /* the header has ended at a scalar instruction */
/* Not open: the BSTART at the PC has committed a STD or FP block, whose target is kept. */
#define ISA_BLOCK_HANDOVER 0x40

/* BARG: a PE's open block. With ISA_BLOCK_OPEN clear, only `flags` has a meaning. */
struct isa_block_state {
    uint64_t address;
    uint64_t target;
    uint16_t lb[3];
    uint8_t kind;       /* enum isa_block_kind */
    uint8_t transfer;   /* enum isa_transfer */
    uint8_t attributes; /* ISA_ATTR_* */
    uint8_t flags;
    uint8_t reserved[6];
};

/* A frame command or MCOPY that has begun. All zero otherwise. */
struct isa_template_state {
    uint64_t active;
    uint64_t progress;
    uint64_t operand[3];
    uint64_t saved[22]; /* FENTRY's registers, read before it moved sp */
};

/* LR's reservation. Any store to its granule from the same slot ends it. */
struct isa_reservation {
    uint64_t address;
    uint64_t value; /* as LR read it, so that SC also notices other cores and the host */
    uint64_t size;  /* 0 with no reservation */
};

#define ISA_RESERVATION_GRANULE 64
#define ISA_CORE_STATE_RING     2  /* in bits 3:0 */
#define ISA_CORE_STATE_FLAGS    32 /* the lowest of the five numeric flags */

/* One PE's scalar state. */
struct isa_registers {
    uint64_t x[32]; /* by selector: the GPRs, then T#1 to T#4, then U#1 to U#4 */
    uint64_t pc;
    uint8_t t_count, u_count; /* how many entries of each queue hold a value */
    uint8_t reserved[6];
    struct isa_block_state block;
    uint64_t core_state, feature_enable, thread_ptr, global_ptr, cycle;
};

struct isa_state_pe {
    struct isa_registers registers;
    struct isa_template_state template_state;
    struct isa_reservation reservation;
    struct isa_trap trap;
    uint64_t exit_status;
    uint32_t state; /* enum isa_pe_state */
    uint32_t reserved;
};

struct isa_state_shared {
    struct isa_tile tile;
    uint8_t initialized, published;
    uint8_t reserved[6];
};

/* A general queue of the HL.Q commands. */
#define ISA_QUEUES        16
#define ISA_QUEUE_ENTRIES 1023

struct isa_state_queue {
    uint64_t address;
    uint16_t capacity, count;
    uint8_t suspended, corrupt;
    uint8_t reserved[2];
};

/* Walks an image's sections, and checks that each lies inside it. */
struct isa_state_reader {
    const uint8_t *next, *end;
    bool damaged;
};

struct isa_section {
    struct isa_section_header header;
    const uint8_t *data; /* need not be aligned */
};

/* False if this is no whole image of a version and ISA release that can be read. */
bool isa_state_open(struct isa_state_reader *reader, const void *image, size_t size);
/* False at the end, or with `damaged` set. */
bool isa_state_next(struct isa_state_reader *reader, struct isa_section *section);

/* One committed block. */
struct isa_trace_record {
    uint64_t address;
    uint64_t start_ns, end_ns;
    uint8_t pe;
    uint8_t kind;       /* enum isa_block_kind */
    uint8_t function;   /* a tile block's selector */
    uint8_t trace;      /* enum isa_trace: the B.HINT TRACE boundary that it is, if any */
    uint8_t attributes; /* ISA_ATTR_* */
    uint8_t core;       /* that executed it */
    uint8_t reserved[2];
};

#endif
