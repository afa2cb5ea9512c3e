// SPDX-License-Identifier: GPL-2.0-only
/* Who waits for a slot, and who must keep one. pto_slot.c acts on both. */

#include "pto_claim.h"
#include "pto_client.h"
#include "pto_ctx.h"
#include "pto_device.h"

/* A line's place is that of its last turn, so a submit that a signal restarts loses none. */
static void pto_line_enter(struct pto_device *ptodev, struct pto_line *line)
{
	struct list_head *next;

	list_for_each(next, &ptodev->lines) {
		if (list_entry(next, struct pto_line, node)->served_at > line->served_at)
			break;
	}
	list_add_tail(&line->node, next);
}

void pto_claim_join_locked(struct pto_ctx *ctx, enum pto_claim_kind kind)
{
	struct pto_line *line = &ctx->client->user->lines[kind];

	if (list_empty(&line->claims))
		pto_line_enter(ctx->ptodev, line);
	list_add_tail(&ctx->claim_node, &line->claims);
	ctx->line = line;
	pto_device_serve_lines_locked(ctx->ptodev);
}

void pto_claim_leave_locked(struct pto_ctx *ctx)
{
	list_del(&ctx->claim_node);
	if (list_empty(&ctx->line->claims))
		list_del(&ctx->line->node);
	ctx->line = NULL;
	pto_device_serve_lines_locked(ctx->ptodev);
}

/* Keeps a context in its slot and the card awake, and counts against the user's slots. */
void pto_claim_hold_locked(struct pto_ctx *ctx)
{
	if (ctx->holds++)
		return;

	ctx->client->user->held_slots++;
	ctx->ptodev->held_slots++;
	pto_device_use_locked(ctx->ptodev);
}

void pto_claim_unhold_locked(struct pto_ctx *ctx)
{
	if (--ctx->holds)
		return;

	ctx->client->user->held_slots--;
	ctx->ptodev->held_slots--;
	pto_device_unuse_locked(ctx->ptodev);
	pto_device_serve_lines_locked(ctx->ptodev);
}
