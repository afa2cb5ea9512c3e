/* SPDX-License-Identifier: MIT */
#ifndef GGML_PTO_MEMORY_H
#define GGML_PTO_MEMORY_H

#include "device.h"

/* The bytes of ggml's buffers on all devices, since one limit covers all cards. */
extern atomic_size_t memory_in_buffers;

/* How many bytes of buffers the device could still be given, and how many in all. */
void memory_read(const struct device *device, size_t *available, size_t *total);

#endif
