// SPDX-License-Identifier: GPL-2.0-only
/* What an open file leaves behind until its last job has ended. */

#include <linux/wait_bit.h>

#include <drm/drm_drv.h>

#include "pto_client.h"
#include "pto_device.h"
#include "pto_user.h"
#include "pto_vm.h"

static atomic_t pto_live_clients;

struct pto_client *pto_client_create(struct pto_device *ptodev, u64 id)
{
	struct pto_client *client __free(kfree) = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return ERR_PTR(-ENOMEM);

	client->user = pto_user_get_current(ptodev);
	if (!client->user)
		return ERR_PTR(-ENOMEM);

	client->vm = pto_vm_create(ptodev, client->user->account);
	if (IS_ERR(client->vm)) {
		pto_user_put(client->user);
		return ERR_CAST(client->vm);
	}

	kref_init(&client->ref);
	xa_init_flags(&client->contexts, XA_FLAGS_ALLOC1);
	init_waitqueue_head(&client->poll_wait);
	INIT_LIST_HEAD(&client->unread_traps);
	client->ptodev = ptodev;
	client->id = id;

	drm_dev_get(&ptodev->drm);
	atomic_inc(&pto_live_clients);
	return_ptr(client);
}

static void pto_client_release(struct kref *ref)
{
	struct pto_client *client = container_of(ref, struct pto_client, ref);

	pto_vm_destroy(client->vm);
	pto_user_put(client->user);
	drm_dev_put(&client->ptodev->drm);
	kfree(client);

	if (atomic_dec_and_test(&pto_live_clients))
		wake_up_var(&pto_live_clients);
}

void pto_client_put(struct pto_client *client)
{
	kref_put(&client->ref, pto_client_release);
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
