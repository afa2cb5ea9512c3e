/* SPDX-License-Identifier: MIT */
/* The matrix that TIMG2COL takes a window of: a row for each output, a column for each tap. */
#ifndef ISA_OPS_IMG2COL_H
#define ISA_OPS_IMG2COL_H

#include "isa/arch.h"

struct isa_img2col {
    uint32_t output_height, output_width; /* 0 where the filter does not fit */
    uint64_t rows, columns;
};

/* For a feature map that the schema accepts. */
struct isa_img2col isa_img2col_matrix(const struct isa_feature_map *map);

#endif
