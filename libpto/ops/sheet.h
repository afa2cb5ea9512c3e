/* SPDX-License-Identifier: MIT */
/*
 * A sheet is the memory that a batch's jobs share with the host: a lane for each job, and then the
 * stages, each a header and its arguments. A header with no pieces ends them.
 */
#ifndef LIBPTO_OPS_SHEET_H
#define LIBPTO_OPS_SHEET_H

#include <stdatomic.h>
#include <stdint.h>

#define LANES_MAX       16
#define SHEET_ALIGNMENT 64 /* a cache line, so that cores share as few as they can */

/*
 * Fuel keeps a job within the device's timeout. It starts at the job's allowance. Work takes its
 * cost from it, and the host takes a whole allowance at regular times, in case the card is slow.
 * At zero the job ends between two pieces, and an allowance below that it traps at a checkpoint.
 * THREAD_PTR has minus what the current piece's checkpoints have yet to take.
 */
struct sheet_lane {
    _Alignas(SHEET_ALIGNMENT) _Atomic int64_t fuel;
    int64_t index, limit; /* these two and the next are from a failed op_check_range() */
    uint64_t operand;
};

struct sheet_header {
    _Alignas(SHEET_ALIGNMENT) uint64_t claimed;
    _Atomic uint64_t finished;
    uint64_t pieces;
    int64_t credit; /* minus the cost of a piece */
    uint64_t entry; /* of its code, as an offset in the library */
    uint64_t size;  /* with its arguments */
};

/* While a stage runs, ra has its header's address, and these lie below sp. */
#define STACK_LANE      (-8)
#define STACK_ALLOWANCE (-16)

#endif
