/* SPDX-License-Identifier: MIT */
/*
 * Reads a fuzzer's bytes as the choices of one who writes a program. Most values of a byte choose
 * what is legal and usual, so programs get far, and a changed byte makes one small change.
 */
#ifndef TESTS_FUZZ_TAPE_H
#define TESTS_FUZZ_TAPE_H

#include <stddef.h>
#include <stdint.h>

#define TAPE_CODE_MAX 4096

/* Returns the size of the code. */
size_t tape_write_program(const uint8_t *bytes, size_t count, uint8_t code[TAPE_CODE_MAX]);

#endif
