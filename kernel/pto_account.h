/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_ACCOUNT_H
#define PTO_ACCOUNT_H

#include <linux/types.h>

struct pto_account;

struct pto_account *pto_account_get_current(void);
void pto_account_put(struct pto_account *account);
int pto_account_charge(struct pto_account *account, u64 bytes);
struct pto_account *pto_account_charge_current(u64 bytes);
void pto_account_force(struct pto_account *account, u64 bytes);
bool pto_account_overdrawn(struct pto_account *account, u64 grace);
void pto_account_uncharge(struct pto_account *account, u64 bytes);

#endif
