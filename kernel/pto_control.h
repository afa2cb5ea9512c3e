/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_CONTROL_H
#define PTO_CONTROL_H

#include "pto_hw.h"

struct pto_device;

/**
 * struct pto_request - A control command and its result.
 */
struct pto_request {
	/** @opcode: What it does. */
	enum pto_hw_opcode opcode;
	/** @slot: The slot that it acts on. */
	u32 slot;
	/** @route: For INIT, the far route. */
	u32 route;
	/** @root: For SAVE and RESTORE, the address space whose start has the image. */
	dma_addr_t root;
	/** @size: For SAVE and RESTORE, the bytes there. SAVE returns the image's size. */
	u64 size;
};

int pto_control_run(struct pto_device *ptodev, struct pto_request *request);
bool pto_control_flush_locked(struct pto_device *ptodev, u32 kind, dma_addr_t root, u64 va,
			      u64 size);

#endif
