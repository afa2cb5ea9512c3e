/* SPDX-License-Identifier: MIT */
/**
 * @file
 * What a debugger needs besides pauses and states: the operands of a block, the values in a tile,
 * a running kernel's prints, and the prompt that PTO_DEBUG=1 opens.
 */
#ifndef PTO_DEBUG_H
#define PTO_DEBUG_H

#include <pto/state.h>

PTO_BEGIN_DECLS

/** @name Blocks and their tiles
 * @{ */

/**
 * A *selector* names a tile: 16 x its hand plus its age less one, so that T#1 is 0 and U#2 is 17,
 * or this plus the number of a Shared register.
 */
#define PTO_SELECTOR_SHARED 256u

/** Room for the name of a selector. */
#define PTO_SELECTOR_TEXT_MAX 16

/** Writes a name such as "T#1" or "S3", and returns @p text. */
const char *pto_selector_name(unsigned selector, char text[PTO_SELECTOR_TEXT_MAX]);

/** pto_state_get_tile() or pto_state_get_shared(), by a selector. */
const struct pto_tile_info *pto_state_select(const struct pto_state *state, unsigned pe,
                                             unsigned selector);

/** The last three take a turn, but do not count towards a pause or pto_result.blocks. */
enum pto_block_kind {
    PTO_BLOCK_KIND_SCALAR,
    PTO_BLOCK_KIND_TILE,
    PTO_BLOCK_KIND_COMMAND,     /**< FENTRY, FEXIT, MCOPY or MSET. */
    PTO_BLOCK_KIND_RETURN_RA,   /**< FRET.RA, which goes on at ra. */
    PTO_BLOCK_KIND_RETURN_STACK /**< FRET.STK, whose target is the last 8 bytes of its frame. */
};

struct pto_block_info {
    size_t struct_size;
    const char *name;    /**< Its operation, such as "TADD", or else its kind. Static. */
    uint64_t size;       /**< Its bytes: up to the next block, and with its BSTOP. */
    uint64_t frame_size; /**< Of a frame command. */
    uint32_t kind;       /**< An enum pto_block_kind. */
    uint32_t pe_mask;    /**< The PEs that read and write its tiles. */
    uint32_t source_count, result_count;
    uint16_t sources[12]; /**< Selectors, as they are before it commits. */
    uint16_t results[4];  /**< Selectors, as they are after it. */
};

/**
 * Describes the block that starts at @p offset in @p size bytes of code.
 *
 * @return 0, or -ENOENT if none starts there.
 */
int pto_block_decode(const void *code, size_t size, size_t offset, struct pto_block_info *info);

/** @}
 * @name Values
 * @{ */

/** The type of a tile's elements: its own, or PTO_U8 for a predicate, whose values are 0 and 1. */
enum pto_dtype pto_element_dtype(const struct pto_tile_info *tile);

/** An element's bits, in any layout. 0 outside the physical shape, and with no payload. */
uint64_t pto_element_bits(const struct pto_tile_info *tile, unsigned row, unsigned column);

/** The number that @p bits stand for. It is exact, but for an integer of over 53 bits. */
double pto_dtype_value(unsigned dtype, uint64_t bits);

/** Room for the text of any value. */
#define PTO_VALUE_TEXT_MAX 32

/**
 * Writes that number, and returns @p text. An integer is written in full. Any other has the fewest
 * digits that give it back exactly when read as FP32 or, for an FP64, as FP64.
 */
const char *pto_dtype_format(unsigned dtype, uint64_t bits, char text[PTO_VALUE_TEXT_MAX]);

/**
 * Writes a part of a tile as nested lists, with a line for each row and no last newline.
 *
 * @param text Receives a string, which the caller passes to free().
 * @return 0, or -ERANGE for a part that is empty or outside the physical shape.
 */
int pto_elements_format(const struct pto_tile_info *tile, unsigned row, unsigned column,
                        unsigned rows, unsigned columns, char **text);

