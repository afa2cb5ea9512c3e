// SPDX-License-Identifier: GPL-2.0-only
/* Open files. */

#include <linux/wait_bit.h>

#include <drm/drm_drv.h>
#include <drm/drm_print.h>

#include "pto_account.h"
#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"
#include "pto_vm.h"

static atomic_t pto_live_clients;

int pto_client_open(struct drm_device *drm, struct drm_file *file)
{
	struct pto_client *client __free(kfree) = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return -ENOMEM;

	client->ptodev = to_pto_device(drm);
	client->account = pto_account_get_current();
	if (!client->account)
		return -ENOMEM;

	client->vm = pto_vm_create(client->ptodev, client->account);
	if (IS_ERR(client->vm)) {
		pto_account_put(client->account);
		return PTR_ERR(client->vm);
	}

	kref_init(&client->ref);
	xa_init_flags(&client->contexts, XA_FLAGS_ALLOC1);
	init_waitqueue_head(&client->poll_wait);
	INIT_LIST_HEAD(&client->unread_traps);
	client->id = file->client_id;
	client->turn = 1;

	drm_dev_get(drm);
	atomic_inc(&pto_live_clients);
	file->driver_priv = no_free_ptr(client);
	return 0;
}

static void pto_client_release(struct kref *ref)
{
	struct pto_client *client = container_of(ref, struct pto_client, ref);

	pto_vm_destroy(client->vm);
	pto_account_put(client->account);
	drm_dev_put(&client->ptodev->drm);
	kfree(client);

	if (atomic_dec_and_test(&pto_live_clients))
		wake_up_var(&pto_live_clients);
}

void pto_client_put(struct pto_client *client)
{
	kref_put(&client->ref, pto_client_release);
}

/* Waits for nothing, so that a process with jobs in flight can always die. */
void pto_client_close(struct drm_device *drm, struct drm_file *file)
{
	struct pto_client *client = to_pto_client(file);
	struct pto_ctx *ctx;
	unsigned long handle;

	xa_for_each(&client->contexts, handle, ctx)
		pto_ctx_close(ctx);
	xa_destroy(&client->contexts);
	pto_client_put(client);
}

/**
 * pto_client_wait_for_all() - Wait for closed files' last jobs, before the module goes.
 *
 * Such a job may still be waiting for another driver's fence.
 */
void pto_client_wait_for_all(void)
{
	wait_var_event(&pto_live_clients, !atomic_read(&pto_live_clients));
}

__poll_t pto_client_poll(struct file *filp, poll_table *wait)
{
	struct pto_client *client = to_pto_client(filp->private_data);
	struct pto_device *ptodev = client->ptodev;

	poll_wait(filp, &ptodev->unplug_wait, wait);
	poll_wait(filp, &client->poll_wait, wait);
	if (drm_dev_is_unplugged(&ptodev->drm))
		return EPOLLHUP | EPOLLERR;

	guard(spinlock_irq)(&ptodev->lock);
	return list_empty(&client->unread_traps) ? 0 : EPOLLIN | EPOLLRDNORM;
}

void pto_client_show_fdinfo(struct drm_printer *p, struct drm_file *file)
{
	struct pto_client *client = to_pto_client(file);
	u64 busy_ns;

	scoped_guard(spinlock_irq, &client->ptodev->lock)
		busy_ns = client->busy_ns;

	drm_printf(p, "drm-engine-core:\t%llu ns\n", busy_ns);
	drm_printf(p, "drm-engine-capacity-core:\t%u\n", client->ptodev->info.num_cores);
	drm_show_memory_stats(p, file);
}
