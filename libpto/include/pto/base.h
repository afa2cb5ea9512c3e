/* SPDX-License-Identifier: MIT */
/**
 * @file
 * The conventions that all of libpto follows.
 *
 * **Errors.** A function that can fail returns 0 or a negative errno value, and gives a new object
 * through its last parameter, which it leaves alone on failure. `pto_last_error()` then has a plain
 * sentence. Any such function may return `-ENOMEM`, and `-ENODEV` once its card is gone. The
 * library never prints, exits or aborts. A pointer may be NULL only where that is stated.
 *
 * **Objects** are opaque. They may be freed in any order, and freeing NULL does nothing. What a
 * getter returns belongs to its object. Every file descriptor is close-on-exec.
 *
 * **Structs** open with `struct_size`, and only grow at their ends. Zero one, set `struct_size` to
 * its sizeof, and fill in what you need: zero is always the default. A field that this library is
 * too old to know must be zero (`-E2BIG`), and is zero on output. Of a struct that the library
 * owns, read only what its `struct_size` covers. `pto_matrix`, `pto_scalar`, `pto_tile`,
 * `pto_label`, `pto_tensor`, `pto_binding`, `pto_window`, `pto_grid_tensor` and `pto_grid_frame`
 * are plain values, and never change. Only the last, which libpto alone makes, may grow at its end.
 *
 * **Enums and flags** gain values in later releases, so expect unknown ones in what you read.
 *
 * **Threads.** Devices, card lists, buffers, contexts, jobs, programs, states and dumps may be used
 * by any number of threads at once. A builder, a set of kernels, a trap or a trace takes one thread
 * at a time. Nothing may be freed while another thread uses it. The library's own threads block all
 * signals. No function is async-signal-safe. A call needs at most 64 KiB of its thread's stack.
 *
 * **Fork.** A device and all that is made from it belong to the process that opened it. In a child,
 * calls on them give `-ECHILD`, getters still work, and freeing them does not disturb the parent.
 * Programs, builders, states and dumps belong to no device, and the child may open its own.
 */
#ifndef PTO_BASE_H
#define PTO_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What stands between these two has C linkage, and is exported. */
#ifdef __cplusplus
#define PTO_BEGIN_DECLS \
    extern "C" {        \
    _Pragma("GCC visibility push(default)")
#define PTO_END_DECLS             \
    _Pragma("GCC visibility pop") \
    }
#else
#define PTO_BEGIN_DECLS _Pragma("GCC visibility push(default)")
#define PTO_END_DECLS   _Pragma("GCC visibility pop")
#endif

PTO_BEGIN_DECLS

struct pto_buffer;
struct pto_context;
struct pto_device;
struct pto_job;
struct pto_program;
struct pto_state;
struct pto_trace;
struct pto_trap;

/** The library's version, such as "0.1.0". */
const char *pto_version(void);

/** Why this thread's last failed call failed. Never NULL. Its next failure overwrites the text. */
const char *pto_last_error(void);

PTO_END_DECLS

#endif
