/* SPDX-License-Identifier: MIT */
/* Which of the process's memory the kernel would pin for a card. */
#ifndef LIBPTO_RUNTIME_PINNABLE_H
#define LIBPTO_RUNTIME_PINNABLE_H

#include "libpto/runtime/objects.h"

/* Brings the pages in, as a pin does. Returns 0, or -EFAULT or -ENOMEM with the reason set. */
int pinnable_check(const struct backend_memory *memory);
/* Sets the sentence for an error of the backend's `memory_wrap`, and returns the public error. */
int pinnable_explain(const struct pto_device *device, const struct backend_memory *memory,
                     int error);

#endif
