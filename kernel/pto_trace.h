/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM pto

#if !defined(PTO_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define PTO_TRACE_H

#include <linux/tracepoint.h>

#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_fence.h"
#include "pto_job.h"
#include "pto_vm.h"

DECLARE_EVENT_CLASS(pto_job,
		    TP_PROTO(struct pto_job *job, u32 outcome),
		    TP_ARGS(job, outcome),
		    TP_STRUCT__entry(__field(int, card)
				     __field(u32, core)
				     __field(u64, client)
				     __field(u32, ctx)
				     __field(u32, outcome)
				     __field(u64, job)
				     __field(u64, fence_context)),
		    TP_fast_assign(__entry->card = job->ctx->ptodev->drm.accel->index;
				   __entry->core = job->core;
				   __entry->client = job->ctx->client->id;
				   __entry->ctx = job->ctx->handle;
				   __entry->outcome = outcome;
				   __entry->job = job->fence->job;
				   __entry->fence_context = job->ctx->fence_context;),
		    TP_printk("card=%d core=%u client=%llu ctx=%u job=%llu timeline=%llu outcome=%u",
			      __entry->card, __entry->core, __entry->client, __entry->ctx,
			      __entry->job, __entry->fence_context, __entry->outcome)
);

DEFINE_EVENT(pto_job, pto_job_submit,
	     TP_PROTO(struct pto_job *job, u32 outcome), TP_ARGS(job, outcome));
DEFINE_EVENT(pto_job, pto_job_run,
	     TP_PROTO(struct pto_job *job, u32 outcome), TP_ARGS(job, outcome));
DEFINE_EVENT(pto_job, pto_job_end,
	     TP_PROTO(struct pto_job *job, u32 outcome), TP_ARGS(job, outcome));

TRACE_EVENT(pto_trap,
	    TP_PROTO(struct pto_ctx *ctx, int pe),
	    TP_ARGS(ctx, pe),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u32, ctx)
			     __field(int, pe)
			     __field(u64, seq)
			     __field(u64, pc)
			     __field(u32, kind)
			     __field(u32, rule)),
	    TP_fast_assign(__entry->client = ctx->client->id;
			   __entry->ctx = ctx->handle;
			   __entry->pe = pe;
			   __entry->seq = ctx->trap_seq;
			   __entry->pc = ctx->trap[pe].pc;
			   __entry->kind = ctx->trap[pe].kind;
			   __entry->rule = ctx->trap[pe].rule;),
	    TP_printk("client=%llu ctx=%u seq=%llu pe=%d kind=%u rule=%u pc=%#llx", __entry->client,
		      __entry->ctx, __entry->seq, __entry->pe, __entry->kind, __entry->rule,
		      __entry->pc)
);

TRACE_EVENT(pto_command,
	    TP_PROTO(struct pto_queue *queue, struct pto_pending *pending),
	    TP_ARGS(queue, pending),
	    TP_STRUCT__entry(__field(int, card)
			     __field(u32, queue)
			     __field(u64, id)
			     __field(u32, opcode)
			     __field(u32, slot)),
	    TP_fast_assign(__entry->card = queue->ptodev->drm.accel->index;
			   __entry->queue = queue->id;
			   __entry->id = pending->id;
			   __entry->opcode = pending->opcode;
			   __entry->slot = pending->slot;),
	    TP_printk("card=%d queue=%u id=%llu opcode=%u slot=%u", __entry->card, __entry->queue,
		      __entry->id, __entry->opcode, __entry->slot)
);

/* An unmap has no rights. */
TRACE_EVENT(pto_map,
	    TP_PROTO(struct pto_vm *vm, u64 address, u64 size, u32 rights),
	    TP_ARGS(vm, address, size, rights),
	    TP_STRUCT__entry(__field(u64, root)
			     __field(u64, address)
			     __field(u64, size)
			     __field(u32, rights)),
	    TP_fast_assign(__entry->root = vm->mmu.root_dma;
			   __entry->address = address;
			   __entry->size = size;
			   __entry->rights = rights;),
	    TP_printk("root=%#llx address=%#llx size=%#llx rights=%#x", __entry->root,
		      __entry->address, __entry->size, __entry->rights)
);

TRACE_EVENT(pto_reset,
	    TP_PROTO(struct pto_device *ptodev, u32 reason),
	    TP_ARGS(ptodev, reason),
	    TP_STRUCT__entry(__field(int, card)
			     __field(u32, reason)),
	    TP_fast_assign(__entry->card = ptodev->drm.accel->index;
			   __entry->reason = reason;),
	    TP_printk("card=%d reason=%u", __entry->card, __entry->reason)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH kernel
#define TRACE_INCLUDE_FILE pto_trace
#include <trace/define_trace.h>
