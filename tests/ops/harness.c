/* SPDX-License-Identifier: MIT */
#include "tests/ops/harness.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#define FILLER 0xa5
#define MARGIN 64 /* bytes before and after a view */

struct pto_device *device_on[SIDES];
struct pto_stream *stream_on[SIDES];
static uint64_t seed;
static char current_case[256];

int harness_open(void **state)
{
    seed = strtoull(getenv("PTO_TEST_SEED") ?: "1", NULL, 0);
    assert_ok(pto_device_open(getenv("PTO_DEVICE") ?: "emu,cores=3", &device_on[0]));
    assert_ok(pto_device_open("emu", &device_on[1]));
    for (unsigned side = 0; side < SIDES; side++) {
        const struct pto_stream_params params = {sizeof(params), side ? PTO_STREAM_DEFERRED : 0,
                                                 .cores = side};

        assert_ok(pto_stream_new(device_on[side], &params, &stream_on[side]));
    }
    print_message("comparing %s with emu on one core, from seed %" PRIu64 "\n",
                  pto_device_get_info(device_on[0])->name, seed);
    return 0;
}

int harness_close(void **state)
{
    for (unsigned side = 0; side < SIDES; side++) {
        pto_stream_free(stream_on[side]);
        pto_device_close(device_on[side]);
    }
    return 0;
}

unsigned rounds(unsigned count)
{
    return pto_device_get_info(device_on[0])->embedded ? count : (count + 7) / 8;
}

uint64_t random_below(uint64_t end)
{
    return next_random(&seed) % end;
}

double random_between(double low, double high)
{
    return low + (high - low) * ldexp((double)(next_random(&seed) >> 11), -53);
}

unsigned random_float_type(void)
{
    static const unsigned types[] = {PTO_FP32, PTO_FP32, PTO_FP16, PTO_BF16};

    return RANDOM_OF(types);
}

void describe_case(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(current_case, sizeof(current_case), format, arguments);
    va_end(arguments);
}

struct shape shape_of(const uint64_t *sizes, unsigned rank)
{
    struct shape shape = {{1, 1, 1, 1}, rank};

    memcpy(shape.size + PTO_RANK_MAX - rank, sizes, rank * sizeof(*sizes));
    return shape;
}

struct shape random_shape(uint64_t elements)
{
    struct shape shape = {{1, 1, 1, 1}, 1 + random_below(PTO_RANK_MAX)};
    unsigned first = random_below(shape.rank);

    for (unsigned i = 0; i < shape.rank; i++) {
        uint64_t edge = UINT64_C(2) << random_below(12);
        uint64_t size = random_below(2) ? edge - 1 + random_below(3) : 1 + random_below(2 * edge);

        while (size > elements)
            size = 1 + random_below(elements);
        shape.size[PTO_RANK_MAX - 1 - (first + i) % shape.rank] = size;
        elements /= size;
    }
    return shape;
}

struct shape random_broadcast(struct shape shape)
{
    if (random_below(2))
        return shape;
    for (unsigned i = 0; i < PTO_RANK_MAX; i++)
        shape.size[i] = random_below(2) ? shape.size[i] : 1;
    while (shape.rank && shape.size[PTO_RANK_MAX - shape.rank] == 1)
        shape.rank--;
    return shape;
}

static uint64_t blocks_along(const struct pto_tensor *tensor, unsigned dimension)
{
    return tensor->shape[dimension] /
           (dimension == tensor->rank - 1 ? pto_type_block_elements(tensor->type) : 1);
}

/* Chooses the strides and the offset, and gives the size of the buffer. */
static size_t lay_out(struct pto_tensor *tensor, enum layout layout)
{
    unsigned order[PTO_RANK_MAX], rank = tensor->rank;
    int64_t block = pto_type_block_bytes(tensor->type), stride = block;

    if (layout == ANY_LAYOUT && random_below(2))
        layout = random_below(2) ? DENSE : DENSE_ROWS;
    for (unsigned i = 0; i < rank; i++) {
        unsigned fixed = layout == DENSE || !i ? i : layout == DENSE_ROWS;
        unsigned other = fixed + random_below(i + 1 - fixed);

        order[i] = other == i ? 0 : order[other];
        order[other] = rank - 1 - i;
    }
    tensor->offset = MARGIN;
    for (unsigned i = 0; i < rank; i++) {
        bool is_free = layout == ANY_LAYOUT || (layout == DENSE_ROWS && i);
        int64_t count = (int64_t)blocks_along(tensor, order[i]);

        if (is_free && !random_below(3))
            stride += block * (1 + (int64_t)random_below(3));
        tensor->stride[order[i]] = stride;
        if (is_free && count && !random_below(6)) {
            tensor->stride[order[i]] = -stride;
            tensor->offset += stride * (count - 1);
        }
        stride *= count;
    }
    return stride + 2 * MARGIN;
}

