/* SPDX-License-Identifier: MIT */
/**
 * @file The validator, which finds what can be known of a program without running it.
 *
 * It applies the device's own rules, and never refuses a program that can run without breaking
 * one. The device stays the authority: a program that passes may still trap.
 */
#ifndef PTO_VALIDATE_H
#define PTO_VALIDATE_H

#include <pto/program.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** No Shared register has been written when the program starts. */
#define PTO_VALIDATE_FRESH_SHARED 0x1u

/** What is known of the launch. NULL, like all zeros, says that nothing is. */
struct pto_validate_params {
    size_t size;      /**< sizeof(struct pto_validate_params) */
    uint32_t flags;   /**< PTO_VALIDATE_* */
    uint32_t pe_mask; /**< The PEs that run (8 is PE0, 1 is PE3), or 0 if any may. */
};

/**
 * Returns 0 for a program with no error, and -ENOEXEC, with the first error in pto_last_error(),
 * for any other. The program remembers that it passed, so a second call costs nothing.
 */
int pto_program_validate(struct pto_program *program, const struct pto_validate_params *params);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
