/* SPDX-License-Identifier: MIT */
#include "isa/ops/img2col.h"
#include "isa/ops/schema.h"

#define LAYOUT_NDC1HWC0 1

static uint32_t outputs(uint32_t padded, uint32_t filter, uint32_t stride, uint32_t dilation)
{
    uint32_t receptive = dilation * (filter - 1) + 1;

    return padded < receptive ? 0 : (padded - receptive) / stride + 1;
}

struct isa_img2col isa_img2col_matrix(const struct isa_feature_map *map)
{
    uint32_t height = outputs(map->height + map->pad_top + map->pad_bottom, map->filter_height,
                              map->stride_height, map->dilation_height);
    uint32_t width = outputs(map->width + map->pad_left + map->pad_right, map->filter_width,
                             map->stride_width, map->dilation_width);

    return (struct isa_img2col){
        .output_height = height,
        .output_width = width,
        .rows = (uint64_t)map->batches * map->depth * height * width,
        .columns = (uint64_t)map->channel_groups * map->filter_height * map->filter_width *
                   map->channels_per_group,
    };
}

static bool fields_legal(const struct isa_feature_map *map)
{
    bool extents = map->batches && map->depth && map->channel_groups && map->height && map->width &&
                   map->channels_per_group && map->logical_channels;
    bool filter = map->filter_height && map->filter_width && map->stride_height &&
                  map->stride_width && map->dilation_height && map->dilation_width;

    return extents && filter && !map->transposed && !map->reserved &&
           map->layout <= LAYOUT_NDC1HWC0 && (map->layout == LAYOUT_NDC1HWC0 || map->depth == 1) &&
           map->logical_channels <= (uint32_t)map->channel_groups * map->channels_per_group;
}

static bool fits_in(const struct isa_feature_map *map, const struct isa_tile *source)
{
    uint64_t planes = (uint64_t)map->batches * map->depth * map->channel_groups;
    uint64_t plane = (uint64_t)map->height * map->width * map->channels_per_group;

    return plane <= (uint64_t)source->rows * source->columns / planes;
}

static bool window_fits(const struct isa_operands *in, struct isa_shape shape)
{
    struct isa_img2col matrix = isa_img2col_matrix(in->feature_map);
    uint16_t row = isa_gpr_known(in, 0) ? in->gpr[0] : 0;
    uint16_t column = isa_gpr_known(in, 1) ? in->gpr[1] : 0;

    return row + shape.valid_rows <= matrix.rows && column + shape.valid_columns <= matrix.columns;
}

static enum isa_rule check_feature_map(const struct isa_operands *in, struct isa_shape shape)
{
    return isa_require(in->feature_map, ISA_RULE_NO_FEATURE_MAP)
            ?: isa_require(fields_legal(in->feature_map), ISA_RULE_FEATURE_MAP_FIELD)
            ?: isa_require(fits_in(in->feature_map, in->source[0]), ISA_RULE_FEATURE_MAP_SIZE)
            ?: isa_require(window_fits(in, shape), ISA_RULE_FEATURE_MAP_WINDOW);
}

static enum isa_rule plan_img2col(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    struct isa_shape shape = isa_block_shape(in);
    enum isa_rule rule =
        isa_check_dimensions(in)
            ?: isa_check_row_major(in->source[0], header->dtype)
            ?: (in->feature_map_unknown ? ISA_OK : check_feature_map(in, shape))
            ?: isa_describe_result(header, &plan->result[0], header->dtype, shape);

    plan->result[0].flags |= ISA_TILE_MATRIX;
    return rule;
}

const struct isa_schema isa_schema_img2col = {isa_check_usual_header, plan_img2col};
