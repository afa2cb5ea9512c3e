/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The PTO card's registers, rings and page tables, for both the driver and the
 * device model. docs/hardware.md is the specification.
 *
 * Everything is little-endian. Registers are 32 bits wide; a _LO/_HI pair also
 * takes one 64-bit access. Reserved bits and fields must be written as zero.
 */
#ifndef PTO_HW_H
#define PTO_HW_H

#include <linux/types.h>
#ifdef __KERNEL__
#include <linux/bits.h>
#include <linux/build_bug.h>
#else
#include <assert.h>
#endif

/* From the range that QEMU keeps for experiments. */
#define PTO_HW_PCI_VENDOR		0x1af4
#define PTO_HW_PCI_DEVICE		0x10f0
#define PTO_HW_PCI_CLASS		0x1200
#define PTO_HW_BAR			0
#define PTO_HW_BAR_SIZE			0x4000
#define PTO_HW_MSIX_BAR			2
#define PTO_HW_DMA_BITS			64

#define PTO_HW_MAX_CORES		16
#define PTO_HW_PES			4
#define PTO_HW_GPRS			24

/* Identity and limits, all read-only. */
#define PTO_REG_ID			0x000
#define   PTO_HW_ID			0x314f5450	/* "PTO1" */
#define PTO_REG_VERSION			0x004	/* major << 16 | minor */
#define   PTO_HW_VERSION_MAJOR		1	/* a new major is incompatible */
#define   PTO_HW_VERSION_MINOR		1
#define PTO_REG_FEATURES		0x008	/* ignore unknown bits */
#define   PTO_HW_FEATURE_PAUSE		BIT(0)	/* PAUSE, PAUSE_AT and CONTINUE */
#define   PTO_HW_FEATURE_LARGE_PAGES	BIT(1)	/* PTO_HW_PTE_LARGE */
#define PTO_REG_ISA_RELEASE		0x00c	/* major << 16 | minor << 8 | patch */
#define PTO_REG_CORES			0x010
#define PTO_REG_SLOTS			0x014
#define PTO_REG_VA_BITS			0x018
#define PTO_REG_RING_MAX		0x01c	/* most entries in a ring */
#define PTO_REG_TILE_CAPACITY		0x020	/* bytes for each slot; 0: the worst case fits */
#define PTO_REG_STATE_MAX		0x024	/* most bytes in a saved slot */
#define PTO_REG_CODE_MAX		0x028	/* most bytes in a launch's code range */
#define PTO_REG_TRACE_RECORD		0x02c	/* bytes in a trace record */
/* The SHA-256 of the ISA's encodings; byte 0 is the low byte of word 0. */
#define PTO_REG_ISA_DIGEST(i)		(0x040 + 4 * (i))
#define   PTO_HW_ISA_DIGEST_WORDS	8

/* Bring-up aids. */
#define PTO_REG_SCRATCH			0x080	/* read-write, no effect */
#define PTO_REG_SCRATCH_NOT		0x084	/* reads as ~SCRATCH */
#define PTO_REG_TEST_IRQ		0x088	/* write a vector number to raise it */
#define PTO_REG_TIME_LO			0x090	/* the card's clock, in nanoseconds */
#define PTO_REG_TIME_HI			0x094

/*
 * TLB flush. Entries are tagged with their page table's root, so flush a root
 * whole before its page is reused. Write ROOT, VA and PAGES, then CONTROL, and
 * poll CONTROL until it reads zero: no core can then use an old translation.
 * One flush runs at a time; these registers ignore writes meanwhile.
 */
#define PTO_REG_FLUSH_ROOT_LO		0x100
#define PTO_REG_FLUSH_ROOT_HI		0x104
#define PTO_REG_FLUSH_VA_LO		0x108
#define PTO_REG_FLUSH_VA_HI		0x10c
#define PTO_REG_FLUSH_PAGES_LO		0x110
#define PTO_REG_FLUSH_PAGES_HI		0x114
#define PTO_REG_FLUSH_CONTROL		0x118
#define   PTO_HW_FLUSH_RANGE		1	/* PAGES pages of ROOT, from VA */
#define   PTO_HW_FLUSH_ROOT		2	/* all of ROOT */
#define   PTO_HW_FLUSH_ALL		3

/*
 * Queues. Queue 0 is the control queue, which takes every command but LAUNCH,
 * RESUME and CONTINUE and so never waits behind a job. Queue 1 + n is core n's,
 * and takes them all. Queue q interrupts on MSI-X vector q, which needs no
 * acknowledgment.
 *
 * A queue is a submission ring and a completion ring of SIZE entries each.
 * Commands are counted by a free-running 32-bit index, from 0 when the queue is
 * enabled. They run one at a time and in order, and command i and its completion
 * are both at entry i % SIZE. Consume completion i before submitting i + SIZE.
 */
