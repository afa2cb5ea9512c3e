/* SPDX-License-Identifier: MIT */
/* TEXTRACT and TINSERT at every offset, and TIMG2COL against a direct convolution. */
#include <string.h>

#include "core/numerics/packed.h"
#include "tests/tiles/script.h"

#define ROWS         5
#define COLUMNS      6
#define PART_ROWS    2
#define PART_COLUMNS 3

static const enum isa_dtype types[] = {ISA_S4X2, ISA_U8, ISA_BF16, ISA_FP32, ISA_S64};

static uint64_t element(unsigned bits, unsigned salt, unsigned row, unsigned column)
{
    return (salt * 64 + row * 8 + column + 1) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static void load_elements(struct script *script, struct block block, unsigned salt)
{
    unsigned bits = isa_dtype_bits(block.type), pitch = (block.columns * bits + 7) / 8 * 8 / bits;
    uint64_t values[ROWS * COLUMNS] = {0};

    for (unsigned r = 0; r < block.rows; r++)
        for (unsigned c = 0; c < block.columns; c++)
            num_store(values, bits, r * pitch + c, element(bits, salt, r, c));
    block.width = 8;
    block.size = 512;
    script_load(script, block, values);
}

static bool inside(uint64_t row, uint64_t column)
{
    return row <= ROWS - PART_ROWS && column <= COLUMNS - PART_COLUMNS;
}

static void extract_at(struct script *script, enum isa_dtype type, const char *layout, uint64_t row,
                       uint64_t column)
{
    load_elements(script, (struct block){0, type, ROWS, COLUMNS, .datr = layout}, 0);
    script_add(script,
               (struct block){
                   ISA_OP_TEXTRACT, type, PART_ROWS, PART_COLUMNS, 4, .gprs = 2, {row, column}});
    assert_int_equal(script_run(script), inside(row, column) ? ISA_OK : ISA_RULE_EXTRACT_WINDOW);
    for (unsigned r = 0; r < PART_ROWS && inside(row, column); r++)
        for (unsigned c = 0; c < PART_COLUMNS; c++)
            assert_int_equal(script_result(script, r, c),
                             element(isa_dtype_bits(type), 0, row + r, column + c));
}

static void insert_at(struct script *script, enum isa_dtype type, const char *layout, uint64_t row,
                      uint64_t column)
{
    unsigned bits = isa_dtype_bits(type);

    load_elements(script, (struct block){0, type, ROWS, COLUMNS}, 0);
    load_elements(script, (struct block){0, type, PART_ROWS, PART_COLUMNS, .datr = layout}, 1);
    script_add(script, (struct block){ISA_OP_TINSERT, type, .size = 512, .gprs = 2, {row, column}});
    assert_int_equal(script_run(script), inside(row, column) ? ISA_OK : ISA_RULE_INSERT_WINDOW);
    for (unsigned r = 0; r < ROWS && inside(row, column); r++) {
        for (unsigned c = 0; c < COLUMNS; c++) {
            bool inserted = r - row < PART_ROWS && c - column < PART_COLUMNS;

            assert_int_equal(script_result(script, r, c),
                             inserted ? element(bits, 1, r - row, c - column)
                                      : element(bits, 0, r, c));
        }
    }
}

static void at_every_offset(struct script *script, typeof(insert_at) check)
{
    static const uint64_t offsets[] = {0, 1, 2, 3, 4, 0x10000, UINT64_C(1) << 32, UINT64_MAX};

    for (unsigned t = 0; t < COUNT(types) * 2; t++)
        for (unsigned r = 0; r < COUNT(offsets); r++)
            for (unsigned c = 0; c < COUNT(offsets); c++)
                check(script, types[t / 2], t % 2 ? "ND2DN" : NULL, offsets[r], offsets[c]);
}

static void textract_at_every_offset(void **state)
{
    at_every_offset(*state, extract_at);
}

static void tinsert_at_every_offset(void **state)
{
    at_every_offset(*state, insert_at);
}

#define ELEMENTS_MAX 2048
#define OUTPUTS_MAX  512
#define WINDOW       16

/* The input and the filter as a framework holds them, in no packed order. */
static int32_t pixel(const struct isa_feature_map *map, int image, int channel, int y, int x)
{
    if (y < 0 || y >= map->height || x < 0 || x >= map->width || channel >= map->logical_channels)
        return (int32_t)map->padding;
    return (image * 131 + channel * 71 + y * 29 + x * 7) % 97 - 48;
}

static int32_t weight(int channel, int y, int x)
{
    return (channel * 37 + y * 11 + x * 5) % 23 - 11;
}

static int32_t convolve_at(const struct isa_feature_map *map, int image, int y, int x)
{
    int32_t sum = 0;

    for (int channel = 0; channel < map->channel_groups * map->channels_per_group; channel++)
        for (int i = 0; i < map->filter_height; i++)
            for (int j = 0; j < map->filter_width; j++)
                sum +=
                    weight(channel, i, j) * pixel(map, image, channel, y + i * map->dilation_height,
                                                  x + j * map->dilation_width);
    return sum;
}

/* Slides the filter while it fits in the padded image. Returns the number of outputs. */
static unsigned convolve(const struct isa_feature_map *map, int32_t *outputs)
{
    int last_y =
        map->height + map->pad_bottom - 1 - (map->filter_height - 1) * map->dilation_height;
    int last_x = map->width + map->pad_right - 1 - (map->filter_width - 1) * map->dilation_width;
    unsigned count = 0;

    for (int image = 0; image < map->batches * map->depth; image++)
        for (int y = -map->pad_top; y <= last_y; y += map->stride_height)
            for (int x = -map->pad_left; x <= last_x; x += map->stride_width)
                outputs[count++] = convolve_at(map, image, y, x);
    return count;
}

/* The channels that fill the last group hold rubbish, which TIMG2COL must not pass on. */
static void pack_input(const struct isa_feature_map *map, int32_t *packed)
{
    int per_group = map->channels_per_group;

    for (int image = 0; image < map->batches * map->depth; image++)
        for (int first = 0; first < map->channel_groups * per_group; first += per_group)
            for (int at = 0; at < map->height * map->width; at++)
                for (int channel = first; channel < first + per_group; channel++)
                    *packed++ = channel < map->logical_channels
                                    ? pixel(map, image, channel, at / map->width, at % map->width)
                                    : 9999;
}

static unsigned pack_filter(const struct isa_feature_map *map, int32_t *packed)
{
    int per_group = map->channels_per_group;
    unsigned count = 0;

    for (int first = 0; first < map->channel_groups * per_group; first += per_group)
        for (int i = 0; i < map->filter_height; i++)
            for (int j = 0; j < map->filter_width; j++)
                for (int channel = first; channel < first + per_group; channel++)
                    packed[count++] = weight(channel, i, j);
    return count;
}

static enum isa_rule take_window(struct script *script, const int32_t *input, unsigned m,
                                 unsigned k, unsigned rows, unsigned columns)
{
    script_load(script, (struct block){0, ISA_S32, 1, ELEMENTS_MAX, .size = ISA_TILE_MAX}, input);
    /* Only the low 16 bits of a position count. */
    script_add(
        script,
        (struct block){
            ISA_OP_TIMG2COL, ISA_S32, rows, columns, WINDOW, 1024, .gprs = 2, {m + 0x30000, k}});
    return script_run(script);
}

static void check_convolution(struct script *script, const struct isa_feature_map *map)
{
    int32_t input[ELEMENTS_MAX] = {0}, filter[ELEMENTS_MAX], direct[OUTPUTS_MAX],
            sums[OUTPUTS_MAX] = {0};
    unsigned outputs = convolve(map, direct), taps = pack_filter(map, filter);

    pack_input(map, input);
    script->rig->launch.has_feature_map = true;
    script->rig->launch.feature_map = *map;
    for (unsigned m = 0; m < outputs; m += WINDOW) {
        for (unsigned k = 0; k < taps; k += WINDOW) {
            unsigned rows = outputs - m < WINDOW ? outputs - m : WINDOW;
            unsigned columns = taps - k < WINDOW ? taps - k : WINDOW;

            assert_int_equal(take_window(script, input, m, k, rows, columns), ISA_OK);
            for (unsigned i = 0; i < rows * columns; i++)
                sums[m + i / columns] += filter[k + i % columns] *
                                         (int32_t)script_result(script, i / columns, i % columns);
        }
    }
    assert_memory_equal(sums, direct, outputs * sizeof(*sums));
    assert_true(script_tile(script, 1)->desc.flags & ISA_TILE_MATRIX);
    assert_int_equal(take_window(script, input, outputs - 1, 0, 2, 1), ISA_RULE_FEATURE_MAP_WINDOW);
    assert_int_equal(take_window(script, input, 0, taps - 1, 1, 2), ISA_RULE_FEATURE_MAP_WINDOW);
}

static void timg2col_gives_a_direct_convolution(void **state)
{
    /* Padding value, layout; N, D, C1, H, W, C0; filter; stride; dilation; pads; channels. */
    static const struct isa_feature_map maps[] = {
        {0, 0, 0, 1, 1, 1, 5, 5, 4, 3, 3, 1, 1, 1, 1, 0, 0, 0, 0, 4},
        {0, 0, 0, 2, 1, 2, 6, 7, 4, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1, 7},
        {-3, 0, 0, 2, 1, 3, 9, 8, 2, 2, 3, 2, 3, 3, 2, 2, 0, 1, 3, 5},
        {5, 1, 0, 2, 3, 2, 4, 5, 3, 3, 1, 1, 2, 1, 1, 0, 2, 2, 0, 4},
    };

    for (unsigned i = 0; i < COUNT(maps); i++)
        check_convolution(*state, &maps[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(textract_at_every_offset),
        SCRIPT_TEST(tinsert_at_every_offset),
        SCRIPT_TEST(timg2col_gives_a_direct_convolution),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
