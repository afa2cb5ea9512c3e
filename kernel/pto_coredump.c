// SPDX-License-Identifier: GPL-2.0-only
/*
 * Core dumps, in the format of uapi/pto_coredump.h.
 *
 * What is about to be lost is noted at once, with no allocation that may wait,
 * since fences are pending. A worker adds the state image and files the dump.
 */

#include <linux/devcoredump.h>
#include <linux/vmalloc.h>

#include <drm/drm_drv.h>

#include "uapi/pto_coredump.h"

#include "pto_coredump.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_job.h"
#include "pto_launch.h"
#include "pto_queue.h"
#include "pto_store.h"

#define PTO_SECTION_SIZE(size)	(sizeof(struct pto_dump_section) + ALIGN(size, PTO_DUMP_ALIGN))

/**
 * struct pto_dump - A dump that is being built.
 */
struct pto_dump {
	/** @work: Finishes it. */
	struct work_struct work;
	/** @ptodev: The card, of which this holds a reference. */
	struct pto_device *ptodev;
	/** @ctx: A reference to the context whose state is to be added, or NULL. */
	struct pto_ctx *ctx;
	/** @header: The header. */
	struct pto_dump_header header;
	/** @size: Bytes used in @sections. */
	size_t size;
	/** @sections: All sections but the state image. */
	u8 sections[] __aligned(PTO_DUMP_ALIGN);
};

/* Returns where the contents go. */
static void *pto_dump_start_section(void *at, enum pto_dump_section_type type, size_t size)
{
	struct pto_dump_section *section = at;

	section->type = type;
	section->size = size;
	return section + 1;
}

static void *pto_dump_add(struct pto_dump *dump, enum pto_dump_section_type type, size_t size)
{
	void *at = dump->sections + dump->size;

	dump->size += PTO_SECTION_SIZE(size);
	return pto_dump_start_section(at, type, size);
}

static void pto_dump_file(struct pto_dump *dump, const struct pto_image *image)
{
	size_t head = sizeof(dump->header) + dump->size;
	size_t size = head + (image->data ? PTO_SECTION_SIZE(image->size) : 0);
	void *data = vzalloc(size);
	int idx;

	if (!data || !drm_dev_enter(&dump->ptodev->drm, &idx)) {
		vfree(data);
		return;
	}

	dump->header.size = size;
	memcpy(data, &dump->header, sizeof(dump->header));
	memcpy(data + sizeof(dump->header), dump->sections, dump->size);
	if (image->data)
		memcpy(pto_dump_start_section(data + head, PTO_DUMP_SECTION_STATE, image->size),
		       image->data, image->size);

	dev_coredumpv(dump->ptodev->drm.dev, data, size, GFP_KERNEL);
	drm_dev_exit(idx);
}

static void pto_dump_work(struct work_struct *work)
{
	struct pto_dump *dump = container_of(work, struct pto_dump, work);
	struct pto_store *store = dump->ptodev->store;
	struct pto_image image = {};

	if (dump->ctx) {
		/* The slot is busy until the card has refused the jobs that were behind. */
		pto_ctx_wait_off_core(dump->ctx);
		/* Without the image, the rest is still worth having. */
		scoped_guard(mutex, &store->lock)
			pto_store_read(store, &dump->ctx->residence, &image, U64_MAX);
		pto_ctx_put(dump->ctx);
	}

	pto_dump_file(dump, &image);
	kvfree(image.data);
	drm_dev_put(&dump->ptodev->drm);
	kfree(dump);
}

/* Not every host survives a read over a link that has failed. */
static u32 pto_dump_read(struct pto_queue *queue, u32 reg)
{
	return READ_ONCE(queue->ptodev->away) & PTO_AWAY_ERROR ? U32_MAX : readl(queue->regs + reg);
}

static void pto_dump_add_queue(struct pto_dump *dump, struct pto_queue *queue)
{
	struct pto_dump_queue *out = pto_dump_add(dump, PTO_DUMP_SECTION_QUEUE, sizeof(*out));

	out->queue = queue->id;
	out->status = pto_dump_read(queue, PTO_QREG_STATUS);
	out->error = pto_dump_read(queue, PTO_QREG_ERROR);
	out->card_head = pto_dump_read(queue, PTO_QREG_HEAD);
	out->head = queue->head;
	out->tail = queue->tail;
}

