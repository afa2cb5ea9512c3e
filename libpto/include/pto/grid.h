/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Grids: the caller's own program as a step that a stream shares among cores.
 *
 * The work is a number of independent *pieces*, which jobs claim one at a time, in no fixed order.
 * Sizes, addresses and scalars reach the program in a *frame*, so one program serves every size.
 * Jobs end between pieces, so the device's timeout limits a run of them and not the whole grid.
 */
#ifndef PTO_GRID_H
#define PTO_GRID_H

#include <pto/builder.h>
#include <pto/stream.h>

PTO_BEGIN_DECLS

#define PTO_GRID_TENSORS    12         /**< The most tensors of a step. */
#define PTO_GRID_ARGUMENTS  32         /**< The most words of other arguments. */
#define PTO_GRID_PIECES_MAX 0x7fffffff /**< The most pieces. */
#define PTO_GRID_STACK      64         /**< Bytes below sp that the loop over pieces keeps. */

/** A tensor as a program finds it, with leading dimensions of size 1 up to four. */
struct pto_grid_tensor {
    uint64_t address;
    uint64_t shape[PTO_RANK_MAX];
    int64_t stride[PTO_RANK_MAX]; /**< In bytes, and 0 where the size is 1. */
};

/** What ra points to while a piece runs. A later release may add to its end. */
struct pto_grid_frame {
    uint64_t reserved[8]; /**< libpto's. */
    uint64_t pieces;
    uint64_t argument[PTO_GRID_ARGUMENTS];
    struct pto_grid_tensor tensor[PTO_GRID_TENSORS];
};

/**
 * Begins a program, and in it the code of one piece. That starts with the piece's number in a0, and
 * may change every GPR but sp and ra.
 *
 * @param pe_mask As in the launch: PTO_PE(0), or PTO_ALL_PES, which then run each piece together.
 */
void pto_grid_begin(struct pto_builder *builder, unsigned pe_mask);

/** Ends the piece's code, and with it the program. */
void pto_grid_end(struct pto_builder *builder);

struct pto_grid_step {
    size_t struct_size;
    /**
     * As for pto_stream_run_program(), with a program from pto_grid_begin(). Every job has its
     * flags, so PTO_LAUNCH_CLEAR_SHARED may empty the bank between any two pieces.
     */
    const struct pto_launch *launch;
    /** May be NULL. It may run on a thread of libpto's, and for one trap at a time. */
    pto_trap_handler handler;
    void *data;      /**< For the handler. */
    uint64_t pieces; /**< With 0, nothing runs. */
    /**
     * The most cores to use; 0 for all of the stream's. Each has a Shared bank of its own. With 1,
     * that is the bank of pto_stream_run_program().
     */
    uint32_t cores;
    uint32_t reserved; /**< Zero. */
    uint64_t argument[PTO_GRID_ARGUMENTS];
    /**
     * Optional. A graph can replace each with one of the same type and shape, whose elements are
     * adjacent along the same dimensions.
     */
    struct pto_tensor tensor[PTO_GRID_TENSORS];
};

/** Queues a grid. If one of its jobs fails, the others are cancelled. */
int pto_stream_run_grid(struct pto_stream *stream, const struct pto_grid_step *step);

PTO_END_DECLS

#endif
