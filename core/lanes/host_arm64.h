/* SPDX-License-Identifier: MIT */
/* The primitives of lanes.h on arm64. */
#ifndef CORE_LANES_HOST_ARM64_H
#define CORE_LANES_HOST_ARM64_H

#include <arm_neon.h>

#define LANES_REGISTERS       32
#define LANES_EARLY_UNDERFLOW true

LANES_INLINE uint8x8_t arm_load_4_bytes(const void *data)
{
    uint32_t word;

    memcpy(&word, data, sizeof(word));
    return (uint8x8_t)vdup_n_u32(word);
}

LANES_INLINE vu32 lanes_load_u8(const void *data)
{
    return (vu32)vmovl_u16(vget_low_u16(vmovl_u8(arm_load_4_bytes(data))));
}

LANES_INLINE vs32 lanes_load_s8(const void *data)
{
    return (vs32)vmovl_s16(vget_low_s16(vmovl_s8((int8x8_t)arm_load_4_bytes(data))));
}

LANES_INLINE vu32 lanes_load_u16(const void *data)
{
    return (vu32)vmovl_u16((uint16x4_t)vld1_u8(data));
}

LANES_INLINE vs32 lanes_load_s16(const void *data)
{
    return (vs32)vmovl_s16((int16x4_t)vld1_u8(data));
}

LANES_INLINE vf32 lanes_load_fp16(const void *data)
{
    return (vf32)vcvt_f32_f16((float16x4_t)vld1_u8(data));
}

LANES_INLINE void lanes_store_8(void *data, vu32 x)
{
    uint16x4_t halves = vmovn_u32((uint32x4_t)x);
    uint32_t word = vget_lane_u32((uint32x2_t)vmovn_u16(vcombine_u16(halves, halves)), 0);

    memcpy(data, &word, sizeof(word));
}

LANES_INLINE void lanes_store_16(void *data, vu32 x)
{
    vst1_u8(data, (uint8x8_t)vmovn_u32((uint32x4_t)x));
}

LANES_INLINE void lanes_store_fp16(void *data, vf32 x)
{
    vst1_u8(data, (uint8x8_t)vcvt_f16_f32((float32x4_t)x));
}

LANES_INLINE bool lanes_any(vs32 mask)
{
    return vmaxvq_u32((uint32x4_t)mask);
}

LANES_INLINE unsigned lanes_bits(vs32 mask)
{
    return vaddvq_u32((uint32x4_t)(mask & (vs32){1, 2, 4, 8}));
}

LANES_INLINE vs32 lanes_unordered(vf32 a, vf32 b)
{
    return ~(vs32)(vceqq_f32((float32x4_t)a, (float32x4_t)a) &
                   vceqq_f32((float32x4_t)b, (float32x4_t)b));
}

LANES_INLINE bool lanes_any_nan(vf32 a, vf32 b)
{
    return lanes_any(lanes_unordered(a, b));
}

LANES_INLINE vu32 lanes_unless_nan(vf32 tested, vu32 usual, uint32_t instead)
{
    return lanes_select(lanes_unordered(tested, tested), lanes_of(instead), usual);
}

