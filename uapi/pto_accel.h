/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
#ifndef _UAPI_PTO_ACCEL_H_
#define _UAPI_PTO_ACCEL_H_

#ifdef __KERNEL__
#include <drm/drm.h>
#else
#include <drm.h>
#endif

#if defined(__cplusplus)
extern "C" {
#endif

/**
 * DOC: Overview
 *
 * An open file has one device address space, in which userspace chooses the
 * addresses, and any number of contexts up to a limit. A context is a virtual
 * core: four PEs, their tile queues and a Shared bank. Its jobs run in order.
 *
 * Buffers are GEM objects: DRM_IOCTL_GEM_CLOSE and the PRIME ioctls apply. Jobs
 * wait for and signal syncobjs. There is no implicit synchronisation. Of the DRM
 * core's ioctls, those that a render node refuses give EACCES here too.
 *
 * No ioctl needs authentication. All give ENODEV once the card is gone, and
 * EFAULT for a bad pointer. None refuses a request with EAGAIN or EINTR, and
 * all can be restarted.
 */

/**
 * DOC: Extension rules
 *
 * - Fields have fixed sizes and natural alignment, and padding is explicit.
 * - Padding and unknown flags must be zero on input (EINVAL), and padding is
 *   zero on output.
 * - A struct grows only at its end, and zero in a new field means the old
 *   behaviour. Structs that ioctl arguments embed never grow.
 * - The DRM core ignores the end of an ioctl's argument that is longer than it
 *   knows. So a new input there comes with a flag, which an older kernel refuses.
 * - An indirect struct travels with its size, and an array with its stride. On
 *   input the kernel takes any size from the first version's up to 4096 bytes,
 *   if the bytes that it does not know are zero (E2BIG). On output it fills what
 *   it knows and zeroes the rest.
 * - Each extension raises the driver's minor version (DRM_IOCTL_VERSION), and
 *   one that depends on the card also gets a bit in
 *   &drm_pto_device_info.features.
 */

/**
 * DOC: Traps
 *
 * A trap ends its job, whose fence signals at once with an error, and parks the
 * context. Jobs queued behind it end as cancelled, in order, and
 * DRM_IOCTL_PTO_SUBMIT gives EBUSY. The file is readable for poll() while it has
 * a parked context whose record DRM_IOCTL_PTO_TRAP_GET has not yet returned.
 * Userspace may read the context's state and change its mappings, and then calls
 * DRM_IOCTL_PTO_RESUME or DRM_IOCTL_PTO_TRAP_DISCARD.
 */

/**
 * DOC: Sharing the card
 *
 * Cores go to the highest priority, then equally to users, then equally to a
 * user's files. With DRM_PTO_FEATURE_PAUSE they are shared in time slices, and
 * otherwise job by job. A job that has a fence gets a minimum share whatever its
 * priority, and only its time on a core counts towards the timeout.
 *
 * A context borrows one of the card's slots, and is otherwise saved in memory that
 * is charged to its user. It keeps its slot while it has a job with a fence, so a
 * submit may wait for one, interruptibly and before the job has a fence.
 */

/**
 * DOC: Long-running contexts
 *
 * Since version 1.1. The jobs of such a context have no timeout, and so no
 * dma_fence: they may wait for syncobjs but signal none, and cannot be exported.
 * Wait for them with DRM_IOCTL_PTO_JOB_WAIT, or poll an eventfd that was given to
 * DRM_IOCTL_PTO_JOB_NOTIFY.
 *
 * Only these jobs can be paused by userspace, since a fence may never wait for
 * it. A paused job has not ended: it keeps its number, the jobs behind it wait, and
 * more can be submitted. Userspace may read the context's state, and then calls
 * DRM_IOCTL_PTO_JOB_CONTINUE or DRM_IOCTL_PTO_CTX_CANCEL.
 */

#define DRM_PTO_NUM_PES			4
#define DRM_PTO_NUM_GPRS		24

/* A PE's bit in a mask. As in the ISA, 0b1000 is PE0 and 0b0001 is PE3. */
#define DRM_PTO_PE_BIT(pe)		(8u >> (pe))
#define DRM_PTO_PE_ALL			0xfu

/**
 * struct drm_pto_array - An array in user memory. All zero means empty.
 */
struct drm_pto_array {
	/** @pointer: Address of the first element. */
	__u64 pointer;
	/** @count: Number of elements. */
	__u32 count;
	/** @stride: Size of an element, in bytes. */
	__u32 stride;
};

/**
 * enum drm_pto_query_type - What DRM_IOCTL_PTO_QUERY returns.
 */
enum drm_pto_query_type {
	/** @DRM_PTO_QUERY_DEVICE: A &struct drm_pto_device_info. The index is 0. */
	DRM_PTO_QUERY_DEVICE = 0,
	/** @DRM_PTO_QUERY_CORE: A &struct drm_pto_core_info. The index is a core. */
	DRM_PTO_QUERY_CORE = 1,
	/** @DRM_PTO_QUERY_CTX: A &struct drm_pto_ctx_info. The index is a context. */
	DRM_PTO_QUERY_CTX = 2,
	/**
	 * @DRM_PTO_QUERY_SCHED: A &struct drm_pto_sched_info. The index is a
	 * context. Since version 1.1. Type 3 stays unknown, for programs that
	 * use it to see a query refused.
	 */
	DRM_PTO_QUERY_SCHED = 4,
};

/* Time slices and long-running contexts. Since version 1.1. */
#define DRM_PTO_FEATURE_PAUSE		0x1u
/* DRM_IOCTL_PTO_BO_USERPTR. Since version 1.1. */
#define DRM_PTO_FEATURE_USERPTR		0x2u
/* Pages of DRM_PTO_LARGE_PAGE_SIZE: see &struct drm_pto_vm_map. Since version 1.1. */
#define DRM_PTO_FEATURE_LARGE_PAGES	0x4u
/* Where &drm_pto_device_info.features has the card's register. Since version 1.1. */
#define DRM_PTO_CARD_FEATURES_SHIFT	32

/**
 * struct drm_pto_device_info - The card's identity, and the limits on a file.
 */
struct drm_pto_device_info {
	/**
	 * @features: DRM_PTO_FEATURE_* in bits 31:0. Bits 63:32 are the card's
	 * FEATURES register, whether or not the driver knows its bits.
	 */
	__u64 features;
	/** @hw_version: Register interface: major in bits 31:16, minor in 15:0. */
	__u32 hw_version;
	/** @num_cores: Number of physical cores. */
	__u32 num_cores;
	/** @num_slots: Contexts that the card holds at once. It limits no count. */
	__u32 num_slots;
	/** @va_bits: Width of a device address. */
	__u32 va_bits;
	/** @page_size: Alignment of a mapping's address, offset and size. */
	__u32 page_size;
	/** @max_contexts: Most contexts that a file may have. */
	__u32 max_contexts;
	/**
	 * @max_jobs: Most unfinished jobs that a file may have. A job's status
	 * lasts until this many later jobs have been submitted to its context.
	 */
	__u32 max_jobs;
	/** @max_syncs: Most sync operations on one job. */
	__u32 max_syncs;
	/** @max_mappings: Most mappings that a file may have. */
	__u32 max_mappings;
	/** @job_timeout_ms: Most time on cores for a job that has a fence. */
	__u32 job_timeout_ms;
	/** @max_bo_size: Size of the largest buffer, in bytes. */
	__u64 max_bo_size;
	/** @max_state_size: Size of the largest state image, in bytes. */
	__u64 max_state_size;
	/** @max_code_size: Size of the longest code range, in bytes. */
	__u64 max_code_size;
	/** @max_user_memory: Bytes of buffers, page tables and contexts that a user may hold. */
	__u64 max_user_memory;
	/** @tile_capacity: Bytes of live tiles in a context, or 0 if the worst case fits. */
	__u64 tile_capacity;
	/** @resets: Times that the driver has reset the card to recover it. */
	__u64 resets;
	/** @isa_release: The ISA release, as major << 16 | minor << 8 | patch. */
	__u32 isa_release;
	/** @trace_record_size: Size of a record in a trace buffer. */
	__u32 trace_record_size;
	/** @isa_encoding_sha256: Digest of the encoding projection. */
	__u8 isa_encoding_sha256[32];
};

/**
 * struct drm_pto_core_info - A core's counters, since the card's last reset.
 */
struct drm_pto_core_info {
	/** @jobs: Jobs that it has ended. */
	__u64 jobs;
	/** @blocks: Blocks that those jobs committed. */
	__u64 blocks;
	/** @far_blocks: Far blocks that it has executed for a job's core. */
	__u64 far_blocks;
	/** @busy_ns: Time that it has spent on jobs. */
	__u64 busy_ns;
};

/**
 * enum drm_pto_ctx_state - What a context is doing.
 */
enum drm_pto_ctx_state {
	/** @DRM_PTO_CTX_IDLE: All its jobs have ended. */
	DRM_PTO_CTX_IDLE = 0,
	/** @DRM_PTO_CTX_BUSY: It has a job queued or running. */
	DRM_PTO_CTX_BUSY = 1,
	/** @DRM_PTO_CTX_PARKED: It has trapped, and awaits a resume or a discard. */
	DRM_PTO_CTX_PARKED = 2,
	/**
	 * @DRM_PTO_CTX_LOST: Its state is gone. Job status can still be read,
	 * and what needs the state gives EIO. Destroy it and create another.
	 */
	DRM_PTO_CTX_LOST = 3,
	/** @DRM_PTO_CTX_PAUSED: It is long-running, and userspace has paused its job. */
	DRM_PTO_CTX_PAUSED = 4,
};

/**
 * enum drm_pto_loss - Why a context was lost.
 */
enum drm_pto_loss {
	/** @DRM_PTO_LOSS_NONE: It is not lost. */
	DRM_PTO_LOSS_NONE = 0,
	/** @DRM_PTO_LOSS_TIMEOUT: One of its jobs outran the timeout. */
	DRM_PTO_LOSS_TIMEOUT = 1,
	/** @DRM_PTO_LOSS_RESET: The card was reset. */
	DRM_PTO_LOSS_RESET = 2,
	/** @DRM_PTO_LOSS_DEVICE_ERROR: The card failed while it ran one of its jobs. */
	DRM_PTO_LOSS_DEVICE_ERROR = 3,
};

/**
 * struct drm_pto_ctx_info - A context's state and settings.
 */
struct drm_pto_ctx_info {
	/** @state: An &enum drm_pto_ctx_state. */
	__u32 state;
	/** @loss: An &enum drm_pto_loss. */
	__u32 loss;
	/** @flags: See &drm_pto_ctx_create.flags. */
	__u32 flags;
	/** @priority: See &drm_pto_ctx_create.priority. */
	__s32 priority;
	/** @core: See &drm_pto_ctx_create.core. */
	__u32 core;
	/** @far_core: See &drm_pto_ctx_create.far_core. */
	__u32 far_core;
	/** @last_job: Number of its newest job, or 0. */
	__u64 last_job;
	/** @trap_seq: Sequence number of the trap that it is parked on, or 0. */
	__u64 trap_seq;
};

/**
 * enum drm_pto_sched_state - A context's state, as the scheduler sees it.
 *
 * DRM_PTO_CTX_BUSY stands for waiting, runnable and running alike.
 */
enum drm_pto_sched_state {
	/** @DRM_PTO_SCHED_IDLE: It has no job. */
	DRM_PTO_SCHED_IDLE = 0,
	/** @DRM_PTO_SCHED_WAITING: Its oldest job waits for a fence. */
	DRM_PTO_SCHED_WAITING = 1,
	/** @DRM_PTO_SCHED_RUNNABLE: That job waits for a core, or for a slot. */
	DRM_PTO_SCHED_RUNNABLE = 2,
	/** @DRM_PTO_SCHED_RUNNING: That job is on a core. */
	DRM_PTO_SCHED_RUNNING = 3,
	/** @DRM_PTO_SCHED_PAUSED: That job waits for userspace to continue it. */
	DRM_PTO_SCHED_PAUSED = 4,
	/** @DRM_PTO_SCHED_PARKED: See DRM_PTO_CTX_PARKED. */
	DRM_PTO_SCHED_PARKED = 5,
	/** @DRM_PTO_SCHED_LOST: See DRM_PTO_CTX_LOST. */
	DRM_PTO_SCHED_LOST = 6,
};

#define DRM_PTO_NO_SLOT			0xffffffffu

/**
 * struct drm_pto_sched_info - How a context has fared on a shared card.
 */
struct drm_pto_sched_info {
	/** @state: An &enum drm_pto_sched_state. */
	__u32 state;
	/** @core: The core that it is on, or was on last. */
	__u32 core;
	/** @slot: Its slot, or DRM_PTO_NO_SLOT. */
	__u32 slot;
	/** @pad: Zero. */
	__u32 pad;
	/** @run_ns: Time for which its jobs have held cores, up to their last pause or end. */
	__u64 run_ns;
	/** @preemptions: Times that the scheduler has paused one of its jobs. */
	__u64 preemptions;
	/** @evictions: Times that it has given up its slot and been saved. */
	__u64 evictions;
};

/**
 * struct drm_pto_query - Argument of DRM_IOCTL_PTO_QUERY.
 *
 * Errors: EINVAL for an unknown type or core, ENOENT for an unknown context, EIO
 * if the card does not answer.
 */
struct drm_pto_query {
	/** @type: An &enum drm_pto_query_type. */
	__u32 type;
	/** @index: Which core or context. */
	__u32 index;
	/** @pointer: Where to write the answer. */
	__u64 pointer;
	/**
	 * @size: In: bytes at @pointer, from 0 to 4096. Out: size of the
	 * kernel's struct.
	 */
	__u32 size;
	/** @pad: Must be zero. */
	__u32 pad;
};

/**
 * struct drm_pto_bo_create - Argument of DRM_IOCTL_PTO_BO_CREATE.
 *
 * The buffer starts as zeroes. The CPU's mapping of it is cached and coherent.
 *
 * Errors: EINVAL for a size of 0 or over &drm_pto_device_info.max_bo_size; ENOMEM
 * past &drm_pto_device_info.max_user_memory.
 */
struct drm_pto_bo_create {
	/** @size: In: bytes wanted. Out: that, rounded up to whole pages. */
	__u64 size;
	/** @flags: None is defined yet. */
	__u32 flags;
	/** @handle: Out: the GEM handle. */
	__u32 handle;
	/** @mmap_offset: Out: the offset to give mmap(), with MAP_SHARED. */
	__u64 mmap_offset;
};

/* The card may only read the pages, so the process need not be able to write them. */
#define DRM_PTO_USERPTR_READ_ONLY	0x1u

/**
 * struct drm_pto_bo_userptr - Argument of DRM_IOCTL_PTO_BO_USERPTR.
 *
 * Makes a buffer of the pages that the caller has mapped at @pointer now. They stay
 * pinned until the handle is closed and the buffer's mappings are gone, whatever the
 * caller unmaps or truncates meanwhile. They count against the caller's
 * RLIMIT_MEMLOCK and &drm_pto_device_info.max_user_memory. The buffer has no mmap
 * offset, and its export gives EPERM. It needs DRM_PTO_FEATURE_USERPTR.
 *
 * Errors: EINVAL for a size of 0 or over &drm_pto_device_info.max_bo_size, or an
 * unaligned range; EFAULT for memory that is not mapped with the right that is asked
 * for, or that cannot be pinned for long, such as a device's, or for writing a shared
 * mapping of a file that is written back; EPERM past RLIMIT_MEMLOCK without
 * CAP_IPC_LOCK; ENOMEM past the user's limit.
 */
struct drm_pto_bo_userptr {
	/** @pointer: The caller's address, a multiple of the host's page size. */
	__u64 pointer;
	/** @size: Length in bytes, a multiple of the host's page size. */
	__u64 size;
	/** @flags: DRM_PTO_USERPTR_READ_ONLY or 0. */
	__u32 flags;
	/** @handle: Out: the GEM handle. */
	__u32 handle;
};

/**
 * struct drm_pto_bo_info - Argument of DRM_IOCTL_PTO_BO_INFO.
 *
 * Errors: ENOENT for an unknown handle.
 */
struct drm_pto_bo_info {
	/** @handle: The GEM handle. */
	__u32 handle;
	/** @pad: Must be zero. */
	__u32 pad;
	/** @size: Out: size in bytes. */
	__u64 size;
	/**
	 * @mmap_offset: Out: the offset to give mmap(). It is 0 for a buffer of
	 * another device, which is mapped through its dma-buf, and for a userptr.
	 */
	__u64 mmap_offset;
};

/* Rights of a mapping. Each is independent of the others. */
#define DRM_PTO_MAP_READ		0x1u
#define DRM_PTO_MAP_WRITE		0x2u
#define DRM_PTO_MAP_EXEC		0x4u

#define DRM_PTO_LARGE_PAGE_SIZE		0x200000u

/**
 * struct drm_pto_vm_map - Argument of DRM_IOCTL_PTO_VM_MAP.
 *
 * Takes effect at once, for running jobs too. The mapping keeps the buffer alive
 * and its pages pinned.
 *
 * With DRM_PTO_FEATURE_LARGE_PAGES, each aligned DRM_PTO_LARGE_PAGE_SIZE of the range
 * is one page if its memory allows. For that, make @address congruent to @offset
 * modulo that size, or for a userptr to the caller's own address of those bytes.
 *
 * Errors: ENOENT for an unknown handle; EINVAL for no rights, or a range that is
 * empty, unaligned, or outside the buffer or the address space; EEXIST if it
 * overlaps a mapping; ENOSPC past &drm_pto_device_info.max_mappings; ENOMEM past
 * the user's limit, or if the machine cannot spare the pages; EACCES for the right to
 * write a read-only userptr.
 */
struct drm_pto_vm_map {
	/** @handle: The GEM handle. */
	__u32 handle;
	/** @flags: DRM_PTO_MAP_* rights, at least one. */
	__u32 flags;
	/** @address: Device address. 0 is as good as any other. */
	__u64 address;
	/** @offset: Where in the buffer the mapping starts. */
	__u64 offset;
	/** @size: Length in bytes. */
	__u64 size;
};

/**
 * struct drm_pto_vm_unmap - Argument of DRM_IOCTL_PTO_VM_UNMAP.
 *
 * Removes every mapping in the range. It does not wait for jobs: once it has
 * returned, a job that touches the range takes a page fault.
 *
 * Errors: EINVAL for a range that is empty, unaligned, outside the address space
 * or that holds only a part of some mapping; ENOENT if it holds none.
 */
struct drm_pto_vm_unmap {
	/** @address: Start of the range. */
	__u64 address;
	/** @size: Length in bytes. */
	__u64 size;
	/** @flags: None is defined yet. */
	__u32 flags;
	/** @pad: Must be zero. */
	__u32 pad;
};

/* See "Sharing the card". HIGH needs CAP_SYS_NICE. */
#define DRM_PTO_PRIORITY_LOW		(-1)
#define DRM_PTO_PRIORITY_NORMAL		0
#define DRM_PTO_PRIORITY_HIGH		1

/* Run every job on &drm_pto_ctx_create.core, not on whichever is free. */
#define DRM_PTO_CTX_PIN_CORE		0x1u
/* Send far blocks to &drm_pto_ctx_create.far_core, not to the next core. */
#define DRM_PTO_CTX_FAR_ROUTE		0x2u
/* See "Long-running contexts". It needs DRM_PTO_FEATURE_PAUSE. */
#define DRM_PTO_CTX_LONG_RUNNING	0x4u

/* A far route names a core below this. */
#define DRM_PTO_MAX_FAR_CORE		255

/**
 * struct drm_pto_ctx_create - Argument of DRM_IOCTL_PTO_CTX_CREATE.
 *
 * Errors: EINVAL for an unknown priority or core, or a long-running context on a
 * card that cannot pause; EACCES for a priority that the caller may not have;
 * ENOSPC past &drm_pto_device_info.max_contexts; ENOMEM past
 * &drm_pto_device_info.max_user_memory; EIO if the card does not answer.
 */
struct drm_pto_ctx_create {
	/** @flags: DRM_PTO_CTX_PIN_CORE, DRM_PTO_CTX_FAR_ROUTE and DRM_PTO_CTX_LONG_RUNNING. */
	__u32 flags;
	/** @priority: A DRM_PTO_PRIORITY_* value. */
	__s32 priority;
	/** @core: The core, with DRM_PTO_CTX_PIN_CORE. Otherwise zero. */
	__u32 core;
	/**
	 * @far_core: The route, with DRM_PTO_CTX_FAR_ROUTE. Otherwise zero. If
	 * the card has no such core, far blocks trap.
	 */
	__u32 far_core;
	/** @ctx: Out: the context's handle, which is never 0. */
	__u32 ctx;
	/** @pad: Must be zero. */
	__u32 pad;
};

/**
 * struct drm_pto_ctx_op - Argument of DRM_IOCTL_PTO_CTX_DESTROY and
 * DRM_IOCTL_PTO_CTX_CANCEL.
 *
 * Both stop the context's running job and cancel its queued ones, and neither
 * waits for them. A job's fence never signals before the fences that the job
 * waits for. After a cancel the context takes new jobs; what the stopped job had
 * committed stays, and so does a trap that the context is parked on.
 *
 * Errors: ENOENT for an unknown context.
 */
struct drm_pto_ctx_op {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: None is defined yet. */
	__u32 flags;
};

/**
 * struct drm_pto_ctx_set_route - Argument of DRM_IOCTL_PTO_CTX_SET_ROUTE.
 *
 * Applies to the jobs submitted from now on, resumes included.
 *
 * Errors: ENOENT for an unknown context.
 */
struct drm_pto_ctx_set_route {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_CTX_FAR_ROUTE, or 0 for the default route. */
	__u32 flags;
	/** @far_core: See &drm_pto_ctx_create.far_core. */
	__u32 far_core;
	/** @pad: Must be zero. */
	__u32 pad;
};

/* Also read a context that a timeout has lost, as its job was stopped. Since version 1.1. */
#define DRM_PTO_READ_STATE_TIMED_OUT	0x1u

/**
 * struct drm_pto_ctx_read_state - Argument of DRM_IOCTL_PTO_CTX_READ_STATE.
 *
 * Reads the registers and tiles of an idle, parked or paused context as the card's
 * state image, which carries its own version and which the kernel does not parse.
 * A short buffer is not an error: it gets nothing, and @image_size says what it
 * would take. It waits for a slot, as a submit does, if the context has never had
 * one, or has none and has abandoned a job.
 *
 * Errors: ENOENT for an unknown context; EBUSY if it is busy; EIO if it is lost;
 * ENOMEM.
 */
struct drm_pto_ctx_read_state {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_READ_STATE_TIMED_OUT or 0. */
	__u32 flags;
	/** @pointer: Where to write the image. */
	__u64 pointer;
	/** @size: Bytes at @pointer. May be 0. */
	__u64 size;
	/** @image_size: Out: size of the whole image. */
	__u64 image_size;
};

/* Values of &drm_pto_feature_map.layout. */
#define DRM_PTO_FEATURE_MAP_NC1HWC0	0
#define DRM_PTO_FEATURE_MAP_NDC1HWC0	1

/**
 * struct drm_pto_feature_map - How TIMG2COL reads its source. The card checks
 * the values, when a TIMG2COL block uses them.
 */
struct drm_pto_feature_map {
	/** @padding: Bits of the element that stands outside the map. */
	__u64 padding;
	/** @batches: N. */
	__u16 batches;
	/** @depth: D. */
	__u16 depth;
	/** @channel_groups: C1. */
	__u16 channel_groups;
	/** @height: H. */
	__u16 height;
	/** @width: W. */
	__u16 width;
	/** @channels_per_group: C0. */
	__u16 channels_per_group;
	/** @filter_height: Rows of the filter. */
	__u16 filter_height;
	/** @filter_width: Columns of the filter. */
	__u16 filter_width;
	/** @stride_height: Rows between two windows. */
	__u16 stride_height;
	/** @stride_width: Columns between two windows. */
	__u16 stride_width;
	/** @dilation_height: Rows between two taps. */
	__u16 dilation_height;
	/** @dilation_width: Columns between two taps. */
	__u16 dilation_width;
	/** @pad_left: Columns of padding before the map. */
	__u16 pad_left;
	/** @pad_right: Columns of padding after the map. */
	__u16 pad_right;
	/** @pad_top: Rows of padding above the map. */
	__u16 pad_top;
	/** @pad_bottom: Rows of padding below the map. */
	__u16 pad_bottom;
	/** @logical_channels: Channels that hold data. */
	__u16 logical_channels;
	/** @layout: A DRM_PTO_FEATURE_MAP_* value. */
	__u8 layout;
	/** @transposed: 0 or 1. */
	__u8 transposed;
	/** @pad: Must be zero. */
	__u32 pad;
};

/* Empty the context's Shared bank before the first block. */
#define DRM_PTO_LAUNCH_CLEAR_SHARED	0x1u
/* &drm_pto_launch.feature_map is valid. */
#define DRM_PTO_LAUNCH_FEATURE_MAP	0x2u

/**
 * struct drm_pto_launch - How a job starts.
 *
 * The kernel does not look at the code or at whether it is mapped: the card
 * traps on what it cannot run.
 */
struct drm_pto_launch {
	/** @code_address: Start of the code. */
	__u64 code_address;
	/** @code_size: Its length, which may be 0. A PE finishes at its end. */
	__u64 code_size;
	/** @entry: Address of the first instruction, from the start to the end. */
	__u64 entry;
	/** @block_id: Value of BLOCKID. */
	__u64 block_id;
	/** @block_num: Value of BLOCKNUM. */
	__u64 block_num;
	/** @pe_mask: DRM_PTO_PE_BIT() of each PE that runs, at least one. */
	__u32 pe_mask;
	/** @flags: DRM_PTO_LAUNCH_* flags. */
	__u32 flags;
	/** @gpr: Each PE's GPRs, by selector. Selector 0 always reads as zero. */
	__u64 gpr[DRM_PTO_NUM_PES][DRM_PTO_NUM_GPRS];
	/** @feature_map: All zero without DRM_PTO_LAUNCH_FEATURE_MAP. */
	struct drm_pto_feature_map feature_map;
};

/* Signal the syncobj when the job ends. Without it, the job waits for it. */
#define DRM_PTO_SYNC_SIGNAL		0x1u

/**
 * struct drm_pto_sync - A syncobj that a job waits for or signals.
 *
 * A point to wait for must have a fence when the job is submitted. The job runs
 * even if that fence signals with an error.
 */
struct drm_pto_sync {
	/** @handle: The syncobj. */
	__u32 handle;
	/** @flags: DRM_PTO_SYNC_SIGNAL or 0. */
	__u32 flags;
	/** @point: The timeline point, or 0 for a binary syncobj. */
	__u64 point;
};

/**
 * struct drm_pto_trace - A job's trace buffer. All zero means none.
 *
 * The card fills it from its start, with a record for each block. The card defines
 * their format. Records that do not fit, or that fall on a page that is not mapped
 * writable, are dropped and counted.
 */
struct drm_pto_trace {
	/** @address: Device address, a multiple of a record's size. */
	__u64 address;
	/** @size: Length, a multiple of a record's size. */
	__u64 size;
};

/*
 * For a submit, a resume or a continue on a long-running context: pause the job once
 * it has committed `pause_after` more blocks, over all PEs. With 0 it pauses before
 * its next instruction. PEs that meet commit together, and may pass the count.
 */
#define DRM_PTO_RUN_PAUSE_AFTER		0x1u
/*
 * For a continue: save the context first, and go on in another slot if one is free,
 * and on another core unless it is pinned. It tests that a pause changes nothing.
 */
#define DRM_PTO_RUN_MOVE		0x2u

/**
 * struct drm_pto_submit - Argument of DRM_IOCTL_PTO_SUBMIT.
 *
 * Errors: ENOENT for an unknown context or syncobj; EINVAL for a bad launch or
 * trace buffer, too many syncs, a wait for a point with no fence, a signal from a
 * long-running context, or a pause on any other; EBUSY if the context is parked;
 * EIO if it is lost; ENOSPC past &drm_pto_device_info.max_jobs; ENOMEM if it has no
 * slot and saved contexts have taken its user far past the limit on memory. A
 * refused job changes no syncobj.
 */
struct drm_pto_submit {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_RUN_PAUSE_AFTER or 0. */
	__u32 flags;
	/** @launch: Address of a &struct drm_pto_launch. */
	__u64 launch;
	/** @launch_size: Its size. */
	__u32 launch_size;
	/** @pad: Must be zero. */
	__u32 pad;
	/** @syncs: Array of &struct drm_pto_sync. */
	struct drm_pto_array syncs;
	/** @trace: The trace buffer. */
	struct drm_pto_trace trace;
	/** @job: Out: the job's number. A context's jobs count from 1. */
	__u64 job;
	/** @pause_after: Blocks, with DRM_PTO_RUN_PAUSE_AFTER. Otherwise zero. */
	__u64 pause_after;
};

/* Value of &drm_pto_reg_write.reg that moves the PE, and abandons its open block. */
#define DRM_PTO_REG_PC			0x100
/* Most elements in &drm_pto_resume.writes. */
#define DRM_PTO_MAX_REG_WRITES		128

/**
 * struct drm_pto_reg_write - A change to a register. The last one for a register
 * wins.
 */
struct drm_pto_reg_write {
	/** @pe: Number of the PE. */
	__u32 pe;
	/** @reg: A GPR's selector, from 1 to 23, or DRM_PTO_REG_PC. */
	__u32 reg;
	/** @value: The new value. */
	__u64 value;
};

/**
 * struct drm_pto_resume - Argument of DRM_IOCTL_PTO_RESUME.
 *
 * Submits a job that goes on from a trap: at the continuation after a post-commit
 * trap, a service request or a breakpoint, and by running the instruction or
 * block again after a fault.
 *
 * Errors: those of DRM_IOCTL_PTO_SUBMIT but EBUSY; ESTALE if the context is not
 * parked on @trap_seq. A refused resume leaves the context parked.
 */
struct drm_pto_resume {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_RUN_PAUSE_AFTER or 0. */
	__u32 flags;
	/** @trap_seq: &drm_pto_trap.seq. */
	__u64 trap_seq;
	/** @writes: Array of &struct drm_pto_reg_write, applied first. */
	struct drm_pto_array writes;
	/** @syncs: Array of &struct drm_pto_sync. */
	struct drm_pto_array syncs;
	/** @trace: The trace buffer. */
	struct drm_pto_trace trace;
	/** @job: Out: the job's number. */
	__u64 job;
	/** @pause_after: Blocks, with DRM_PTO_RUN_PAUSE_AFTER. Otherwise zero. */
	__u64 pause_after;
};

/**
 * struct drm_pto_job_pause - Argument of DRM_IOCTL_PTO_JOB_PAUSE. Since version 1.1.
 *
 * Has a job of a long-running context pause as soon as it can, and does not wait for
 * that: see DRM_PTO_WAIT_PAUSE. A job that ends first keeps its outcome, and one
 * that has ended or is paused stays as it is.
 *
 * Errors: those of DRM_IOCTL_PTO_JOB_WAIT; EINVAL if the context is not long-running.
 */
struct drm_pto_job_pause {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: None is defined yet. */
	__u32 flags;
	/** @job: The job's number. */
	__u64 job;
};

/**
 * struct drm_pto_job_continue - Argument of DRM_IOCTL_PTO_JOB_CONTINUE. Since
 * version 1.1.
 *
 * Lets a paused job go on. Its counters, flags and trace go on too. To change
 * registers and stay paused, pause after 0 blocks.
 *
 * Errors: ENOENT for an unknown context; EINVAL for a bad write, or if the context is
 * not long-running; ESTALE if @job is not paused; EIO if the context is lost; ENOMEM.
 */
struct drm_pto_job_continue {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_RUN_* flags. */
	__u32 flags;
	/** @job: The job's number. */
	__u64 job;
	/** @writes: Array of &struct drm_pto_reg_write, applied first. */
	struct drm_pto_array writes;
	/** @pause_after: Blocks, with DRM_PTO_RUN_PAUSE_AFTER. Otherwise zero. */
	__u64 pause_after;
};

/**
 * enum drm_pto_job_outcome - How a job ended, and the error on its fence.
 */
enum drm_pto_job_outcome {
	/** @DRM_PTO_JOB_PENDING: It has not ended. */
	DRM_PTO_JOB_PENDING = 0,
	/** @DRM_PTO_JOB_DONE: Every PE finished. No error. */
	DRM_PTO_JOB_DONE = 1,
	/** @DRM_PTO_JOB_TRAPPED: It trapped, and parked its context. ENOEXEC. */
	DRM_PTO_JOB_TRAPPED = 2,
	/**
	 * @DRM_PTO_JOB_CANCELLED: It was stopped on request, or its context
	 * trapped, was cancelled or was lost before it was runnable. ECANCELED.
	 */
	DRM_PTO_JOB_CANCELLED = 3,
	/** @DRM_PTO_JOB_TIMED_OUT: It outran the timeout, and lost its context. ETIMEDOUT. */
	DRM_PTO_JOB_TIMED_OUT = 4,
	/** @DRM_PTO_JOB_FAILED: The card failed or was reset; its context is lost. EIO. */
	DRM_PTO_JOB_FAILED = 5,
	/** @DRM_PTO_JOB_PAUSED: It has not ended, but is paused. Only with DRM_PTO_WAIT_PAUSE. */
	DRM_PTO_JOB_PAUSED = 6,
};

/* Sticky IEEE 754 flags, in the ISA's order. */
#define DRM_PTO_NUMERIC_INVALID		0x1u
#define DRM_PTO_NUMERIC_DIVIDE_BY_ZERO	0x2u
#define DRM_PTO_NUMERIC_OVERFLOW	0x4u
#define DRM_PTO_NUMERIC_UNDERFLOW	0x8u
#define DRM_PTO_NUMERIC_INEXACT		0x10u

/**
 * struct drm_pto_job_status - A job's result. All zero while it is pending, and
 * what it has done so far while it is paused.
 */
struct drm_pto_job_status {
	/** @outcome: An &enum drm_pto_job_outcome. */
	__u32 outcome;
	/** @core: The core that it ran on last. */
	__u32 core;
	/** @numeric_flags: DRM_PTO_NUMERIC_* flags of all PEs together. */
	__u32 numeric_flags;
	/** @pad: Zero. */
	__u32 pad;
	/** @trap_seq: With DRM_PTO_JOB_TRAPPED, the trap's sequence number. */
	__u64 trap_seq;
	/** @run_ns: Time for which it held cores. */
	__u64 run_ns;
	/** @instructions: Instructions that it retired. */
	__u64 instructions;
	/** @blocks: Blocks that it committed. */
	__u64 blocks;
	/** @tile_blocks: Those of them that were tile blocks. */
	__u64 tile_blocks;
	/** @far_blocks: Those of them that were far blocks. */
	__u64 far_blocks;
	/** @trace_records: Records written to the trace buffer. */
	__u64 trace_records;
	/** @trace_dropped: Records that could not be written. */
	__u64 trace_dropped;
	/** @exit_status: Each PE's a0 at its exit call, or 0 if it made none. */
	__u64 exit_status[DRM_PTO_NUM_PES];
};

/* For a wait or a notice: a pause by userspace counts too. Since version 1.1. */
#define DRM_PTO_WAIT_PAUSE		0x1u

/**
 * struct drm_pto_job_wait - Argument of DRM_IOCTL_PTO_JOB_WAIT.
 *
 * Waits until the job ends or the deadline passes, and returns its status. A
 * deadline that passes is no error: the outcome is DRM_PTO_JOB_PENDING.
 *
 * Errors: ENOENT for an unknown context; EINVAL for a job that has not been
 * submitted; ESTALE for one so old that its status is gone.
 */
struct drm_pto_job_wait {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_WAIT_PAUSE or 0. */
	__u32 flags;
	/** @job: The job's number. */
	__u64 job;
	/** @deadline_ns: Absolute CLOCK_MONOTONIC time. 0 does not wait. */
	__s64 deadline_ns;
	/** @status: Where to write a &struct drm_pto_job_status. */
	__u64 status;
	/** @status_size: Bytes at @status, from 0 to 4096. */
	__u32 status_size;
	/** @pad: Must be zero. */
	__u32 pad;
};

/**
 * struct drm_pto_job_export - Argument of DRM_IOCTL_PTO_JOB_EXPORT.
 *
 * Returns a job's fence as a sync_file, which is readable for poll() once the job
 * has ended.
 *
 * Errors: those of DRM_IOCTL_PTO_JOB_WAIT; EINVAL if the context is long-running;
 * EMFILE.
 */
struct drm_pto_job_export {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: None is defined yet. */
	__u32 flags;
	/** @job: The job's number. */
	__u64 job;
	/** @fd: Out: the sync_file, with FD_CLOEXEC set. */
	__s32 fd;
	/** @pad: Must be zero. */
	__u32 pad;
};

/**
 * struct drm_pto_job_notify - Argument of DRM_IOCTL_PTO_JOB_NOTIFY. Since version 1.1.
 *
 * Adds 1 to an eventfd when a job ends, or at once if it has. With
 * DRM_PTO_WAIT_PAUSE it does so too each time that the job pauses, and at once if it
 * is paused. A job holds one eventfd with that flag and one without.
 *
 * Errors: those of DRM_IOCTL_PTO_JOB_WAIT; EBADF or EINVAL if @fd is no eventfd; EBUSY
 * if the job holds such an eventfd already.
 */
struct drm_pto_job_notify {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_PTO_WAIT_PAUSE or 0. */
	__u32 flags;
	/** @fd: The eventfd. */
	__s32 fd;
	/** @pad: Must be zero. */
	__u32 pad;
	/** @job: The job's number. */
	__u64 job;
};

/**
 * enum drm_pto_trap_kind - Why a PE stopped.
 */
enum drm_pto_trap_kind {
	/** @DRM_PTO_TRAP_NONE: This PE did not trap. */
	DRM_PTO_TRAP_NONE = 0,
	/** @DRM_PTO_TRAP_POST_COMMIT: Trap 5, after a block that asked for it. */
	DRM_PTO_TRAP_POST_COMMIT = 1,
	/** @DRM_PTO_TRAP_ILLEGAL_INSTRUCTION: Trap 4. */
	DRM_PTO_TRAP_ILLEGAL_INSTRUCTION = 2,
	/** @DRM_PTO_TRAP_ILLEGAL_BLOCK: Trap 5, without effects. */
	DRM_PTO_TRAP_ILLEGAL_BLOCK = 3,
	/** @DRM_PTO_TRAP_INSTRUCTION_PC: Trap 32, a PC that is odd or outside the code. */
	DRM_PTO_TRAP_INSTRUCTION_PC = 4,
	/** @DRM_PTO_TRAP_INSTRUCTION_PAGE: Trap 33, code not mapped executable. */
	DRM_PTO_TRAP_INSTRUCTION_PAGE = 5,
	/** @DRM_PTO_TRAP_DATA_ALIGNMENT: Trap 34. */
	DRM_PTO_TRAP_DATA_ALIGNMENT = 6,
	/** @DRM_PTO_TRAP_DATA_PAGE: Trap 35, data not mapped with the right needed. */
	DRM_PTO_TRAP_DATA_PAGE = 7,
	/** @DRM_PTO_TRAP_BREAKPOINT: Trap 50, from EBREAK. */
	DRM_PTO_TRAP_BREAKPOINT = 8,
	/** @DRM_PTO_TRAP_ASSERT: Trap 52, from ASSERT. */
	DRM_PTO_TRAP_ASSERT = 9,
	/** @DRM_PTO_TRAP_SERVICE_REQUEST: Trap 6, from ACRC. */
	DRM_PTO_TRAP_SERVICE_REQUEST = 10,
};

/**
 * enum drm_pto_pe_state - Where a PE stood when its job ended.
 */
enum drm_pto_pe_state {
	/** @DRM_PTO_PE_IDLE: It was not in the launch's mask. */
	DRM_PTO_PE_IDLE = 0,
	/** @DRM_PTO_PE_RUNNING: It was between two turns. */
	DRM_PTO_PE_RUNNING = 1,
	/** @DRM_PTO_PE_WAITING: It was waiting to meet other PEs. */
	DRM_PTO_PE_WAITING = 2,
	/** @DRM_PTO_PE_FINISHED: It had finished. */
	DRM_PTO_PE_FINISHED = 3,
	/** @DRM_PTO_PE_TRAPPED: It had trapped. */
	DRM_PTO_PE_TRAPPED = 4,
};

/**
 * struct drm_pto_pe_trap - One PE's part of a trap record. Of a PE that did not
 * trap, only @state and @pc are set.
 */
struct drm_pto_pe_trap {
	/** @state: An &enum drm_pto_pe_state. */
	__u32 state;
	/** @kind: An &enum drm_pto_trap_kind. */
	__u32 kind;
	/** @number: The architectural trap number. */
	__u32 number;
	/** @cause: The architectural cause. */
	__u32 cause;
	/** @rule: Stable id of the ISA rule that was broken, or 0. */
	__u32 rule;
	/** @pad: Zero. */
	__u32 pad;
	/** @block_address: Address of the block. */
	__u64 block_address;
	/** @pc: Address of the instruction that trapped, or else of the next one. */
	__u64 pc;
	/** @fault_address: The architectural fault address. */
	__u64 fault_address;
	/** @unreachable_address: For a page fault, the first byte out of reach. */
	__u64 unreachable_address;
	/** @continuation: Where a resume goes on. */
	__u64 continuation;
	/** @argument: The architectural trap argument. */
	__u64 argument;
};

/**
 * struct drm_pto_trap - Argument of DRM_IOCTL_PTO_TRAP_GET.
 *
 * Errors: ENOENT for an unknown context; ENODATA if there is no such trap.
 */
struct drm_pto_trap {
	/**
	 * @ctx: In: a parked context, whose record can be read any number of
	 * times, or 0 for the file's oldest unread trap. Out: the context.
	 */
	__u32 ctx;
	/** @flags: None is defined yet. */
	__u32 flags;
	/** @seq: Out: the sequence number. A context's traps count from 1. */
	__u64 seq;
	/** @job: Out: the job that trapped. */
	__u64 job;
	/** @pes: Where to write DRM_PTO_NUM_PES of &struct drm_pto_pe_trap, PE0's first. */
	__u64 pes;
	/** @pe_stride: Size of each, from 0 to 4096. */
	__u32 pe_stride;
	/** @pe_mask: Out: DRM_PTO_PE_BIT() of each PE that trapped. */
	__u32 pe_mask;
};

/**
 * struct drm_pto_trap_discard - Argument of DRM_IOCTL_PTO_TRAP_DISCARD.
 *
 * Abandons the trapped program. The context keeps its Shared bank, and takes new
 * launches.
 *
 * Errors: ENOENT for an unknown context; ESTALE if it is not parked on @trap_seq;
 * EIO if it is lost.
 */
struct drm_pto_trap_discard {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: None is defined yet. */
	__u32 flags;
	/** @trap_seq: &drm_pto_trap.seq. */
	__u64 trap_seq;
};

#define DRM_PTO_QUERY			0x00
#define DRM_PTO_BO_CREATE		0x01
#define DRM_PTO_BO_INFO			0x02
#define DRM_PTO_VM_MAP			0x03
#define DRM_PTO_VM_UNMAP		0x04
#define DRM_PTO_CTX_CREATE		0x05
#define DRM_PTO_CTX_DESTROY		0x06
#define DRM_PTO_CTX_CANCEL		0x07
#define DRM_PTO_CTX_SET_ROUTE		0x08
#define DRM_PTO_CTX_READ_STATE		0x09
#define DRM_PTO_SUBMIT			0x0a
#define DRM_PTO_RESUME			0x0b
#define DRM_PTO_JOB_WAIT		0x0c
#define DRM_PTO_JOB_EXPORT		0x0d
#define DRM_PTO_TRAP_GET		0x0e
#define DRM_PTO_TRAP_DISCARD		0x0f
#define DRM_PTO_JOB_NOTIFY		0x10
#define DRM_PTO_JOB_PAUSE		0x11
#define DRM_PTO_JOB_CONTINUE		0x12
#define DRM_PTO_BO_USERPTR		0x13

/* All are read-write, so that any of them can gain an output. */
#define DRM_IOCTL_PTO(nr, type)		DRM_IOWR(DRM_COMMAND_BASE + (nr), struct type)

#define DRM_IOCTL_PTO_QUERY		DRM_IOCTL_PTO(DRM_PTO_QUERY, drm_pto_query)
#define DRM_IOCTL_PTO_BO_CREATE		DRM_IOCTL_PTO(DRM_PTO_BO_CREATE, drm_pto_bo_create)
#define DRM_IOCTL_PTO_BO_INFO		DRM_IOCTL_PTO(DRM_PTO_BO_INFO, drm_pto_bo_info)
#define DRM_IOCTL_PTO_VM_MAP		DRM_IOCTL_PTO(DRM_PTO_VM_MAP, drm_pto_vm_map)
#define DRM_IOCTL_PTO_VM_UNMAP		DRM_IOCTL_PTO(DRM_PTO_VM_UNMAP, drm_pto_vm_unmap)
#define DRM_IOCTL_PTO_CTX_CREATE	DRM_IOCTL_PTO(DRM_PTO_CTX_CREATE, drm_pto_ctx_create)
#define DRM_IOCTL_PTO_CTX_DESTROY	DRM_IOCTL_PTO(DRM_PTO_CTX_DESTROY, drm_pto_ctx_op)
#define DRM_IOCTL_PTO_CTX_CANCEL	DRM_IOCTL_PTO(DRM_PTO_CTX_CANCEL, drm_pto_ctx_op)
#define DRM_IOCTL_PTO_CTX_SET_ROUTE	DRM_IOCTL_PTO(DRM_PTO_CTX_SET_ROUTE, drm_pto_ctx_set_route)
#define DRM_IOCTL_PTO_CTX_READ_STATE \
	DRM_IOCTL_PTO(DRM_PTO_CTX_READ_STATE, drm_pto_ctx_read_state)
#define DRM_IOCTL_PTO_SUBMIT		DRM_IOCTL_PTO(DRM_PTO_SUBMIT, drm_pto_submit)
#define DRM_IOCTL_PTO_RESUME		DRM_IOCTL_PTO(DRM_PTO_RESUME, drm_pto_resume)
#define DRM_IOCTL_PTO_JOB_WAIT		DRM_IOCTL_PTO(DRM_PTO_JOB_WAIT, drm_pto_job_wait)
#define DRM_IOCTL_PTO_JOB_EXPORT	DRM_IOCTL_PTO(DRM_PTO_JOB_EXPORT, drm_pto_job_export)
#define DRM_IOCTL_PTO_TRAP_GET		DRM_IOCTL_PTO(DRM_PTO_TRAP_GET, drm_pto_trap)
#define DRM_IOCTL_PTO_TRAP_DISCARD	DRM_IOCTL_PTO(DRM_PTO_TRAP_DISCARD, drm_pto_trap_discard)
#define DRM_IOCTL_PTO_JOB_NOTIFY	DRM_IOCTL_PTO(DRM_PTO_JOB_NOTIFY, drm_pto_job_notify)
#define DRM_IOCTL_PTO_JOB_PAUSE		DRM_IOCTL_PTO(DRM_PTO_JOB_PAUSE, drm_pto_job_pause)
#define DRM_IOCTL_PTO_JOB_CONTINUE	DRM_IOCTL_PTO(DRM_PTO_JOB_CONTINUE, drm_pto_job_continue)
#define DRM_IOCTL_PTO_BO_USERPTR	DRM_IOCTL_PTO(DRM_PTO_BO_USERPTR, drm_pto_bo_userptr)

#if defined(__cplusplus)
}
#endif

#endif /* _UAPI_PTO_ACCEL_H_ */
