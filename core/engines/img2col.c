/* SPDX-License-Identifier: MIT */
#include "isa/ops/img2col.h"
#include "core/engines/elements.h"

/* A row of the matrix: an image, and where in it the filter's first tap falls. */
struct output {
    uint64_t image; /* batch and depth */
    int64_t y, x;
};

/* A column of the matrix: a channel, and a tap's distance from the first. */
struct tap {
    uint64_t group, channel;
    int64_t y, x;
};

static struct output output_of(const struct isa_feature_map *map, const struct isa_img2col *matrix,
                               uint32_t row)
{
    uint32_t line = row / matrix->output_width;

    return (struct output){
        .image = line / matrix->output_height,
        .y = (int64_t)(line % matrix->output_height) * map->stride_height - map->pad_top,
        .x = (int64_t)(row % matrix->output_width) * map->stride_width - map->pad_left,
    };
}

static struct tap tap_of(const struct isa_feature_map *map, uint32_t column)
{
    uint32_t position = column / map->channels_per_group, line = position / map->filter_width;

    return (struct tap){
        .group = line / map->filter_height,
        .channel = column % map->channels_per_group,
        .y = (int64_t)(line % map->filter_height) * map->dilation_height,
        .x = (int64_t)(position % map->filter_width) * map->dilation_width,
    };
}

/* The feature map's element under a tap, or -1 where that is padding. */
static int64_t locate(const struct isa_feature_map *map, struct output output, struct tap tap)
{
    int64_t y = output.y + tap.y, x = output.x + tap.x;
    uint64_t plane = output.image * map->channel_groups + tap.group;

    if (tap.group * map->channels_per_group + tap.channel >= map->logical_channels || y < 0 ||
        y >= map->height || x < 0 || x >= map->width)
        return -1;
    return ((plane * map->height + y) * map->width + x) * map->channels_per_group + tap.channel;
}

/* The feature map lies over the whole payload, so it may reach beyond the valid region. */
static bool defined(const struct isa_tile *tile, uint32_t index)
{
    return (tile->flags & ISA_TILE_PADDED) || (index / tile->columns < tile->valid_rows &&
                                               index % tile->columns < tile->valid_columns);
}

enum isa_rule core_engine_img2col(struct core_work *work)
{
    const struct isa_feature_map *map = work->in->feature_map;
    const struct core_tile *source = &work->source[0], *result = &work->result[0];
    struct isa_img2col matrix = isa_img2col_matrix(map);
    uint16_t first_row = work->in->gpr[0], first_column = work->in->gpr[1];

    work->cost += core_tile_valid_count(result) * 2 * CORE_COST_MOVE;
    for (unsigned r = 0; r < result->desc.valid_rows; r++) {
        struct output output = output_of(map, &matrix, first_row + r);

        for (unsigned c = 0; c < result->desc.valid_columns; c++) {
            int64_t index = locate(map, output, tap_of(map, first_column + c));

            if (index >= 0 && !defined(&source->desc, index))
                return ISA_RULE_OPERAND_UNDEFINED;
            core_tile_put(result, r, c,
                          index < 0 ? map->padding
                                    : num_load(source->data, core_tile_bits(source), index));
        }
    }
    return ISA_OK;
}