static struct pto_dump_job *pto_dump_add_job(struct pto_dump *dump, struct pto_job *job)
{
	struct pto_dump_job *out = pto_dump_add(dump, PTO_DUMP_SECTION_JOB, sizeof(*out));

	out->job = job->receipt->job;
	out->ctx = job->ctx->handle;
	out->slot = job->ctx->residence.slot;
	out->core = job->ctx->core;
	out->pid = job->ctx->pid;
	strscpy(out->comm, job->ctx->comm);

	if (job->is_launch)
		pto_launch_decode(pto_dump_add(dump, PTO_DUMP_SECTION_LAUNCH,
					       sizeof(struct drm_pto_launch)), &job->launch);
	return out;
}

static struct pto_dump *pto_dump_begin(struct pto_device *ptodev, u32 reason, u32 jobs)
{
	size_t room = PTO_SECTION_SIZE(sizeof(struct drm_pto_device_info)) +
		      PTO_SECTION_SIZE(sizeof(struct pto_dump_queue)) * pto_num_queues(ptodev) +
		      PTO_SECTION_SIZE(sizeof(struct pto_dump_job)) * jobs +
		      PTO_SECTION_SIZE(sizeof(struct drm_pto_launch)) * jobs;
	struct pto_dump *dump = kzalloc(struct_size(dump, sections, room), GFP_NOWAIT);

	lockdep_assert_held(&ptodev->lock);

	if (!dump)
		return NULL;

	INIT_WORK(&dump->work, pto_dump_work);
	drm_dev_get(&ptodev->drm);
	dump->ptodev = ptodev;
	dump->header = (struct pto_dump_header){
		.magic = PTO_DUMP_MAGIC,
		.version = PTO_DUMP_VERSION,
		.header_size = sizeof(dump->header),
		.time_ns = ktime_get_real_ns(),
		.reason = reason,
	};
	strscpy(dump->header.device, dev_name(ptodev->drm.dev));

	pto_device_get_info(ptodev, pto_dump_add(dump, PTO_DUMP_SECTION_DEVICE,
						 sizeof(struct drm_pto_device_info)));
	for (unsigned int id = 0; id < pto_num_queues(ptodev); id++)
		pto_dump_add_queue(dump, ptodev->queues[id]);
	return dump;
}

/**
 * pto_coredump_timeout_locked() - Dump a job that has outrun the timeout.
 * @job: The job. The caller holds &pto_device.lock.
 * @done: Its completion.
 */
void pto_coredump_timeout_locked(struct pto_job *job, const struct pto_hw_completion *done)
{
	struct pto_dump *dump = pto_dump_begin(job->ctx->ptodev, PTO_DUMP_JOB_TIMEOUT, 1);
	struct pto_dump_job *out;

	if (!dump)
		return;

	out = pto_dump_add_job(dump, job);
	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		out->pc[pe] = le64_to_cpu(done->pe[pe].pc);
		out->pe_state[pe] = le32_to_cpu(done->pe[pe].state);
	}

	kref_get(&job->ctx->ref);
	dump->ctx = job->ctx;
	queue_work(pto_cleanup_wq, &dump->work);
}

/**
 * pto_coredump_reset_locked() - Dump a card that is about to be reset.
 * @ptodev: The card, whose &pto_device.lock the caller holds.
 * @reason: An &enum pto_dump_reason.
 * @jobs: The job on each core, or NULL.
 */
void pto_coredump_reset_locked(struct pto_device *ptodev, u32 reason, struct pto_job *const *jobs)
{
	struct pto_dump *dump = pto_dump_begin(ptodev, reason, ptodev->info.num_cores);

	if (!dump)
		return;

	for (u32 core = 0; core < ptodev->info.num_cores; core++) {
		if (jobs[core])
			pto_dump_add_job(dump, jobs[core]);
	}
	queue_work(pto_cleanup_wq, &dump->work);
}