#define PTO_HW_CONTROL_QUEUE		0
#define PTO_HW_CORE_QUEUE(core)		(1 + (core))
#define PTO_HW_QUEUE_STRIDE		0x100
#define PTO_REG_QUEUE(q)		(0x1000 + PTO_HW_QUEUE_STRIDE * (q))

/* Offsets from PTO_REG_QUEUE(q). SQ, CQ and SIZE ignore writes while ACTIVE. */
#define PTO_QREG_SQ_LO			0x00	/* bus address, 4 KiB aligned */
#define PTO_QREG_SQ_HI			0x04
#define PTO_QREG_CQ_LO			0x08	/* bus address, 4 KiB aligned */
#define PTO_QREG_CQ_HI			0x0c
#define PTO_QREG_SIZE			0x10	/* a power of two, up to RING_MAX */
#define PTO_QREG_CONTROL		0x14
#define   PTO_HW_QUEUE_ENABLE		BIT(0)	/* clearing it abandons all commands */
#define PTO_QREG_STATUS			0x18
#define   PTO_HW_QUEUE_ACTIVE		BIT(0)	/* may still reach host memory */
#define   PTO_HW_QUEUE_BUSY		BIT(1)	/* HEAD != TAIL */
#define   PTO_HW_QUEUE_HALTED		BIT(2)	/* see ERROR; disable and enable again */
#define PTO_QREG_ERROR			0x1c	/* enum pto_hw_queue_error */
#define PTO_QREG_TAIL			0x20	/* doorbell: commands submitted */
#define PTO_QREG_HEAD			0x24	/* commands completed; read-only */
/* Write a pending command's index to end that job as STOPPED. One is remembered. */
#define PTO_QREG_STOP			0x28
/* The same, to end it as PAUSED. It is remembered apart from STOP, which wins. */
#define PTO_QREG_PAUSE			0x2c
/* 64-bit read-only counters, cleared by reset alone. */
#define PTO_QREG_JOBS			0x40	/* jobs that have ended: not PAUSED */
#define PTO_QREG_BLOCKS			0x48	/* blocks of this core's own jobs */
#define PTO_QREG_FAR_SERVED		0x50	/* far blocks run for other cores */
#define PTO_QREG_BUSY_NS		0x58
#define PTO_QREG_TLB_MISSES		0x60

/* Why a queue halted. Halting raises the queue's interrupt. */
enum pto_hw_queue_error {
	PTO_HW_QUEUE_ERROR_NONE		= 0,
	PTO_HW_QUEUE_ERROR_CONFIG	= 1,	/* bad SQ, CQ or SIZE when enabled */
	PTO_HW_QUEUE_ERROR_TAIL		= 2,	/* TAIL went back, or overran the ring */
	PTO_HW_QUEUE_ERROR_SQ_DMA	= 3,
	PTO_HW_QUEUE_ERROR_CQ_DMA	= 4,
};

/*
 * Page tables: four levels, each a 4 KiB page of 512 64-bit entries. Level 0 is
 * the root. Rights are taken from level 3 alone, and are independent of each
 * other. Invalid entries are never cached, so a new mapping needs no flush.
 */
#define PTO_HW_VA_BITS			48
#define PTO_HW_PAGE_SHIFT		12
#define PTO_HW_PAGE_SIZE		4096
#define PTO_HW_PT_LEVELS		4
#define PTO_HW_PT_ENTRIES		512
#define PTO_HW_PT_SHIFT(level)		(39 - 9 * (level))
#define PTO_HW_PT_INDEX(va, level)	(((va) >> PTO_HW_PT_SHIFT(level)) & 511)
#define PTO_HW_PTE_VALID		BIT_ULL(0)
#define PTO_HW_PTE_READ			BIT_ULL(1)
#define PTO_HW_PTE_WRITE		BIT_ULL(2)
#define PTO_HW_PTE_EXEC			BIT_ULL(3)
#define PTO_HW_PTE_LARGE		BIT_ULL(4)
#define PTO_HW_PTE_RESERVED		0xfe0ULL	/* any of these makes it invalid */
#define PTO_HW_PTE_ADDRESS		(~0xfffULL)

/*
 * With PTO_HW_FEATURE_LARGE_PAGES, an entry of this level that has PTO_HW_PTE_LARGE
 * maps an aligned page of 2 MiB. The bit makes any other entry invalid.
 */
