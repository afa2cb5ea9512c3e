/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CLAIM_H
#define PTO_CLAIM_H

#include "pto_user.h"

struct pto_ctx;

void pto_claim_join_locked(struct pto_ctx *ctx, enum pto_claim_kind kind);
void pto_claim_leave_locked(struct pto_ctx *ctx);
void pto_claim_hold_locked(struct pto_ctx *ctx);
void pto_claim_unhold_locked(struct pto_ctx *ctx);

#endif
