/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM pto

#if !defined(PTO_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define PTO_TRACE_H

#include <linux/tracepoint.h>

#include "uapi/pto_accel.h"

DECLARE_EVENT_CLASS(pto_job,
		    TP_PROTO(int card, u32 core, u64 client, u32 ctx, u64 job, u64 timeline,
			     u32 outcome),
		    TP_ARGS(card, core, client, ctx, job, timeline, outcome),
		    TP_STRUCT__entry(__field(int, card)
				     __field(u32, core)
				     __field(u64, client)
				     __field(u32, ctx)
				     __field(u32, outcome)
				     __field(u64, job)
				     __field(u64, timeline)),
		    TP_fast_assign(__entry->card = card;
				   __entry->core = core;
				   __entry->client = client;
				   __entry->ctx = ctx;
				   __entry->outcome = outcome;
				   __entry->job = job;
				   __entry->timeline = timeline;),
		    TP_printk("card=%d core=%u client=%llu ctx=%u job=%llu timeline=%llu outcome=%u",
			      __entry->card, __entry->core, __entry->client, __entry->ctx,
			      __entry->job, __entry->timeline, __entry->outcome)
);

#define PTO_JOB_EVENT(name)								\
	DEFINE_EVENT(pto_job, name,							\
		     TP_PROTO(int card, u32 core, u64 client, u32 ctx, u64 job,		\
			      u64 timeline, u32 outcome),				\
		     TP_ARGS(card, core, client, ctx, job, timeline, outcome))

PTO_JOB_EVENT(pto_job_submit);
PTO_JOB_EVENT(pto_job_run);
PTO_JOB_EVENT(pto_job_pause);
PTO_JOB_EVENT(pto_job_end);

/* A context has taken a slot, or has given its own up. */
TRACE_EVENT(pto_slot,
	    TP_PROTO(u64 client, u32 ctx, u32 slot, bool taken),
	    TP_ARGS(client, ctx, slot, taken),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u32, ctx)
			     __field(u32, slot)
			     __field(bool, taken)),
	    TP_fast_assign(__entry->client = client;
			   __entry->ctx = ctx;
			   __entry->slot = slot;
			   __entry->taken = taken;),
	    TP_printk("client=%llu ctx=%u slot=%u taken=%d", __entry->client, __entry->ctx,
		      __entry->slot, __entry->taken)
);

TRACE_EVENT(pto_trap,
	    TP_PROTO(u64 client, u32 ctx, u64 seq, int pe, const struct drm_pto_pe_trap *trap),
	    TP_ARGS(client, ctx, seq, pe, trap),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u32, ctx)
			     __field(int, pe)
			     __field(u64, seq)
			     __field(u64, pc)
			     __field(u32, kind)
			     __field(u32, rule)),
	    TP_fast_assign(__entry->client = client;
			   __entry->ctx = ctx;
			   __entry->pe = pe;
			   __entry->seq = seq;
			   __entry->pc = trap->pc;
			   __entry->kind = trap->kind;
			   __entry->rule = trap->rule;),
	    TP_printk("client=%llu ctx=%u seq=%llu pe=%d kind=%u rule=%u pc=%#llx", __entry->client,
		      __entry->ctx, __entry->seq, __entry->pe, __entry->kind, __entry->rule,
		      __entry->pc)
);

TRACE_EVENT(pto_command,
	    TP_PROTO(int card, u32 queue, u64 id, u32 opcode, u32 slot),
	    TP_ARGS(card, queue, id, opcode, slot),
	    TP_STRUCT__entry(__field(int, card)
			     __field(u32, queue)
			     __field(u64, id)
			     __field(u32, opcode)
			     __field(u32, slot)),
	    TP_fast_assign(__entry->card = card;
			   __entry->queue = queue;
			   __entry->id = id;
			   __entry->opcode = opcode;
			   __entry->slot = slot;),
	    TP_printk("card=%d queue=%u id=%llu opcode=%u slot=%u", __entry->card, __entry->queue,
		      __entry->id, __entry->opcode, __entry->slot)
);

/* An unmap has no rights. */
TRACE_EVENT(pto_map,
	    TP_PROTO(u64 root, u64 address, u64 size, u32 rights),
	    TP_ARGS(root, address, size, rights),
	    TP_STRUCT__entry(__field(u64, root)
			     __field(u64, address)
			     __field(u64, size)
			     __field(u32, rights)),
	    TP_fast_assign(__entry->root = root;
			   __entry->address = address;
			   __entry->size = size;
			   __entry->rights = rights;),
	    TP_printk("root=%#llx address=%#llx size=%#llx rights=%#x", __entry->root,
		      __entry->address, __entry->size, __entry->rights)
);

TRACE_EVENT(pto_reset,
	    TP_PROTO(int card, u32 reason),
	    TP_ARGS(card, reason),
	    TP_STRUCT__entry(__field(int, card)
			     __field(u32, reason)),
	    TP_fast_assign(__entry->card = card;
			   __entry->reason = reason;),
	    TP_printk("card=%d reason=%u", __entry->card, __entry->reason)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH kernel
#define TRACE_INCLUDE_FILE pto_trace
#include <trace/define_trace.h>