#define PTO_HW_LARGE_LEVEL		2
#define PTO_HW_LARGE_SHIFT		21
#define PTO_HW_LARGE_SIZE		0x200000

enum pto_hw_opcode {
	PTO_HW_OP_NOP		= 0,	/* proves ring DMA and the interrupt */
	PTO_HW_OP_INIT		= 1,	/* scrub a slot and set its far route */
	PTO_HW_OP_RELEASE	= 2,	/* scrub a slot and leave it empty */
	PTO_HW_OP_LAUNCH	= 3,
	PTO_HW_OP_RESUME	= 4,	/* go on from a trap */
	PTO_HW_OP_DISCARD	= 5,	/* forget an unfinished job; the Shared bank stays */
	PTO_HW_OP_SAVE		= 6,
	PTO_HW_OP_RESTORE	= 7,	/* into any slot; the route is part of the state */
	PTO_HW_OP_ROUTE		= 8,	/* change a slot's far route alone */
	PTO_HW_OP_CONTINUE	= 9,	/* go on with a paused job, on any core */
};

#define PTO_HW_ROUTE_NEXT		0xffffffff	/* the core after the initiator */

/* INIT and ROUTE. A route to an absent core faults when a far block uses it. */
struct pto_hw_init {
	__le32 far_route;
	__le32 reserved;
};

/* TIMG2COL's feature-map descriptor. */
struct pto_hw_feature_map {
	__le64 padding;
	__le16 layout;			/* 0: NC1HWC0, 1: NDC1HWC0 */
	__le16 transposed;
	__le16 batches;
	__le16 depth;
	__le16 channel_groups;
	__le16 height;
	__le16 width;
	__le16 channels_per_group;
	__le16 filter_height;
	__le16 filter_width;
	__le16 stride_height;
	__le16 stride_width;
	__le16 dilation_height;
	__le16 dilation_width;
	__le16 pad_left;
	__le16 pad_right;
	__le16 pad_top;
	__le16 pad_bottom;
	__le16 logical_channels;
	__le16 reserved;
};

#define PTO_HW_LAUNCH_CLEAR_SHARED	BIT(0)
#define PTO_HW_LAUNCH_FEATURE_MAP	BIT(1)	/* feature_map is valid */

/* Addresses are virtual. In a PE mask, 1000 is PE0 and 0001 is PE3. */
struct pto_hw_launch {
	__le64 trace_va;
	__le64 trace_size;		/* bytes; 0 for no trace */
	__le64 code_va;
	__le64 code_size;
	__le64 entry;
	__le64 block_id;
	__le64 block_num;
	__le32 pe_mask;
	__le32 flags;
	struct pto_hw_feature_map feature_map;
	__le64 gpr[PTO_HW_PES][PTO_HW_GPRS];
};

#define PTO_HW_WRITE_PC			BIT(31)

/*
 * RESUME starts the trace records again at trace_va. CONTINUE has this body too,
 * with both trace fields zero: its job's trace goes on where it was.
 */
struct pto_hw_resume {
	__le64 trace_va;
	__le64 trace_size;
	/* For each PE: bit n writes GPR n, and PTO_HW_WRITE_PC its continuation. */
	__le32 write_mask[PTO_HW_PES];
	__le64 pc[PTO_HW_PES];
	__le64 gpr[PTO_HW_PES][PTO_HW_GPRS];
};

/*
 * SAVE and RESTORE. A SAVE whose buffer is too small writes nothing, and ends as
 * TOO_SMALL with state_size set; so size 0 asks for the size.
 */
struct pto_hw_state {
	__le64 va;
	__le64 size;
};

/*
 * With LAUNCH, RESUME and CONTINUE: pause once the job's count of blocks has
 * reached pause_at. If it already has, as with 0, the command takes effect and
 * the job pauses before its next instruction.
 */
#define PTO_HW_COMMAND_PAUSE_AT		BIT(0)

/* Bytes that the opcode does not use must be zero. */
struct pto_hw_command {
	__le32 opcode;
	__le32 flags;			/* PTO_HW_COMMAND_* */
	__le64 id;			/* echoed in the completion */
	__le64 root;			/* bus address of the level 0 page table */
	__le32 slot;
	__le32 reserved0;
	__le64 pause_at;		/* zero without PTO_HW_COMMAND_PAUSE_AT */
	__le32 reserved[6];
	union {
		struct pto_hw_init init;
		struct pto_hw_launch launch;
		struct pto_hw_resume resume;
		struct pto_hw_state state;
		__u8 body[960];
	};
};

