/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: what differs between the releases of QEMU
 *
 * The card is written for the newest. The compiler finds each difference, so
 * no version number is tested.
 */

#ifndef HW_PTO_COMPAT_H
#define HW_PTO_COMPAT_H

#include "qom/object.h"

#if __has_include("system/memory.h")
#include "system/address-spaces.h"
#include "system/memory.h"
#else
#include "exec/address-spaces.h"
#include "exec/memory.h"
#endif

#if __has_include("hw/core/boards.h")
#include "hw/core/boards.h"
#include "hw/core/qdev-properties.h"
#else
#include "hw/boards.h"
#include "hw/qdev-properties.h"
#endif

/* The type of class_init's second argument, which has become const. */
typedef typeof(_Generic((TypeInfo) {}.class_init,
                        void (*)(ObjectClass *, void *): (void *)NULL,
                        default: (const void *)NULL)) PTOClassData;

#endif