struct array array_new(unsigned type, struct shape shape, enum layout layout)
{
    struct array array = {type, shape,
                          shape.size[0] * shape.size[1] * shape.size[2] * shape.size[3]};
    struct pto_tensor tensor = {.type = type, .rank = shape.rank};

    memcpy(tensor.shape, shape.size + PTO_RANK_MAX - shape.rank, shape.rank * sizeof(uint64_t));

    size_t size = lay_out(&tensor, layout);

    for (unsigned side = 0; side < SIDES; side++) {
        assert_ok(pto_buffer_new(device_on[side], size, 0, &tensor.buffer));
        memset(pto_buffer_get_data(tensor.buffer), FILLER, size);
        array.on[side] = tensor;
    }
    array.values = calloc(array.count + 1, sizeof(double));
    assert_non_null(array.values);
    return array;
}

struct array array_random(unsigned type, struct shape shape, enum layout layout, double range)
{
    struct array array = array_new(type, shape, layout);

    for (size_t i = 0; i < array.count; i++)
        array_set(&array, i, random_between(-range, range));
    return array;
}

void array_free(struct array *array)
{
    for (unsigned side = 0; side < SIDES; side++)
        pto_buffer_free(array->on[side].buffer);
    free(array->values);
}

static size_t offset_of(const struct pto_tensor *tensor, size_t index)
{
    size_t offset = tensor->offset;

    for (unsigned i = tensor->rank; i-- > 0;) {
        uint64_t count = blocks_along(tensor, i);

        offset += index % count * tensor->stride[i];
        index /= count;
    }
    return offset;
}

const void *array_bytes(const struct array *array, unsigned side, size_t index)
{
    return (char *)pto_buffer_get_data(array->on[side].buffer) + offset_of(array->on, index);
}

void array_write(struct array *array, size_t index, const void *bytes)
{
    size_t offset = offset_of(array->on, index), size = pto_type_block_bytes(array->type);

    for (unsigned side = 0; side < SIDES; side++)
        memcpy((char *)pto_buffer_get_data(array->on[side].buffer) + offset, bytes, size);
}

static bool is_integer(unsigned type)
{
    return type >= PTO_S64;
}

static double round_to_bits(double value, int precision, int least_exponent, double greatest)
{
    if (!isfinite(value) || value == 0)
        return value;

    int unit = (ilogb(value) > least_exponent ? ilogb(value) : least_exponent) - precision + 1;
    double rounded = ldexp(nearbyint(ldexp(value, -unit)), unit);

    return fabs(rounded) > greatest ? copysign(INFINITY, value) : rounded;
}

union bits {
    uint64_t integer;
    double fp64;
    float fp32;
};

static double decode(unsigned type, union bits bits)
{
    unsigned unused = 64 - pto_dtype_bits(type);
    int exponent = (int)(bits.integer >> 10 & 31), fraction = (int)(bits.integer & 1023);

    if (is_integer(type))
        return type >= PTO_U64 ? (double)(bits.integer << unused >> unused)
                               : (double)((int64_t)(bits.integer << unused) >> unused);
    if (type == PTO_FP16)
        return (bits.integer >> 15 ? -1 : 1) * (exponent == 31 ? (fraction ? NAN : INFINITY)
                                                : exponent ? ldexp(1024 + fraction, exponent - 25)
                                                           : ldexp(fraction, -24));
    bits.integer <<= type == PTO_BF16 ? 16 : 0;
    return type == PTO_FP64 ? bits.fp64 : bits.fp32;
}

/* The type holds the value, unless it is an integer type, which wraps. */
static union bits encode(unsigned type, double value)
{
    union bits bits = {0};

