// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each user holds, over all files and cards.
 *
 * A memory cgroup is charged for buffers too, but need not have a limit, and the
 * OOM killer sees only the pages that a process has mapped. A NULL account is the
 * driver's own, which has no limit.
 */

#include <linux/cred.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "pto_account.h"
#include "pto_limits.h"

/**
 * struct pto_account - A user.
 */
struct pto_account {
	/** @ref: Held by the user's files and buffers. */
	struct kref ref;
	/** @uid: Its index in pto_accounts. */
	uid_t uid;
	/** @bytes: Memory charged. */
	atomic64_t bytes;
};

static DEFINE_XARRAY(pto_accounts);
static DEFINE_MUTEX(pto_accounts_lock);

/* Returns NULL if memory is short. */
struct pto_account *pto_account_get_current(void)
{
	uid_t uid = from_kuid(&init_user_ns, current_uid());
	struct pto_account *account;

	guard(mutex)(&pto_accounts_lock);
	account = xa_load(&pto_accounts, uid);
	if (account) {
		kref_get(&account->ref);
		return account;
	}

	account = kzalloc(sizeof(*account), GFP_KERNEL);
	if (!account || xa_insert(&pto_accounts, uid, account, GFP_KERNEL)) {
		kfree(account);
		return NULL;
	}

	kref_init(&account->ref);
	account->uid = uid;
	return account;
}

static void pto_account_release(struct kref *ref)
{
	struct pto_account *account = container_of(ref, struct pto_account, ref);

	WARN_ON(atomic64_read(&account->bytes));
	xa_erase(&pto_accounts, account->uid);
	kfree(account);
}

void pto_account_put(struct pto_account *account)
{
	if (!account)
		return;

	guard(mutex)(&pto_accounts_lock);
	kref_put(&account->ref, pto_account_release);
}

int pto_account_charge(struct pto_account *account, u64 bytes)
{
	if (account && atomic64_add_return(bytes, &account->bytes) > pto_user_memory_limit()) {
		atomic64_sub(bytes, &account->bytes);
		return -ENOMEM;
	}
	return 0;
}

/* Returns the caller's account, charged with @bytes, or NULL. */
struct pto_account *pto_account_charge_current(u64 bytes)
{
	struct pto_account *account = pto_account_get_current();

	if (account && pto_account_charge(account, bytes)) {
		pto_account_put(account);
		return NULL;
	}
	return account;
}

/* For memory that cannot be refused. */
void pto_account_force(struct pto_account *account, u64 bytes)
{
	atomic64_add(bytes, &account->bytes);
}

/* Whether forced charges have taken the user more than @grace bytes past the limit. */
bool pto_account_overdrawn(struct pto_account *account, u64 grace)
{
	return atomic64_read(&account->bytes) > pto_user_memory_limit() + grace;
}

void pto_account_uncharge(struct pto_account *account, u64 bytes)
{
	if (account)
		atomic64_sub(bytes, &account->bytes);
}
