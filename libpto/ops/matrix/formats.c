/* SPDX-License-Identifier: MIT */
#include "libpto/ops/matrix/formats.h"

/* clang-format off */

/*
 * Q4_K and Q5_K have eight factors and eight minima, of six bits, in bytes 4 to 15. The first four
 * of each fill the low bits of four bytes. The others have a nibble in the last four bytes, and
 * their top two bits above the first four's.
 */
#define SIX_BIT_STEPS                                                                     \
    .factor = {{{{4, {1, 2, 8}}, {0}, 0x0f}, {{4, {1, 2}}, {0, {0, 0, 2}}, 0x30}}},       \
    .minimum = {{{{8, {1, 2, 4}}, {0, {0, 0, 4}}, 0x0f}, {{8, {1, 2}}, {0, {0, 0, 2}}, 0x30}}}

static const struct format formats[] = {
    [FORMAT_INDEX(PTO_Q8_0)] = {
        .step = 32, .top = 127, .scale_type = PTO_FP16,
        .code = {{{{2}, {0}, 0xff}}},
    },
    [FORMAT_INDEX(PTO_Q4_0)] = {
        .step = 32, .bias = 8, .top = 7, .scale_type = PTO_FP16, .halves = true,
        .code = {{{{2}, {0}, 0xff}}},
    },
    [FORMAT_INDEX(PTO_Q4_K)] = {
        .step = 32, .top = 15, .scale_type = PTO_FP16, .factor_top = 63, SIX_BIT_STEPS,
        .code = {{{{16, {0, 32, 64}}, {0, {4}}, 0x0f}}},
    },
    [FORMAT_INDEX(PTO_Q5_K)] = {
        .step = 32, .top = 31, .scale_type = PTO_FP16, .factor_top = 63, SIX_BIT_STEPS,
        .code = {{{{48, {0, 32, 64}}, {0, {4}}, 0x0f}, {{16}, {0, {1, 2, 4}}, 0x01, 4}}},
    },
    [FORMAT_INDEX(PTO_Q6_K)] = {
        .step = 16, .bias = 32, .top = 31, .scale_type = PTO_FP16, .scale_at = 208,
        .factor_top = 127, .factor = {{{{192, {1, 2, 4, 8}}, {0}, 0xff}}},
        .code = {{{{0, {16, 32, 0, 64}}, {0, {0, 0, 4}}, 0x0f},
                  {{128, {16, 0, 0, 32}}, {0, {0, 2, 4}}, 0x03, 4}}},
    },
    [FORMAT_INDEX(PTO_MXFP4)] = {
        .step = 32, .top = 12, .scale_type = PTO_E8M0, .halves = true, .e2m1 = true,
        .code = {{{{1}, {0}, 0xff}}},
    },
};

/* clang-format on */

const struct format *format_of(unsigned type)
{
    bool known = type >= PTO_Q8_0 && type < PTO_Q8_0 + sizeof(formats) / sizeof(formats[0]);

    return known ? &formats[FORMAT_INDEX(type)] : NULL;
}
