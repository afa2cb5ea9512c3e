/* SPDX-License-Identifier: MIT */
/**
 * @file
 * A copy of a context's architectural state: registers, tiles and Shared registers.
 */
#ifndef PTO_STATE_H
#define PTO_STATE_H

#include <pto/trap.h>

PTO_BEGIN_DECLS

/** Copies an idle, parked or paused context. @return 0; -EBUSY if it is busy; -EIO if lost. */
int pto_context_read_state(struct pto_context *context, struct pto_state **state);

/**
 * The same, and also for a context that was lost to a timeout, as its job was stopped.
 *
 * @return Also -EOPNOTSUPP on a driver of version 1.0, which has it only in a core dump.
 */
int pto_context_read_last_state(struct pto_context *context, struct pto_state **state);

/** Reads a saved image, such as a core dump's. @return 0, or -EINVAL if damaged or newer. */
int pto_state_from_image(const void *image, size_t size, struct pto_state **state);

void pto_state_free(struct pto_state *state);

/** The state as the device saved it, in a versioned format. @p size gets its length. */
const void *pto_state_get_image(const struct pto_state *state, size_t *size);

/** The device address of the last launch's code. @p size, which may be NULL, gets its length. */
uint64_t pto_state_get_code_address(const struct pto_state *state, uint64_t *size);

/** A PE's scalar state. */
struct pto_registers {
    size_t struct_size;
    uint64_t pc;
    uint64_t gpr[PTO_GPRS];
    uint64_t t[4], u[4];       /**< The scalar queues, newest first. */
    uint32_t t_count, u_count; /**< How many of their entries hold a value. */
    uint64_t core_state;       /**< The CORE_STATE system register. */
    uint64_t cycle; /**< The CYCLE system register: instructions that it has attempted. */
    uint64_t block; /**< The address of its open block, or 0 between two. */
};

/** NULL if there is no such PE. */
const struct pto_registers *pto_state_get_registers(const struct pto_state *state, unsigned pe);

/** Where a PE stood, and its trap if it had one. NULL if there is no such PE. */
const struct pto_trap_record *pto_state_get_record(const struct pto_state *state, unsigned pe);

#define PTO_TILE_PREDICATE (1u << 0) /**< One bit an element. */
#define PTO_TILE_MATRIX    (1u << 1) /**< It carries CUBE's Matrix tag. */
#define PTO_TILE_DEFINED   (1u << 2) /**< The valid region is defined. */
#define PTO_TILE_PADDED    (1u << 3) /**< So is every element outside it. */

/** A Local tile, or one lane of a Shared register. */
struct pto_tile_info {
    size_t struct_size;
    /** The payload; NULL for a placeholder, and for a lane that nothing wrote. */
    const void *data;
    uint32_t capacity;                  /**< Bytes of payload. */
    uint32_t dtype;                     /**< An enum pto_dtype. */
    uint32_t layout;                    /**< An enum pto_layout. */
    uint32_t flags;                     /**< PTO_TILE_* flags. */
    uint32_t rows, columns;             /**< The physical shape. */
    uint32_t valid_rows, valid_columns; /**< The valid region. */
    uint32_t pe_mask;                   /**< Of the block that allocated it. */
    uint32_t published_mask;            /**< The lanes of a Shared register that are published. */
};

/** A PE's tile, where age 1 is the newest of its hand. NULL for an empty entry. */
const struct pto_tile_info *pto_state_get_tile(const struct pto_state *state, unsigned pe,
                                               enum pto_hand hand, unsigned age);

/** A PE's lane of a Shared register. NULL if the register is not allocated. */
const struct pto_tile_info *pto_state_get_shared(const struct pto_state *state, unsigned pe,
                                                 unsigned shared);

PTO_END_DECLS

#endif
