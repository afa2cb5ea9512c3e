/* SPDX-License-Identifier: MIT */
/**
 * @file Programs: position-independent code with an entry point.
 *
 * A program is immutable and reference-counted, so any number of threads, jobs and devices may
 * use one at once.
 */
#ifndef PTO_PROGRAM_H
#define PTO_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** The most bytes that a program's code, source or image may have. More gives -EFBIG. */
#define PTO_PROGRAM_MAX (64u << 20)

struct pto_program;

/**
 * Makes a program from a copy of `size` bytes of code, which are not examined.
 * @param entry The offset of the first instruction to run; at most `size`.
 */
int pto_program_from_code(const void *code, size_t size, size_t entry,
                          struct pto_program **program);

/** Takes another reference, and returns `program`. */
struct pto_program *pto_program_ref(struct pto_program *program);

/** Drops a reference. `program` may be NULL. */
void pto_program_unref(struct pto_program *program);

/** The code, which lasts as long as the program, and its size in bytes. */
const void *pto_program_code(const struct pto_program *program, size_t *size);

/** The offset in the code of the first instruction to run. */
size_t pto_program_entry(const struct pto_program *program);

/** The source line, from 1, that gave the byte at `offset`; 0 where there is none. */
unsigned pto_program_line(const struct pto_program *program, size_t offset);

/** The name under which the program's source or image was read, or NULL. */
const char *pto_program_name(const struct pto_program *program);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
