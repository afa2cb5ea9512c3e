// SPDX-License-Identifier: GPL-2.0-only
/* Read-only views of the queues, the contexts and the address spaces. */

#include <linux/seq_file.h>

#include <drm/drm_debugfs.h>
#include <drm/drm_print.h>

#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_debugfs.h"
#include "pto_device.h"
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
	seq_printf(m, "%s, %lld resets\n", ptodev->online ? "online" : "offline",
		   atomic64_read(&ptodev->resets));
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++) {
		struct pto_queue *queue = pto_device_queue(ptodev, id);

		seq_printf(m, "queue %u: size %u head %u tail %u interrupts %llu polled %llu\n", id,
			   queue->size, queue->head, queue->tail, queue->interrupts, queue->polled);
	}
	return 0;
}

static int pto_debugfs_contexts(struct seq_file *m, void *unused)
{
	static const char *const states[] = { "idle", "busy", "parked", "lost" };
	struct pto_device *ptodev = pto_debugfs_device(m);

	for (u32 slot = 0; slot < ptodev->info.num_slots; slot++) {
		struct pto_ctx *ctx __free(pto_ctx) = pto_ctx_in_slot(ptodev, slot);
		struct drm_pto_ctx_info info;

		if (!ctx)
			continue;

		pto_ctx_get_info(ctx, &info);
		seq_printf(m, "slot %u: client %llu ctx %u pid %d priority %d jobs %llu %s\n", slot,
			   ctx->client->id, ctx->handle, ctx->pid, info.priority, info.last_job,
			   states[info.state]);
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
		if (vm != ptodev->staging.vm)
			pto_vm_print(vm, &p);
	}
	return 0;
}

static const struct drm_debugfs_info pto_debugfs_files[] = {
	{ "queues", pto_debugfs_queues },
	{ "contexts", pto_debugfs_contexts },
	{ "mappings", pto_debugfs_mappings },
};

void pto_debugfs_init(struct pto_device *ptodev)
{
	drm_debugfs_add_files(&ptodev->drm, pto_debugfs_files, ARRAY_SIZE(pto_debugfs_files));
}