/** @}
 * @name Prints from a kernel
 * @{ */

/** Values of x1 at `acrc 1`, with the PEs that print in x0. pto_print_tile() emits the first. */
#define PTO_SERVICE_PRINT_TILE   256 /**< x2 is a selector. */
#define PTO_SERVICE_PRINT_SCALAR 257 /**< x2 is a value, and x3 its enum pto_dtype. */

/** What one PE prints. It lasts until its handler returns. */
struct pto_print {
    size_t struct_size;
    const char *text;    /**< All of it for a person to read, with no last newline. */
    const char *caption; /**< As the builder was given it, or "". */
    const char *file;    /**< With `line`, where the print is in the source; or NULL. */
    const struct pto_tile_info *tile; /**< NULL for a scalar. */
    uint64_t bits;                    /**< A scalar's. */
    uint32_t dtype;                   /**< An enum pto_dtype. */
    uint32_t pe;                      /**< The PE that prints. */
    uint32_t line;                    /**< From 1, or 0. */
    uint32_t reserved;                /**< Zero. */
};

/** Runs on the thread that called pto_context_run(), or on a stream's. The kernel waits for it. */
typedef void (*pto_print_handler)(const struct pto_print *print, void *data);

/** Sets the handler for the device's contexts and streams. With none, prints are dropped. */
void pto_device_set_print_handler(struct pto_device *device, pto_print_handler handler, void *data);

/**
 * A print is a trap, which pto_context_run() and streams deliver and resume themselves. This is for
 * callers of pto_context_submit(): it passes a trap's prints to the handler, once.
 *
 * @return Whether the trap is nothing but prints, and should now be resumed.
 */
bool pto_trap_deliver_prints(struct pto_trap *trap);

/** @}
 * @name PTO_DEBUG
 * @{ */

/**
 * With PTO_DEBUG=1 in the environment of a program that is not privileged, runs `pto debug` on a
 * trap and waits for it. libpto does that itself where a context has no trap handler, so this is
 * for a handler that gives up.
 *
 * @return 0 if the user asks to resume; -ECANCELED if the user does not, or PTO_DEBUG is off; or
 *         the error of running `pto`.
 */
int pto_trap_debug(struct pto_trap *trap);

/** The debugger's end of that: a trapped job in another process. It takes one thread at a time. */
struct pto_debuggee;

struct pto_debuggee_info {
    size_t struct_size;
    const char *message;           /**< As from pto_trap_get_message(). */
    struct pto_program *program;   /**< NULL if the application mapped the code itself. */
    const struct pto_state *state; /**< At the trap. */
    uint32_t can_resume;           /**< 0 if the application has the job, and so decides that. */
    uint32_t reserved;             /**< Zero. */
};

/**
 * Takes over the descriptor that `pto debug --attach` is given.
 *
 * @return 0; -EPROTO if it is not from this release of libpto; or the error of a failed read.
 */
int pto_debuggee_open(int fd, struct pto_debuggee **debuggee);

/** Lets the application go on. Unless it was resumed, the trap is then the application's. */
void pto_debuggee_close(struct pto_debuggee *debuggee);

const struct pto_debuggee_info *pto_debuggee_get_info(const struct pto_debuggee *debuggee);

/** As pto_device_read(), pto_trap_set_gpr() and pto_trap_set_pc(). */
int pto_debuggee_read(struct pto_debuggee *debuggee, uint64_t address, void *data, size_t size);
int pto_debuggee_set_gpr(struct pto_debuggee *debuggee, unsigned pe, enum pto_gpr gpr,
                         uint64_t value);
int pto_debuggee_set_pc(struct pto_debuggee *debuggee, unsigned pe, uint64_t pc);

/** Has the trap resumed once the debugger has exited. @return 0, or -EINVAL without `can_resume`.
 */
int pto_debuggee_resume(struct pto_debuggee *debuggee);

/** @} */

PTO_END_DECLS

#endif
