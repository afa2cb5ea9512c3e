/* SPDX-License-Identifier: MIT */
/**
 * @file Ready kernels, for any shape.
 *
 * Each call returns when its result is in memory. The result has the same bits on every device and
 * with any number of cores. An output must not overlap an input, except where a kernel says so.
 */
#ifndef PTO_KERNELS_H
#define PTO_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#include <pto/isa.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct pto_device;

/** The largest dimension that a kernel takes. More gives -EFBIG. */
#define PTO_DIMENSION_MAX (1u << 30)

/**
 * Runs the ready kernels on one device. It holds a context for each core and the programs that it
 * built last, so keep one for many calls. One thread at a time may use it.
 */
struct pto_kernels;

/**
 * @param device Must outlast the result.
 * @param cores The most cores that one call spreads over, or 0 for all that the device has.
 */
int pto_kernels_create(struct pto_device *device, unsigned cores, struct pto_kernels **kernels);

/** `kernels` may be NULL. */
void pto_kernels_destroy(struct pto_kernels *kernels);

/** A row-major matrix in device memory. Both members are multiples of the element's size. */
struct pto_matrix {
    uint64_t address; /**< The device address of the first element. */
    uint64_t stride;  /**< The bytes from one row to the next, or 0 for rows with no gap. */
};

struct pto_gemm_params {
    size_t size;         /**< sizeof(struct pto_gemm_params) */
    uint32_t dtype;      /**< Of A and B: PTO_FP32, PTO_FP16, PTO_BF16 or PTO_S8. */
    uint32_t m, n, k;    /**< Each from 1 up. */
    struct pto_matrix a; /**< M x K */
    struct pto_matrix b; /**< K x N */
    struct pto_matrix c; /**< M x N, written: S32 for PTO_S8, and otherwise FP32. */
    uint64_t bias;       /**< The address of N elements of C's type, or 0 for no bias. */
};

/**
 * C = A x B + bias. Each element starts at +0, takes one fused multiply-add a term in increasing
 * K, and then adds its column's bias.
 */
int pto_gemm(struct pto_kernels *kernels, const struct pto_gemm_params *params);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
