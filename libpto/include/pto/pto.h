/* SPDX-License-Identifier: MIT */
/**
 * @file
 * All of libpto. pto/base.h has the conventions for errors, structs and threads.
 */
#ifndef PTO_PTO_H
#define PTO_PTO_H

#include <pto/base.h>
#include <pto/buffer.h>
#include <pto/builder.h>
#include <pto/capture.h>
#include <pto/context.h>
#include <pto/debug.h>
#include <pto/device.h>
#include <pto/dump.h>
#include <pto/elements.h>
#include <pto/grid.h>
#include <pto/images.h>
#include <pto/isa.h>
#include <pto/job.h>
#include <pto/kernels.h>
#include <pto/lines.h>
#include <pto/matrix.h>
#include <pto/movement.h>
#include <pto/operations.h>
#include <pto/program.h>
#include <pto/rows.h>
#include <pto/state.h>
#include <pto/stream.h>
#include <pto/tensor.h>
#include <pto/trace.h>
#include <pto/trap.h>
#include <pto/validate.h>

#endif
