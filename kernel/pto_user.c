// SPDX-License-Identifier: GPL-2.0-only
/* The users of a card, among whom its cores and slots are shared. */

#include <linux/slab.h>

#include "pto_account.h"
#include "pto_device.h"
#include "pto_user.h"

static struct pto_user *pto_user_create(struct pto_device *ptodev, struct pto_account *account)
{
	struct pto_user *user = kzalloc(sizeof(*user), GFP_KERNEL);

	if (!user)
		return NULL;

	kref_init(&user->ref);
	user->ptodev = ptodev;
	user->account = account;
	for (int kind = 0; kind < PTO_CLAIM_KINDS; kind++) {
		user->lines[kind].kind = kind;
		INIT_LIST_HEAD(&user->lines[kind].claims);
	}
	list_add(&user->node, &ptodev->users);
	return user;
}

/* Returns NULL if memory is short. */
struct pto_user *pto_user_get_current(struct pto_device *ptodev)
{
	struct pto_account *account = pto_account_get_current();
	struct pto_user *user;

	if (!account)
		return NULL;

	guard(mutex)(&ptodev->users_lock);
	list_for_each_entry(user, &ptodev->users, node) {
		if (user->account == account) {
			kref_get(&user->ref);
			pto_account_put(account);
			return user;
		}
	}

	user = pto_user_create(ptodev, account);
	if (!user)
		pto_account_put(account);
	return user;
}

static void pto_user_release(struct kref *ref)
{
	struct pto_user *user = container_of(ref, struct pto_user, ref);

	list_del(&user->node);
	pto_account_put(user->account);
	kfree(user);
}

void pto_user_put(struct pto_user *user)
{
	guard(mutex)(&user->ptodev->users_lock);
	kref_put(&user->ref, pto_user_release);
}
