/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
#ifndef _UAPI_PTO_COREDUMP_H_
#define _UAPI_PTO_COREDUMP_H_

#include "pto_accel.h"

/**
 * DOC: Core dump format
 *
 * After a timeout or a reset the driver leaves a dump in
 * /sys/class/devcoredump/devcdN/data. It is a &struct pto_dump_header followed by
 * sections, in the byte order of the host that wrote it.
 *
 * A reader skips sections of unknown types, and the end of a header or a section
 * that is longer than it expects. The version changes only when that is not
 * enough.
 */

#define PTO_DUMP_MAGIC		"PTODUMP"
#define PTO_DUMP_VERSION	1

/* Every section starts at a multiple of this. */
#define PTO_DUMP_ALIGN		8

/**
 * enum pto_dump_reason - Why a dump was taken. All but the first reset the card.
 */
enum pto_dump_reason {
	/** @PTO_DUMP_JOB_TIMEOUT: A job outran the timeout, and was stopped. */
	PTO_DUMP_JOB_TIMEOUT = 1,
	/** @PTO_DUMP_NO_ANSWER: A core, a command or a TLB flush did not answer. */
	PTO_DUMP_NO_ANSWER = 2,
	/** @PTO_DUMP_BAD_COMPLETION: A completion did not fit its command. */
	PTO_DUMP_BAD_COMPLETION = 3,
	/** @PTO_DUMP_QUEUE_HALTED: A queue halted with an error. */
	PTO_DUMP_QUEUE_HALTED = 4,
	/** @PTO_DUMP_ALL_ONES: The registers read as all ones. */
	PTO_DUMP_ALL_ONES = 5,
	/** @PTO_DUMP_BUS_ERROR: PCI Express reported an error that the card cannot work on from. */
	PTO_DUMP_BUS_ERROR = 6,
	/** @PTO_DUMP_STATE_LOST: The card came back from D3hot without its state. */
	PTO_DUMP_STATE_LOST = 7,
};

/**
 * struct pto_dump_header - The start of a dump.
 */
struct pto_dump_header {
	/** @magic: PTO_DUMP_MAGIC, with its NUL. */
	char magic[8];
	/** @version: PTO_DUMP_VERSION. */
	__u32 version;
	/** @header_size: Offset of the first section. */
	__u32 header_size;
	/** @size: Size of the whole dump. */
	__u64 size;
	/** @time_ns: CLOCK_REALTIME when it was taken. */
	__u64 time_ns;
	/** @reason: An &enum pto_dump_reason. */
	__u32 reason;
	/** @pad: Zero. */
	__u32 pad;
	/** @device: The card's PCI address. Ends with a NUL. */
	char device[32];
};

/**
 * enum pto_dump_section_type - What follows a &struct pto_dump_section.
 */
enum pto_dump_section_type {
	/** @PTO_DUMP_SECTION_DEVICE: A &struct drm_pto_device_info. */
	PTO_DUMP_SECTION_DEVICE = 1,
	/** @PTO_DUMP_SECTION_QUEUE: A &struct pto_dump_queue, for each queue. */
	PTO_DUMP_SECTION_QUEUE = 2,
	/** @PTO_DUMP_SECTION_JOB: A &struct pto_dump_job, for each job that held a core. */
	PTO_DUMP_SECTION_JOB = 3,
	/** @PTO_DUMP_SECTION_LAUNCH: That job's &struct drm_pto_launch, unless it is a resume. */
	PTO_DUMP_SECTION_LAUNCH = 4,
	/** @PTO_DUMP_SECTION_STATE: The state image of that job's context, if it could be read. */
	PTO_DUMP_SECTION_STATE = 5,
};

/**
 * struct pto_dump_section - The start of a section.
 */
struct pto_dump_section {
	/** @type: An &enum pto_dump_section_type. */
	__u32 type;
	/** @size: Bytes that follow, without the padding to PTO_DUMP_ALIGN. */
	__u32 size;
};

/**
 * struct pto_dump_queue - A queue, as the card and the driver saw it.
 */
struct pto_dump_queue {
	/** @queue: 0 for the control queue, and 1 + n for core n's. */
	__u32 queue;
	/** @status: Its STATUS register. */
	__u32 status;
	/** @error: Its ERROR register. */
	__u32 error;
	/** @card_head: Its HEAD register. */
	__u32 card_head;
	/** @head: Completions that the driver had consumed. */
	__u32 head;
	/** @tail: Commands that the driver had submitted. */
	__u32 tail;
};

/**
 * struct pto_dump_job - A job that held a core.
 */
struct pto_dump_job {
	/** @job: Its number. */
	__u64 job;
	/** @ctx: Its context's handle. */
	__u32 ctx;
	/** @slot: Its context's slot. */
	__u32 slot;
	/** @core: The core. */
	__u32 core;
	/** @pid: The process that created the context. */
	__u32 pid;
	/** @comm: That process's name. Ends with a NUL. */
	char comm[16];
	/** @pc: Where each PE was stopped. Only with PTO_DUMP_JOB_TIMEOUT. */
	__u64 pc[DRM_PTO_NUM_PES];
	/** @pe_state: Each PE's &enum drm_pto_pe_state. Only with PTO_DUMP_JOB_TIMEOUT. */
	__u32 pe_state[DRM_PTO_NUM_PES];
};

#endif /* _UAPI_PTO_COREDUMP_H_ */
