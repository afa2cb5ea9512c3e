/* SPDX-License-Identifier: MIT */
/* One tile block of the upper layer, on its way from a call to a header. */
#ifndef LIBPTO_BUILDER_BLOCK_H
#define LIBPTO_BUILDER_BLOCK_H

#include "libpto/builder/builder.h"

#define BLOCK_TILES_MAX    (ISA_SOURCES_MAX + ISA_SHARED_BINDINGS)
#define BLOCK_COMMANDS_MAX (8 + 1 + ISA_SHARED_BINDINGS + ISA_SOURCES_MAX + ISA_RESULTS_MAX)

struct block {
    const struct isa_operation *operation;
    bool by_name; /* the call is pto_operation(), and not the operation's own function */
    uint8_t mask;
    uint32_t given; /* a bit for each option, whether the caller's or a default */
    uint32_t asked; /* those that are the caller's */
    uint32_t option[OPTION_COUNT];
    struct extent extent[AXES]; /* the caller's, and then the first result's */

    unsigned tile_count, shared_count;
    uint32_t tile[BLOCK_TILES_MAX];
    unsigned scalar_count;
    pto_scalar scalar[ISA_IOR_SOURCES];
    enum pto_gpr gpr[ISA_IOR_SOURCES];

    unsigned function; /* the BSTART's selector */
    bool canonicalize;
    unsigned lb_count;
    uint32_t lb[ISA_LBS]; /* the most, where an extent gives the value */
    struct extent lb_extent[ISA_LBS];
    uint8_t lb_omitted; /* a bit for each that the device takes from the source */

    unsigned result_count; /* Local */
    uint16_t capacity[ISA_RESULTS_MAX];
    struct isa_plan plan;
};

/* What a run of B.IOTs binds. */
struct bindings {
    uint8_t mask, source_count, result_count;
    uint8_t source[ISA_SOURCES_MAX], hand[ISA_RESULTS_MAX];
    uint16_t capacity[ISA_RESULTS_MAX];
};

struct commands {
    unsigned count;
    struct isa_insn insn[BLOCK_COMMANDS_MAX];
};

static inline bool block_has(const struct block *block, enum pto_option option)
{
    return block->given >> option & 1;
}

/* defaults.c: fills in the type, the dimensions and the function that the sources imply. */
bool block_take_defaults(struct pto_builder *b, struct block *block);
unsigned block_least_capacity(const struct pto_builder *b, unsigned dtype);
/* The source that has the block's type and shape; of a matrix product, its left factor. */
unsigned block_data_source(const struct block *block);
unsigned block_right_factor(const struct pto_builder *b, const struct block *block);

/* The empty value for a source that the block lacks, which the ISA's rules will then miss. */
static inline const struct value *block_source(const struct pto_builder *b,
                                               const struct block *block, unsigned index)
{
    return builder_value(b, index < block->tile_count ? block->tile[index] : 0);
}

/* extent.c: after the defaults, finds the dimensions that are known only at run time. */
bool block_take_extents(struct pto_builder *b, struct block *block);

/* commands.c. Each adds to `out`, or fails the builder. */
/* B.CATR, from PTO_BLOCK_* flags. */
void block_encode_control(struct pto_builder *b, unsigned flags, struct commands *out);
/* The BSTART, and all of the header but its B.IOTs. */
void block_encode_head(struct pto_builder *b, const struct block *block, struct commands *out);
void block_encode_bindings(struct pto_builder *b, const struct bindings *bindings,
                           struct commands *out);
void block_put(struct pto_builder *b, const struct commands *commands);

/* plan.c */
extern const struct isa_terms block_terms;
/* Finds the results' number and sizes, for which the ISA's rules accept the block. */
bool block_plan(struct pto_builder *b, struct block *block);

struct tile_text {
    char text[64];
};

/* Such as "FP32 16x64 (4096 B, mask 1111)". */
struct tile_text block_describe_tile(const struct isa_tile *tile);

#endif
