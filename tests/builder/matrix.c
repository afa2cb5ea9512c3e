/* SPDX-License-Identifier: MIT */
#include "tests/builder/matrix.h"

#include <math.h>
#include <stdlib.h>

#define GAP_BYTE 0xa5

struct pto_kernels *kernels_on[SIDES];
struct pto_device *kernels_device_on[SIDES];

int sides_open(void **state)
{
    assert_ok(pto_device_open(getenv("PTO_DEVICE") ?: "emu", &kernels_device_on[0]));
    assert_ok(pto_device_open("emu", &kernels_device_on[1]));
    for (unsigned side = 0; side < SIDES; side++)
        assert_ok(pto_kernels_new(kernels_device_on[side], side, &kernels_on[side]));
    print_message("comparing %s with emu on one core\n",
                  pto_device_get_info(kernels_device_on[0])->name);
    return 0;
}

int sides_close(void **state)
{
    for (unsigned side = 0; side < SIDES; side++) {
        pto_kernels_free(kernels_on[side]);
        pto_device_close(kernels_device_on[side]);
    }
    return 0;
}

static double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);

    return bits >> 15 ? -size : size;
}

/* Towards zero. */
static uint16_t to_half(double value)
{
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    unsigned size =
        isinf(value) ? 0x7c00 : ((exponent + 14) << 10) + (int)ldexp(fabs(value), 10 - exponent);

    return (signbit(value) ? 0x8000 : 0) | size;
}

union word {
    uint32_t bits;
    float real;
};

static uint32_t encode(enum pto_dtype dtype, double value)
{
    union word word = {.real = (float)value};

    if (dtype == PTO_FP32 || dtype == PTO_BF16)
        return word.bits >> (32 - pto_dtype_bits(dtype));
    return dtype == PTO_FP16 ? to_half(value) : (uint32_t)(int32_t)value;
}

static double decode(enum pto_dtype dtype, uint32_t bits)
{
    if (dtype == PTO_FP32 || dtype == PTO_BF16)
        return (union word){bits << (32 - pto_dtype_bits(dtype))}.real;
    return dtype == PTO_FP16 ? from_half(bits) : dtype == PTO_S8 ? (int8_t)bits : (int32_t)bits;
}

static size_t element_size(const struct matrix *matrix)
{
    return pto_dtype_bits(matrix->dtype) / 8;
}

static uint8_t *element(const struct matrix *matrix, unsigned side, size_t row, size_t column)
{
    return (uint8_t *)pto_buffer_get_data(matrix->buffer[side]) + row * matrix->stride +
           column * element_size(matrix);
}

static void read_element(struct matrix *matrix, size_t row, size_t column)
{
    uint32_t bits = 0;

    memcpy(&bits, element(matrix, 0, row, column), element_size(matrix));
    matrix->values[row * matrix->columns + column] = decode(matrix->dtype, bits);
}

void matrix_set(struct matrix *matrix, size_t row, size_t column, double value)
{
    uint32_t bits = encode(matrix->dtype, value);

    for (unsigned side = 0; side < SIDES; side++)
        memcpy(element(matrix, side, row, column), &bits, element_size(matrix));
    read_element(matrix, row, column);
}

struct matrix matrix_new(enum pto_dtype dtype, size_t rows, size_t columns, size_t gap,
                         double range)
{
    static uint64_t seed;
    struct matrix matrix = {dtype, rows, columns, .values = calloc(rows * columns, sizeof(double))};

    matrix.stride = (columns + gap) * element_size(&matrix);
    for (unsigned side = 0; side < SIDES; side++) {
        assert_ok(
            pto_buffer_new(kernels_device_on[side], rows * matrix.stride, 0, &matrix.buffer[side]));
        memset(element(&matrix, side, 0, 0), GAP_BYTE, rows * matrix.stride);
        matrix.on[side] = (struct pto_matrix){pto_buffer_get_address(matrix.buffer[side]),
                                              gap ? matrix.stride : 0};
    }
    for (size_t row = 0; row < rows && range; row++)
        for (size_t column = 0; column < columns; column++)
            matrix_set(&matrix, row, column, (int32_t)next_random(&seed) * 0x1p-31 * range);
    return matrix;
}

void matrix_free(struct matrix *matrix)
{
    for (unsigned side = 0; side < SIDES; side++)
        pto_buffer_free(matrix->buffer[side]);
    free(matrix->values);
}

void matrix_collect(struct matrix *matrix)
{
    assert_int_equal(
        memcmp(element(matrix, 0, 0, 0), element(matrix, 1, 0, 0), matrix->rows * matrix->stride),
        0);
    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t column = 0; column < matrix->columns; column++)
            read_element(matrix, row, column);
        for (uint8_t *gap = element(matrix, 0, row, matrix->columns);
             gap < element(matrix, 0, row + 1, 0); gap++)
            assert_int_equal(*gap, GAP_BYTE);
    }
}

void assert_close(const struct matrix *matrix, size_t row, size_t column, double expected,
                  double tolerance)
{
    double found = matrix_at(matrix, row, column);

    if (matrix->dtype == PTO_FP16)
        tolerance += fabs(expected) * 0x1p-11 + 0x1p-25;
    else if (matrix->dtype == PTO_BF16)
        tolerance += fabs(expected) * 0x1p-8;
    if (found != expected && !(fabs(found - expected) <= tolerance) &&
        !(isnan(found) && isnan(expected)))
        fail_msg("%s %zux%zu at %zu, %zu: %.9g is not within %.3g of %.9g",
                 pto_dtype_name(matrix->dtype), matrix->rows, matrix->columns, row, column, found,
                 tolerance, expected);
}
