/* SPDX-License-Identifier: MIT */
#include "isa/ops/img2col.h"

#include <inttypes.h>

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

static enum isa_rule check_extents(struct isa_cause *cause, const struct isa_feature_map *map)
{
#define EXTENT(name)     \
    {                    \
#name, map->name \
    }
    const struct {
        const char *name;
        uint16_t value;
    } extents[] = {
        EXTENT(batches),          EXTENT(depth),         EXTENT(channel_groups),
        EXTENT(height),           EXTENT(width),         EXTENT(channels_per_group),
        EXTENT(logical_channels), EXTENT(filter_height), EXTENT(filter_width),
        EXTENT(stride_height),    EXTENT(stride_width),  EXTENT(dilation_height),
        EXTENT(dilation_width),
    };
#undef EXTENT

    for (size_t i = 0; i < sizeof(extents) / sizeof(extents[0]); i++)
        if (!extents[i].value)
            return isa_broken(cause, ISA_RULE_FEATURE_MAP_FIELD,
                              "the feature map's %s is 0, and must be at least 1", extents[i].name);
    return ISA_OK;
}

static enum isa_rule check_fields(struct isa_cause *cause, const struct isa_feature_map *map)
{
    const enum isa_rule rule = ISA_RULE_FEATURE_MAP_FIELD;

    if (map->transposed)
        return isa_broken(cause, rule, "the feature map is transposed, which TIMG2COL cannot read");
    if (map->reserved)
        return isa_broken(cause, rule, "the feature map's reserved field is %u, and must be 0",
                          map->reserved);
    if (map->layout > LAYOUT_NDC1HWC0)
        return isa_broken(cause, rule,
                          "the feature map's layout is %u, and the layouts are 0 and 1",
                          map->layout);
    if (map->layout != LAYOUT_NDC1HWC0 && map->depth > 1)
        return isa_broken(cause, rule,
                          "the feature map's depth is %u, and layout NC1HWC0 has a depth of 1",
                          map->depth);
    return check_extents(cause, map)
               ?: isa_require(cause,
                              map->logical_channels <=
                                  (uint32_t)map->channel_groups * map->channels_per_group,
                              rule, "the feature map has %u logical channels, in %u groups of %u",
                              map->logical_channels, map->channel_groups, map->channels_per_group);
}

static enum isa_rule check_size(const struct isa_operands *in)
{
    const struct isa_feature_map *map = in->feature_map;
    const struct isa_tile *source = in->source[0];
    uint64_t planes = (uint64_t)map->batches * map->depth * map->channel_groups;
    uint64_t plane = (uint64_t)map->height * map->width * map->channels_per_group;
    unsigned held = (unsigned)source->rows * source->columns;

    return isa_require(in->cause, plane <= held / planes, ISA_RULE_FEATURE_MAP_SIZE,
                       "the feature map has %" PRIu64 " x %" PRIu64 " elements, and %s holds %u",
                       planes, plane, ISA_SOURCE(in, source), held);
}

static enum isa_rule check_window(const struct isa_operands *in, struct isa_shape shape)
{
    struct isa_img2col matrix = isa_img2col_matrix(in->feature_map);
    uint16_t row = isa_gpr_known(in, 0) ? in->gpr[0] : 0;
    uint16_t column = isa_gpr_known(in, 1) ? in->gpr[1] : 0;

    return isa_require(
        in->cause,
        row + shape.valid_rows <= matrix.rows && column + shape.valid_columns <= matrix.columns,
        ISA_RULE_FEATURE_MAP_WINDOW,
        "a window of %ux%u at row %u and column %u leaves the feature map's matrix of %" PRIu64
        "x%" PRIu64,
        shape.valid_rows, shape.valid_columns, row, column, matrix.rows, matrix.columns);
}

static enum isa_rule check_feature_map(const struct isa_operands *in, struct isa_shape shape)
{
    if (!in->feature_map)
        return ISA_RULE_NO_FEATURE_MAP;
    return check_fields(in->cause, in->feature_map) ?: check_size(in) ?: check_window(in, shape);
}

static enum isa_rule plan_img2col(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_header *header = in->header;
    struct isa_shape shape = isa_block_shape(in);
    enum isa_rule rule =
        isa_check_dimensions(in)
            ?: isa_check_row_major(in, in->source[0], header->dtype)
            ?: (in->feature_map_unknown ? ISA_OK : check_feature_map(in, shape))
            ?: isa_describe_result(in, &plan->result[0], header->dtype, shape);

    plan->result[0].flags |= ISA_TILE_MATRIX;
    return rule;
}

const struct isa_schema isa_schema_img2col = {isa_check_usual_header, plan_img2col};
