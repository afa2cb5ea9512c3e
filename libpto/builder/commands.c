/* SPDX-License-Identifier: MIT */
/* Encodes a tile block's header. */
#include "libpto/builder/block.h"

static void add(struct pto_builder *b, struct commands *out, enum isa_form_id form,
                const struct isa_field_value *fields, size_t count)
{
    if (builder_encode(b, &out->insn[out->count], form, fields, count))
        out->count++;
}

/* TLSU and CUBE have a form for each function, which is a part of its opcode. */
static enum isa_form_id start_form(enum isa_engine engine, unsigned function)
{
    enum isa_form_id first =
        engine == ISA_ENGINE_TLSU ? ISA_FORM_BSTART_TLOAD : ISA_FORM_BSTART_TMATMUL;
    struct isa_insn insn = {.bits = isa_forms[first].opcode | function << 20, .length = 4};
    uint8_t bytes[ISA_MAX_LENGTH];

    isa_insn_store(&insn, bytes);
    isa_decode(bytes, insn.length, &insn);
    return insn.form;
}

static void add_start(struct pto_builder *b, const struct block *block, struct commands *out)
{
    enum isa_engine engine = block->operation->engine;
    struct isa_field_value type = {ISA_F_DATA_TYPE, block->option[PTO_WITH_DTYPE]};

    if (engine == ISA_ENGINE_TLSU || engine == ISA_ENGINE_CUBE)
        add(b, out, start_form(engine, block->function), &type, 1);
    else
        add(b, out, ISA_FORM_BSTART_TEPL,
            FIELDS(type, {ISA_F_MODE, block->function >> 5},
                   {ISA_F_FUNCTION, block->function & 31}));
}

void block_encode_control(struct pto_builder *b, unsigned flags, struct commands *out)
{
    if (flags >= 2 * PTO_BLOCK_TRAP)
        builder_fail(b, -EINVAL, "%#x is not a set of PTO_BLOCK_* flags", flags);
    add(b, out, ISA_FORM_B_CATR,
        FIELDS({ISA_F_ATOMIC, !!(flags & PTO_BLOCK_ATOMIC)},
               {ISA_F_AQ, !!(flags & PTO_BLOCK_ACQUIRE)}, {ISA_F_RL, !!(flags & PTO_BLOCK_RELEASE)},
               {ISA_F_FAR, !!(flags & PTO_BLOCK_FAR)}, {ISA_F_DR, !!(flags & PTO_BLOCK_DR)},
               {ISA_F_TRAP, !!(flags & PTO_BLOCK_TRAP)}));
}

static const enum isa_field option_field[OPTION_COUNT] = {
    [PTO_WITH_RESULT_DTYPE] = ISA_F_DATA_TYPE,
    [PTO_WITH_LAYOUT] = ISA_F_LAYOUT,
    [PTO_WITH_PAD] = ISA_F_PAD,
    [PTO_WITH_COMPARE] = ISA_F_CMODE,
    [PTO_WITH_ROUNDING] = ISA_F_RMODE,
    [PTO_WITH_SATURATE] = ISA_F_SAT,
    [PTO_WITH_PRE_QUANT] = ISA_F_PRE_QUANT,
    [PTO_WITH_RELU] = ISA_F_RELU,
    [PTO_WITH_GROUP_N] = ISA_F_GROUP_N,
    [PTO_WITH_ROW_MAX] = ISA_F_ROW_MAX,
    [PTO_WITH_GROUP_MAX] = ISA_F_GROUP_MAX,
    [PTO_WITH_ROW_MAX_INIT] = ISA_F_ROW_MAX_INIT,
    [PTO_WITH_MAX_ABS] = ISA_F_MAX_ABS,
};

static size_t given_fields(const struct block *block, enum pto_option first, enum pto_option last,
                           struct isa_field_value *fields)
{
    size_t count = 0;

    for (enum pto_option option = first; option <= last; option++)
        if (block_has(block, option))
            fields[count++] = (struct isa_field_value){option_field[option], block->option[option]};
    return count;
}

static void add_attributes(struct pto_builder *b, const struct block *block, struct commands *out)
{
    struct isa_field_value fields[OPTION_COUNT];
    size_t count = given_fields(block, PTO_WITH_RESULT_DTYPE, PTO_WITH_SATURATE, fields);

    if (block->option[PTO_WITH_ATTRIBUTES])
        block_encode_control(b, block->option[PTO_WITH_ATTRIBUTES], out);
    if (block->canonicalize)
        fields[count++] = (struct isa_field_value){ISA_F_CANONICALIZE, 1};
    /* Decision 007: an encoded zero pads with zeros, where an omitted B.DATR would not. */
    if (count && !block_has(block, PTO_WITH_PAD) && (block->operation->datr & ISA_DATR_PAD) &&
        block->operation->id != ISA_OP_THISTOGRAM)
        fields[count++] = (struct isa_field_value){ISA_F_PAD, ISA_PAD_NULL};
    if (count)
        add(b, out, ISA_FORM_B_DATR, fields, count);

    count = given_fields(block, PTO_WITH_PRE_QUANT, PTO_WITH_MAX_ABS, fields);
    if (count || block->operation->engine == ISA_ENGINE_CUBE)
        add(b, out, ISA_FORM_B_FPATR, fields, count);
}

