/* SPDX-License-Identifier: MIT */
/**
 * @file
 * The validator, which finds what can be known of a program without running it.
 *
 * It applies the device's own rules, and follows tiles and constants along every branch. A program
 * is refused only if no run of it can finish: some PE breaks a rule whichever way it goes. A broken
 * rule that a branch may avoid is a warning. The device stays the authority, so a program that
 * passes may still trap.
 */
#ifndef PTO_VALIDATE_H
#define PTO_VALIDATE_H

#include <pto/isa.h>
#include <pto/program.h>

PTO_BEGIN_DECLS

/** No Shared register has been written when the program starts. */
#define PTO_VALIDATE_FRESH_SHARED (1u << 0)

/** What is known of the launch. NULL is the same as all zeros. */
struct pto_validate_params {
    size_t struct_size;
    uint32_t flags;   /**< PTO_VALIDATE_* */
    uint32_t pe_mask; /**< PTO_PE() of each PE that runs; 0 for either PE0 alone or all four. */
};

/**
 * Returns 0 for a program with no error, and -ENOEXEC, with the first error in pto_last_error(),
 * for any other. The program remembers that it passed, so a second call costs nothing.
 */
int pto_program_validate(struct pto_program *program, const struct pto_validate_params *params);

/** At most this many errors, and this many warnings, are reported. */
#define PTO_DIAGNOSTICS_MAX 100

/** As pto_program_validate(), but also gives @p handler each error and warning, by offset. */
int pto_program_check(const struct pto_program *program, const struct pto_validate_params *params,
                      pto_diagnostic_handler handler, void *data);

PTO_END_DECLS

#endif
