// SPDX-License-Identifier: GPL-2.0-only
/* Views of the queues, the contexts and the address spaces, and the self-test. */

#include <linux/debugfs.h>
#include <linux/seq_buf.h>
#include <linux/seq_file.h>

#include <drm/drm_debugfs.h>
#include <drm/drm_print.h>

#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_debugfs.h"
#include "pto_device.h"
#include "pto_queue.h"
#include "pto_selftest.h"
#include "pto_sleep.h"
#include "pto_store.h"
#include "pto_vm.h"

static struct pto_device *pto_debugfs_device(struct seq_file *m)
{
	struct drm_debugfs_entry *entry = m->private;

	return to_pto_device(entry->dev);
}

static int pto_debugfs_queues(struct seq_file *m, void *unused)
{
	struct pto_device *ptodev = pto_debugfs_device(m);

	guard(spinlock_irq)(&ptodev->lock);
	seq_printf(m, "%s, %lld resets\n", ptodev->online || ptodev->dozing ? "online" : "offline",
		   atomic64_read(&ptodev->resets));
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++) {
		struct pto_queue *queue = ptodev->queues[id];

		seq_printf(m, "queue %u: size %u head %u tail %u interrupts %llu polled %llu\n", id,
			   queue->size, queue->head, queue->tail, queue->interrupts, queue->polled);
	}
	return 0;
}

static int pto_debugfs_contexts(struct seq_file *m, void *unused)
{
	static const char *const states[] = {
		[DRM_PTO_SCHED_IDLE] = "idle",
		[DRM_PTO_SCHED_WAITING] = "waiting",
		[DRM_PTO_SCHED_RUNNABLE] = "runnable",
		[DRM_PTO_SCHED_RUNNING] = "running",
		[DRM_PTO_SCHED_PAUSED] = "paused",
		[DRM_PTO_SCHED_PARKED] = "parked",
		[DRM_PTO_SCHED_LOST] = "lost",
	};
	struct pto_device *ptodev = pto_debugfs_device(m);
	struct pto_ctx *ctx;

	guard(mutex)(&ptodev->store->lock);
	list_for_each_entry(ctx, &ptodev->contexts, node) {
		guard(spinlock_irq)(&ptodev->lock);
		if (ctx->residence.slot == DRM_PTO_NO_SLOT)
			seq_printf(m, "saved %zu bytes", ctx->residence.room);
		else
			seq_printf(m, "slot %u", ctx->residence.slot);
		seq_printf(m, ": client %llu ctx %u pid %d priority %d jobs %llu %s",
			   ctx->client->id, ctx->handle, ctx->pid, ctx->priority, ctx->last_job,
			   states[ctx->state]);
		seq_printf(m, " core %u preemptions %llu evictions %llu%s\n", ctx->core,
			   ctx->preemptions, ctx->evictions,
			   ctx->long_running ? " long-running" : "");
	}
	return 0;
}

static int pto_debugfs_mappings(struct seq_file *m, void *unused)
{
	struct pto_device *ptodev = pto_debugfs_device(m);
	struct drm_printer p = drm_seq_file_printer(m);
	struct pto_vm *vm;

	guard(mutex)(&ptodev->vm_lock);
	list_for_each_entry(vm, &ptodev->vms, node) {
		if (vm != ptodev->store->vm)
			pto_vm_print(vm, &p);
	}
	return 0;
}

static int pto_debugfs_selftest_show(struct seq_file *m, void *unused)
{
	DECLARE_SEQ_BUF(out, 256);

	pto_selftest_run(m->private, &out);
	seq_puts(m, seq_buf_str(&out));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(pto_debugfs_selftest);

static int pto_debugfs_selftest_reset_show(struct seq_file *m, void *unused)
{
	const char *cause = pto_sleep_and_wake(m->private);

	if (cause)
		seq_printf(m, "reset failed: %s\n", cause);
	else
		seq_puts(m, "reset ok\n");
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(pto_debugfs_selftest_reset);

static const struct drm_debugfs_info pto_debugfs_files[] = {
	{ "queues", pto_debugfs_queues },
	{ "contexts", pto_debugfs_contexts },
	{ "mappings", pto_debugfs_mappings },
};

void pto_debugfs_init(struct pto_device *ptodev)
{
	drm_debugfs_add_files(&ptodev->drm, pto_debugfs_files, ARRAY_SIZE(pto_debugfs_files));
	/* They disturb the card, so they are root's alone wherever debugfs is mounted. */
	debugfs_create_file("selftest", 0400, ptodev->drm.debugfs_root, ptodev,
			    &pto_debugfs_selftest_fops);
	/* Apart, since a reset would wipe out a fault that is still to be diagnosed. */
	debugfs_create_file("selftest_reset", 0400, ptodev->drm.debugfs_root, ptodev,
			    &pto_debugfs_selftest_reset_fops);
}