static void add_dimension(struct pto_builder *b, const struct block *block, unsigned lb,
                          struct commands *out)
{
    const struct extent *given = &block->lb_extent[lb];
    uint32_t extent = block->lb[lb];

    if (extent > UINT16_MAX)
        builder_fail(b, -EINVAL, "%u is too large a dimension: a tile has at most 8 KiB", extent);
    else if (given->varies)
        add(b, out, ISA_FORM_B_DIM_LB0 + lb,
            FIELDS({ISA_F_SRC0, given->gpr}, {ISA_F_IMM, given->offset}));
    else if (extent <= UINT8_MAX)
        add(b, out, ISA_FORM_C_B_DIMI, FIELDS({ISA_F_LB, lb}, {ISA_F_IMM, extent}));
    else
        add(b, out, ISA_FORM_B_DIM_LB0 + lb, FIELDS({ISA_F_IMM, extent}));
}

static unsigned size_code(unsigned capacity)
{
    return capacity ? __builtin_ctz(capacity / isa_tile_size_bytes(1)) + 1 : 0;
}

static void add_shared(struct pto_builder *b, unsigned id, unsigned mask, unsigned capacity,
                       struct commands *out)
{
    add(b, out, ISA_FORM_B_IOS,
        FIELDS({ISA_F_SHARED_ID, id}, {ISA_F_PE_MASK, mask}, {ISA_F_TSIZE, size_code(capacity)}));
}

void block_encode_head(struct pto_builder *b, const struct block *block, struct commands *out)
{
    add_start(b, block, out);
    add_attributes(b, block, out);
    for (unsigned lb = 0; lb < block->lb_count; lb++)
        if (!(block->lb_omitted >> lb & 1))
            add_dimension(b, block, lb, out);
    if (block->scalar_count)
        add(b, out, ISA_FORM_B_IOR,
            FIELDS({ISA_F_SRC0, block->gpr[0]}, {ISA_F_SRC1, block->gpr[1]},
                   {ISA_F_SRC2, block->gpr[2]}));
    for (unsigned i = 0; i < block->tile_count; i++) {
        const struct value *value = builder_value(b, block->tile[i]);

        if (value->is_shared)
            add_shared(b, value->shared_id, block->mask, 0, out);
    }
    if (block_has(block, PTO_WITH_SHARED))
        add_shared(b, block->option[PTO_WITH_SHARED], block->mask, block->capacity[0], out);
}

/* Sources go two to a B.IOT. The first result shares the last of those, and others stand alone. */
void block_encode_bindings(struct pto_builder *b, const struct bindings *bindings,
                           struct commands *out)
{
    static const enum isa_form_id forms[3][2] = {
        {ISA_FORM_B_IOT_DST, ISA_FORM_B_IOT_DST},
        {ISA_FORM_B_IOT_SRC, ISA_FORM_B_IOT_SRC_DST},
        {ISA_FORM_B_IOT_SRC2, ISA_FORM_B_IOT_SRC2_DST},
    };
    unsigned source = 0, result = 0;

    while (source < bindings->source_count || result < bindings->result_count) {
        struct isa_field_value fields[6] = {{ISA_F_PE_MASK, bindings->mask}};
        unsigned count = 1, sources = 0;

        for (; sources < 2 && source < bindings->source_count; sources++)
            fields[count++] =
                (struct isa_field_value){ISA_F_SRC_TILE0 + sources, bindings->source[source++]};

        bool has_result = source == bindings->source_count && result < bindings->result_count;

        if (has_result) {
            fields[count++] = (struct isa_field_value){ISA_F_DST_TILE, bindings->hand[result]};
            fields[count++] =
                (struct isa_field_value){ISA_F_TSIZE, size_code(bindings->capacity[result++])};
        }
        fields[count++] = (struct isa_field_value){
            ISA_F_LAST, source == bindings->source_count && result == bindings->result_count};
        add(b, out, forms[sources][has_result], fields, count);
    }
}

void block_put(struct pto_builder *b, const struct commands *commands)
{
    for (unsigned i = 0; i < commands->count; i++) {
        uint8_t bytes[ISA_MAX_LENGTH];

        isa_insn_store(&commands->insn[i], bytes);
        builder_append(b, bytes, commands->insn[i].length);
    }
}