    if (is_integer(type)) {
        bits.integer = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    } else if (type == PTO_FP64) {
        bits.fp64 = value;
    } else if (type != PTO_FP16) {
        bits.fp32 = (float)value;
        bits.integer >>= type == PTO_BF16 ? 16 : 0;
    } else if (!isfinite(value)) {
        bits.integer = isnan(value) ? 0x7e00 : value < 0 ? 0xfc00 : 0x7c00;
    } else {
        int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);

        bits.integer = (signbit(value) ? 0x8000 : 0) + ((exponent + 14) << 10) +
                       (int)ldexp(fabs(value), 10 - exponent);
    }
    return bits;
}

double round_to(unsigned type, double value)
{
    if (is_integer(type))
        return decode(type, encode(type, value));
    if (type == PTO_FP16)
        return round_to_bits(value, 11, -14, 65504);
    if (type == PTO_BF16)
        return round_to_bits(value, 8, -126, FLT_MAX);
    return type == PTO_FP64 ? value : (float)value;
}

void array_set(struct array *array, size_t index, double value)
{
    union bits bits =
        encode(array->type, is_integer(array->type) ? value : round_to(array->type, value));

    array->values[index] = decode(array->type, bits);
    array_write(array, index, &bits);
}

void array_add_edges(struct array *array)
{
    static const double edges[] = {0.0, INFINITY, NAN, FLT_MAX, FLT_MIN, 0x1p-149, 65504, 0.5, 1};

    for (size_t i = random_below(8); i < array->count; i += 1 + random_below(15)) {
        double size = random_below(2) ? RANDOM_OF(edges) : exp2(random_between(-140, 127));

        array_set(array, i, random_below(2) ? size : -size);
    }
}

double array_at(const struct array *array, size_t i, size_t j, size_t k, size_t l)
{
    const size_t at[] = {i, j, k, l};
    size_t index = 0;

    for (unsigned d = 0; d < PTO_RANK_MAX; d++)
        index = index * array->shape.size[d] + (array->shape.size[d] > 1 ? at[d] : 0);
    return array->values[index];
}

double array_like(const struct array *array, struct shape shape, size_t index)
{
    size_t row = index / shape.size[3], matrix = row / shape.size[2];

    return array_at(array, matrix / shape.size[1], matrix % shape.size[1], row % shape.size[2],
                    index % shape.size[3]);
}

void array_collect(struct array *array)
{
    size_t size = pto_buffer_get_size(array->on[0].buffer),
           bytes = pto_type_block_bytes(array->type);
    size_t blocks = array->count / pto_type_block_elements(array->type);
    uint8_t *rest = malloc(size);

    assert_non_null(rest);
    for (unsigned side = 0; side < SIDES; side++)
        if (pto_stream_wait(stream_on[side], PTO_FOREVER))
            fail_msg("%s: %s", current_case, pto_last_error());
    memcpy(rest, pto_buffer_get_data(array->on[0].buffer), size);
    if (memcmp(rest, pto_buffer_get_data(array->on[1].buffer), size) != 0)
        fail_msg("%s: the two sides differ", current_case);
    for (size_t i = 0; i < blocks; i++) {
        uint8_t *element = rest + offset_of(array->on, i);
        union bits bits = {0};

        if (blocks == array->count) {
            memcpy(&bits, element, bytes);
            array->values[i] = decode(array->type, bits);
        }
        memset(element, FILLER, bytes);
    }
    for (size_t i = 0; i < size; i++)
        if (rest[i] != FILLER)
            fail_msg("%s: byte %zu, outside the view, has changed", current_case, i);
    free(rest);
}

void assert_near(const struct array *array, size_t index, double expected, double tolerance)
{
    double got = array->values[index], slack = isfinite(expected) ? tolerance : 0;
    double low = expected - slack, high = expected + slack;

    /* A narrower result is the FP32 one, rounded. */
    if (array->type == PTO_FP16 || array->type == PTO_BF16) {
        low = (float)low;
        high = (float)high;
    }
    if (isnan(expected)
            ? !isnan(got)
            : !(got >= round_to(array->type, low) && got <= round_to(array->type, high)))
        fail_msg("%s: element %zu of %s %" PRIu64 "x%" PRIu64 "x%" PRIu64 "x%" PRIu64
                 " is %.9g, and not within %.3g of %.9g",
                 current_case, index, pto_type_name(array->type), array->shape.size[0],
                 array->shape.size[1], array->shape.size[2], array->shape.size[3], got, tolerance,
                 expected);
}
