/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_ERROR_H
#define PTO_ERROR_H

#include <linux/pci.h>

struct pto_device;

extern const struct pci_error_handlers pto_error_handlers;

void pto_error_init(struct pto_device *ptodev);
void pto_error_fini(struct pto_device *ptodev);

#endif