LANES_INLINE vf32 lanes_fma(vf32 a, vf32 b, vf32 c)
{
    return (vf32)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

LANES_INLINE vf64 lanes_fma_wide(vf64 a, vf64 b, vf64 c)
{
    return (vf64)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

LANES_INLINE vf32 lanes_sqrt(vf32 x)
{
    return (vf32)vsqrtq_f32((float32x4_t)x);
}

LANES_INLINE vf64 lanes_sqrt_wide(vf64 x)
{
    return (vf64)vsqrtq_f64((float64x2_t)x);
}

LANES_INLINE vf64 lanes_floor_wide(vf64 x)
{
    return (vf64)vrndmq_f64((float64x2_t)x);
}

LANES_INLINE vs32 lanes_min(vs32 a, vs32 b)
{
    return (vs32)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

LANES_INLINE vs32 lanes_max(vs32 a, vs32 b)
{
    return (vs32)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

LANES_INLINE vf64 lanes_widen(vf32 x, bool upper)
{
    float32x4_t y = (float32x4_t)x;

    return (vf64)(upper ? vcvt_high_f64_f32(y) : vcvt_f64_f32(vget_low_f32(y)));
}

LANES_INLINE vf64 lanes_widen_integers(vs32 x, bool upper)
{
    int32x4_t y = (int32x4_t)x;

    return (vf64)vcvtq_f64_s64(upper ? vmovl_high_s32(y) : vmovl_s32(vget_low_s32(y)));
}

LANES_INLINE vf32 lanes_narrow(vf64 lower, vf64 upper)
{
    return (vf32)vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)lower), (float64x2_t)upper);
}

LANES_INLINE vu32 lanes_low_words(vu64 lower, vu64 upper)
{
    return (vu32)vuzp1q_u32((uint32x4_t)lower, (uint32x4_t)upper);
}

LANES_INLINE vf32 lanes_look_up(const float table[8], vu32 index)
{
    uint8x16x2_t bytes = {{(uint8x16_t)vld1q_f32(table), (uint8x16_t)vld1q_f32(table + 4)}};

    return (vf32)vqtbl2q_u8(bytes, (uint8x16_t)(index % 8 * 0x04040404 + 0x03020100));
}

LANES_INLINE vs16 lanes_clamp_16(vs16 x, int16_t most)
{
    return (vs16)vminq_s16(vmaxq_s16((int16x8_t)x, vdupq_n_s16(0)), vdupq_n_s16(most));
}

LANES_INLINE vs16 lanes_look_up_16(const uint8_t table[48], vs16 index)
{
    uint8x16x3_t bytes = {{vld1q_u8(table), vld1q_u8(table + 16), vld1q_u8(table + 32)}};

    return (vs16)vqtbl3q_u8(bytes, (uint8x16_t)(index | INT16_MIN));
}

LANES_INLINE vu32 lanes_load_parts(const uint8_t *data, size_t stride)
{
    return lanes_load(data);
}

LANES_INLINE vu32 lanes_interleave(unsigned bits, vu32 a, vu32 b, bool upper)
{
    if (bits == 8)
        return (vu32)(upper ? vzip2q_u8((uint8x16_t)a, (uint8x16_t)b)
                            : vzip1q_u8((uint8x16_t)a, (uint8x16_t)b));
    if (bits == 16)
        return (vu32)(upper ? vzip2q_u16((uint16x8_t)a, (uint16x8_t)b)
                            : vzip1q_u16((uint16x8_t)a, (uint16x8_t)b));
    return (vu32)(upper ? vzip2q_u32((uint32x4_t)a, (uint32x4_t)b)
                        : vzip1q_u32((uint32x4_t)a, (uint32x4_t)b));
}

LANES_INLINE vu32 lanes_dot_pairs(vs16 a, vs16 b)
{
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;

    return (vu32)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

#define FPCR_ROUNDING_SHIFT 22

/* Sets FPCR from the low half of `state` and FPSR from the high, and returns what they held. */
LANES_INLINE uint64_t arm_exchange_state(uint64_t state)
{
    uint64_t control, status;

    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
    /* Writing FPCR stalls some processors, and it seldom has to change. */
    if (control != (uint32_t)state)
        __asm__ volatile("msr fpcr, %0" : : "r"(state & UINT32_MAX) : "memory");
    __asm__ volatile("msr fpsr, %0" : : "r"(state >> 32) : "memory");
    return control | status << 32;
}

LANES_INLINE uint64_t lanes_enter(enum num_rounding rounding)
{
    uint64_t mode = rounding == NUM_RDN ? 2 : rounding == NUM_RUP ? 1 : rounding;

    return arm_exchange_state(mode << FPCR_ROUNDING_SHIFT);
}

/* FPSR has the flags in the order of enum num_flag. */
LANES_INLINE unsigned lanes_leave(uint64_t saved)
{
    return arm_exchange_state(saved) >> 32 & (NUM_NV | NUM_DZ | NUM_OF | NUM_UF | NUM_NX);
}

#endif
