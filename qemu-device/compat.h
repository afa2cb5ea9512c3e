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

#define PTO_HAS_HEADER(name) __has_include(name)

#if PTO_HAS_HEADER("system/memory.h")
#include "system/address-spaces.h"
#include "system/memory.h"
#else
#include "exec/address-spaces.h"
#include "exec/memory.h"
#endif

#if PTO_HAS_HEADER("hw/core/boards.h")
#include "hw/core/boards.h"
#include "hw/core/qdev-properties.h"
#else
#include "hw/boards.h"
#include "hw/qdev-properties.h"
#endif

/* The type of class_init's second argument, which has become const. */
typedef typeof(__builtin_choose_expr(
    __builtin_types_compatible_p(typeof(((TypeInfo *)NULL)->class_init),
                                 void (*)(ObjectClass *, void *)),
    (void *)NULL, (const void *)NULL)) PTOClassData;

#endif
