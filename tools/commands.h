/* SPDX-License-Identifier: MIT */
/* The commands of `pto`, and what they share. Each returns its exit status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include <argp.h>
#include <stdint.h>

#define EXIT_USAGE 2

/* As pto_device_info.driver_version. */
#define DRIVER_1_1 (1u << 16 | 1)

/* An entry of a table of names, for a code that a newer device may have added. */
#define NAME_OF(names, code) \
    ((code) < sizeof(names) / sizeof(*(names)) && (names)[code] ? (names)[code] : "unknown")

/* argv[0] is "pto NAME". */
int command_as(int argc, char **argv);
int command_check(int argc, char **argv);
int command_conform(int argc, char **argv);
int command_debug(int argc, char **argv);
int command_dis(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_gemm(int argc, char **argv);
int command_info(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_run(int argc, char **argv);

/* A child parser for --device. Its input is a `const char **`, for pto_device_open(). */
extern const struct argp device_option;

/* Prints "pto NAME: " and the sentence on standard error, and returns EXIT_FAILURE. */
__attribute__((format(printf, 1, 2))) int fail(const char *format, ...);

/* fail(), with libpto's sentence. */
int fail_pto(void);

#endif
