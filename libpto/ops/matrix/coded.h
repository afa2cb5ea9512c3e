/* SPDX-License-Identifier: MIT */
/* Reading quantised rows into tiles, one step (formats.h) of many rows at a time. */
#ifndef LIBPTO_OPS_MATRIX_CODED_H
#define LIBPTO_OPS_MATRIX_CODED_H

#include "libpto/ops/matrix/batch.h"
#include "libpto/ops/matrix/formats.h"

#define CODED_STEP 32 /* of the types that keep their scales apart */

enum {
    CODES,
    SCALES,
    OFFSETS,
    CODED_PARTS
};

/* Quantised rows. A block type has codes alone. */
struct coded {
    struct op_view part[CODED_PARTS];
};

/* Their types, for a variant. A part that is left out has PTO_DTYPE_NONE. */
struct coding {
    uint16_t type[CODED_PARTS];
};

/* Their strides, for a stage's arguments. A block is a group too. */
struct coded_strides {
    int64_t row[CODED_PARTS], group[CODED_PARTS];
    uint64_t group_elements;
};

int coded_check(const struct op_call *call, const struct coded *coded);
struct coding coding_of(const struct coded *coded);
struct coded_strides coded_strides_of(const struct coded *coded);

static inline bool coding_has(struct coding coding, unsigned part)
{
    return coding.type[part] != PTO_DTYPE_NONE;
}

static inline bool coding_is_quantized(struct coding coding)
{
    return format_of(coding.type[CODES]) || coding_has(coding, SCALES);
}

static inline unsigned coding_step(struct coding coding)
{
    return format_of(coding.type[CODES]) ? format_of(coding.type[CODES])->step : CODED_STEP;
}

/* One step of some rows. */
struct cursor {
    struct pto_builder *b;
    struct coding coding;
    size_t strides;    /* the offset of the struct coded_strides in the arguments */
    enum pto_gpr base; /* it and the GPRs after it have each part's address */
    unsigned row;      /* the first, counted from there */
    pto_scalar column; /* the first, a multiple of the step */
    struct op_window window;
};

/* A step's codes, and its FP32 scales and, if it has them, offsets. */
struct step_tiles {
    pto_tile codes, scales, offsets;
};

/* The step's FP32 values. */
pto_tile coded_load_values(const struct cursor *at);
pto_tile coded_load_transposed(const struct cursor *at);

/* What writing needs too. This one points CODED_ADDRESS and CODED_STRIDE at the step in a part. */
#define CODED_ADDRESS TEMPORARY(0)
#define CODED_STRIDE  TEMPORARY(1)
void coded_seek(const struct cursor *at, unsigned part);
/* `gpr` plus the number's value at this step, in TEMPORARY(2) unless it is the same at each. */
pto_scalar coded_by_step(const struct cursor *at, enum pto_gpr gpr, const struct by_step *number);
/* After a seek: as S8, `columns` of a number; and the step's codes, with their bias. */
pto_tile coded_load_number(const struct cursor *at, const struct number *number, unsigned columns);
pto_tile coded_load_codes(const struct cursor *at, const struct format *format);

#endif
