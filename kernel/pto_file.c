// SPDX-License-Identifier: GPL-2.0-only
/* An open file, and the ioctls on its address space. */

#include <drm/drm_drv.h>
#include <drm/drm_gem.h>
#include <drm/drm_print.h>

#include "pto_client.h"
#include "pto_ctx_ioctl.h"
#include "pto_device.h"
#include "pto_file.h"
#include "pto_vm.h"

int pto_file_open(struct drm_device *drm, struct drm_file *file)
{
	file->driver_priv = pto_client_create(to_pto_device(drm), file->client_id);
	return PTR_ERR_OR_ZERO(file->driver_priv);
}

/* Waits for nothing, so that a process with jobs in flight can always die. */
void pto_file_close(struct drm_device *drm, struct drm_file *file)
{
	struct pto_client *client = to_pto_client(file);
	struct pto_ctx *ctx;
	unsigned long handle;

	xa_for_each(&client->contexts, handle, ctx)
		pto_ctx_close(ctx);
	xa_destroy(&client->contexts);
	pto_client_put(client);
}

__poll_t pto_file_poll(struct file *filp, poll_table *wait)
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

void pto_file_show_fdinfo(struct drm_printer *p, struct drm_file *file)
{
	struct pto_client *client = to_pto_client(file);
	u64 busy_ns;

	scoped_guard(spinlock_irq, &client->ptodev->lock)
		busy_ns = client->busy_ns;

	drm_printf(p, "drm-engine-core:\t%llu ns\n", busy_ns);
	drm_printf(p, "drm-engine-capacity-core:\t%u\n", client->ptodev->info.num_cores);
	drm_show_memory_stats(p, file);
}

int pto_ioctl_vm_map(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_vm_map *args = data;
	struct drm_gem_object *obj = drm_gem_object_lookup(file, args->handle);
	int ret;

	if (!obj)
		return -ENOENT;

	ret = pto_vm_map(to_pto_client(file)->vm, obj, args);
	drm_gem_object_put(obj);
	return ret;
}

int pto_ioctl_vm_unmap(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_vm_unmap *args = data;

	if (args->flags || args->pad)
		return -EINVAL;

	return pto_vm_unmap(to_pto_client(file)->vm, args->address, args->size);
}