enum pto_hw_outcome {
	PTO_HW_DONE		= 1,	/* for a job: every PE finished */
	PTO_HW_TRAPPED		= 2,	/* slot parked: RESUME or DISCARD it */
	PTO_HW_STOPPED		= 3,	/* slot parked: it can be saved, but not resumed */
	/* A table or page is not RAM, or the IOMMU refused. After a job, DISCARD. */
	PTO_HW_DMA_ERROR	= 4,
	PTO_HW_NO_MEMORY	= 5,	/* on the card; the slot is as it was */
	PTO_HW_PAUSED		= 6,	/* slot parked: CONTINUE or DISCARD it */
	/* The rest are refusals, which leave the slot as it was. */
	PTO_HW_BAD_COMMAND	= 16,	/* opcode, slot number, a field or reserved bits */
	PTO_HW_SLOT_BUSY	= 17,	/* another queue is using it */
	PTO_HW_SLOT_EMPTY	= 18,	/* no INIT or RESTORE since reset or RELEASE */
	PTO_HW_SLOT_PARKED	= 19,	/* LAUNCH before DISCARD */
	PTO_HW_NO_TRAP		= 20,	/* RESUME with nothing to resume */
	PTO_HW_TOO_SMALL	= 21,
	PTO_HW_BAD_ADDRESS	= 22,	/* SAVE or RESTORE met a page fault */
	PTO_HW_BAD_STATE	= 23,	/* RESTORE: damaged, or of another version */
	PTO_HW_NOT_PAUSED	= 24,	/* CONTINUE with nothing to continue */
};

/*
 * A later minor version may add outcomes, PE states and trap kinds up to this.
 * Software fails the one command that reports a value that it does not know.
 */
#define PTO_HW_CODE_LIMIT		255

enum pto_hw_pe_state {
	PTO_HW_PE_IDLE		= 0,	/* not in the launch's mask */
	PTO_HW_PE_RUNNING	= 1,	/* held by another's trap, STOP or a pause */
	PTO_HW_PE_WAITING	= 2,	/* the same, while waiting to meet */
	PTO_HW_PE_FINISHED	= 3,
	PTO_HW_PE_TRAPPED	= 4,
};

enum pto_hw_trap_kind {
	PTO_HW_TRAP_NONE		= 0,
	PTO_HW_TRAP_POST_COMMIT		= 1,
	PTO_HW_TRAP_ILLEGAL_INSTRUCTION	= 2,
	PTO_HW_TRAP_ILLEGAL_BLOCK	= 3,
	PTO_HW_TRAP_INSTRUCTION_PC	= 4,
	PTO_HW_TRAP_INSTRUCTION_PAGE	= 5,
	PTO_HW_TRAP_DATA_ALIGNMENT	= 6,
	PTO_HW_TRAP_DATA_PAGE		= 7,
	PTO_HW_TRAP_BREAKPOINT		= 8,
	PTO_HW_TRAP_ASSERT		= 9,
	PTO_HW_TRAP_SERVICE		= 10,
};

/* pc is valid for every launched PE; the other trap fields only when TRAPPED. */
struct pto_hw_pe_result {
	__le32 state;			/* enum pto_hw_pe_state */
	__le32 kind;			/* enum pto_hw_trap_kind */
	__le32 number;			/* the architectural trap number */
	__le32 cause;
	__le32 rule;			/* the id of the rule that was broken, or 0 */
	__le32 reserved0;
	__le64 exit_status;
	__le64 block;
	__le64 pc;
	__le64 fault_address;
	__le64 first_unreachable;
	__le64 continuation;
	__le64 argument;
	__le64 reserved1[2];
};

/*
 * Counters run from the job's LAUNCH or RESUME, through any CONTINUE. time_ns
 * covers this command alone.
 */
struct pto_hw_completion {
	__le64 id;
	__le32 opcode;
	__le32 slot;
	__le32 outcome;			/* enum pto_hw_outcome */
	__le32 numeric_flags;
	__le64 blocks;
	__le64 instructions;
	__le64 tile_blocks;
	__le64 far_blocks;
	__le64 time_ns;
	__le64 trace_records;		/* written to the trace buffer */
	__le64 trace_dropped;		/* that did not fit */
	__le64 state_size;		/* SAVE */
	__le64 reserved0[4];
	struct pto_hw_pe_result pe[PTO_HW_PES];
	__le32 reserved1;
	/* The command's index + 1, written after all the rest and before HEAD moves. */
	__le32 sequence;
};

static_assert(sizeof(struct pto_hw_command) == 1024, "command size");
static_assert(sizeof(struct pto_hw_completion) == 512, "completion size");

#endif /* PTO_HW_H */
