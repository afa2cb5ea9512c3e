/* SPDX-License-Identifier: MIT */
/* A tile's elements, as numbers and as text. The core's numerics say what each type's bits mean. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/debug.h>

#include "core/numerics/format.h"
#include "isa/layout.h"
#include "libpto/error.h"

/* Whole numbers below this are written without an exponent. */
#define PLAIN_LIMIT 1e9

enum pto_dtype pto_element_dtype(const struct pto_tile_info *tile)
{
    return tile->flags & PTO_TILE_PREDICATE ? PTO_U8 : tile->dtype;
}

uint64_t pto_element_bits(const struct pto_tile_info *tile, unsigned row, unsigned column)
{
    const struct isa_tile shape = {
        .rows = tile->rows, .columns = tile->columns, .dtype = tile->dtype, .layout = tile->layout};
    unsigned width = tile->flags & PTO_TILE_PREDICATE ? 1 : pto_dtype_bits(tile->dtype);
    uint64_t bits = 0;

    if (!tile->data || !width || row >= tile->rows || column >= tile->columns)
        return 0;

    size_t first_bit = isa_tile_index(&shape, row, column) * width;

    memcpy(&bits, (const uint8_t *)tile->data + first_bit / 8, (width + 7) / 8);
    return bits >> first_bit % 8 & UINT64_MAX >> (64 - width);
}

double pto_dtype_value(unsigned dtype, uint64_t bits)
{
    struct num_env env = {0};
    double value;

    if (!isa_dtype_valid(dtype))
        return NAN;
    bits = num_convert_real(&env, ISA_FP64, num_decode(dtype, bits));
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static void format_real(double value, bool wide, char text[PTO_VALUE_TEXT_MAX])
{
    if (!isfinite(value)) {
        snprintf(text, PTO_VALUE_TEXT_MAX, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    if (value > -PLAIN_LIMIT && value < PLAIN_LIMIT && value == (double)(int64_t)value) {
        snprintf(text, PTO_VALUE_TEXT_MAX, "%.0f", value);
        return;
    }
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, PTO_VALUE_TEXT_MAX, "%.*g", digits, value);
        if ((wide ? strtod(text, NULL) : strtof(text, NULL)) == value)
            return;
    }
}

const char *pto_dtype_format(unsigned dtype, uint64_t bits, char text[PTO_VALUE_TEXT_MAX])
{
    if (isa_dtype_is_signed(dtype))
        snprintf(text, PTO_VALUE_TEXT_MAX, "%" PRId64, (int64_t)num_integer_value(dtype, bits));
    else if (isa_dtype_is_unsigned(dtype))
        snprintf(text, PTO_VALUE_TEXT_MAX, "%" PRIu64, bits & num_mask(dtype));
    else
        format_real(pto_dtype_value(dtype, bits), dtype == PTO_FP64, text);
    return text;
}

static char *join(char (*cells)[PTO_VALUE_TEXT_MAX], size_t count, unsigned columns, int width)
{
    char *text = malloc(count * (width + sizeof(" [],\n")) + 1), *end = text;

    for (size_t i = 0; text && i < count; i++)
        end += sprintf(end, "%s%*s%s",
                       !i            ? "[["
                       : i % columns ? " "
                                     : " [",
                       width, cells[i],
                       i + 1 == count      ? "]]"
                       : (i + 1) % columns ? ","
                                           : "],\n");
    return text;
}

int pto_elements_format(const struct pto_tile_info *tile, unsigned row, unsigned column,
                        unsigned rows, unsigned columns, char **text)
{
    size_t count = (size_t)rows * columns, width = 0;
    char(*cells)[PTO_VALUE_TEXT_MAX], *joined;

    if (!count || (uint64_t)row + rows > tile->rows || (uint64_t)column + columns > tile->columns)
        return pto_fail(-ERANGE, "a tile of %ux%u has no such part", tile->rows, tile->columns);
    cells = calloc(count, sizeof(*cells));
    if (!cells)
        return pto_fail_memory();
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = pto_element_bits(tile, row + i / columns, column + i % columns);
        size_t length = strlen(pto_dtype_format(pto_element_dtype(tile), bits, cells[i]));

        width = length > width ? length : width;
    }
    joined = join(cells, count, columns, (int)width);
    free(cells);
    if (!joined)
        return pto_fail_memory();
    *text = joined;
    return 0;
}
