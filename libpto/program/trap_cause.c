/* SPDX-License-Identifier: MIT */
/* Checks a trapped block again, on the saved state, to learn what its rule's id cannot say. */
#include "libpto/program/trap_cause.h"

#include <inttypes.h>
#include <string.h>

#include "isa/ops/cube.h"
#include "isa/ops/schema.h"
#include "isa/scalar.h"
#include "libpto/program/program.h"

struct scene {
    struct isa_cause *cause;
    const struct pto_program *program;
    const void *image;
    size_t size;
    struct isa_state_slot slot;
    struct isa_trap trap;

    struct isa_header header;
    struct isa_operands in;
    struct isa_tile source[ISA_SOURCES_MAX];
    const uint8_t *payload[ISA_SOURCES_MAX];
    struct isa_shared shared[ISA_SHARED_BINDINGS];
};

/* Copies the start of a section, and gives the whole. Zeros and no data if there is none. */
static struct isa_section read_section(const struct scene *scene, unsigned type, unsigned index,
                                       void *out, size_t size)
{
    struct isa_state_reader reader;
    struct isa_section section;

    memset(out, 0, size);
    if (!isa_state_open(&reader, scene->image, scene->size))
        return (struct isa_section){0};
    while (isa_state_next(&reader, &section)) {
        if (section.header.type == type && section.header.index == index &&
            section.header.size >= size) {
            memcpy(out, section.data, size);
            return section;
        }
    }
    return (struct isa_section){0};
}

static struct isa_state_pe read_pe(const struct scene *scene, unsigned pe)
{
    struct isa_state_pe saved;

    read_section(scene, ISA_SECTION_PE, pe, &saved, sizeof(saved));
    return saved;
}

static bool decode(const struct scene *scene, uint64_t address, struct isa_insn *insn,
                   enum isa_role *role)
{
    uint64_t offset = address - scene->slot.code_address;

    *insn = (struct isa_insn){.form = ISA_FORM_COUNT};
    return offset < scene->program->size &&
           !isa_block_decode(scene->program->code + offset, scene->program->size - offset, insn,
                             role);
}

static bool read_header(struct scene *scene)
{
    uint64_t at = scene->trap.block;
    struct isa_insn insn;
    enum isa_role role;

    if (!decode(scene, at, &insn, &role) || role != ISA_ROLE_START)
        return false;
    isa_header_open(&scene->header, &insn, at);
    while (decode(scene, at += insn.length, &insn, &role) &&
           (role == ISA_ROLE_HEADER || role == ISA_ROLE_NOTHING))
        if (isa_header_add(&scene->header, &insn))
            return false;
    return true;
}

static bool read_sources(struct scene *scene, unsigned pe)
{
    uint8_t selector[ISA_SOURCES_MAX];
    unsigned count = isa_operation_sources(&scene->header, selector);

    for (unsigned i = 0; i < count; i++) {
        struct isa_tile *tile = &scene->source[i];
        struct isa_section section = read_section(
            scene, ISA_SECTION_TILE, ISA_STATE_TILE_INDEX(pe, selector[i]), tile, sizeof(*tile));

        if (!isa_tile_well_formed(tile) || section.header.size < sizeof(*tile) + tile->capacity)
            return false;
        scene->in.source[i] = tile;
        scene->payload[i] = section.data + sizeof(*tile);
    }
    for (unsigned i = 0; i < scene->header.shared_count; i++) {
        struct isa_state_shared saved;

        if (read_section(scene, ISA_SECTION_SHARED, scene->header.shared[i].id, &saved,
                         sizeof(saved))
                .data &&
            !isa_tile_well_formed(&saved.tile))
            return false;
        scene->shared[i] = (struct isa_shared){saved.tile, saved.initialized, saved.published};
        scene->in.shared[i] = &scene->shared[i];
    }
    return true;
}

static bool read_operands(struct scene *scene, unsigned pe)
{
    const struct isa_registers registers = read_pe(scene, pe).registers;
    const struct isa_header *header = &scene->header;

    scene->in = (struct isa_operands){
        .header = header,
        .feature_map = scene->slot.has_feature_map ? &scene->slot.feature_map : NULL,
        .cause = scene->cause,
    };
    /* A block with no body is closed again by its fault, and its GPRs are as B.DIM read them. */
    for (unsigned lb = 0; lb < ISA_LBS; lb++)
        if (header->has & ISA_HAS_LB(lb))
            scene->in.lb[lb] = registers.block.flags & ISA_BLOCK_OPEN
                                   ? registers.block.lb[lb]
                                   : isa_header_dim(header, lb, registers.x[header->dim[lb].gpr]);
    for (unsigned i = 0; i < ISA_IOR_SOURCES; i++)
        scene->in.gpr[i] = registers.x[header->ior_source[i]];
    return read_sources(scene, pe);
}

/* A signed integer is sign-extended. */
static uint64_t element(const struct scene *scene, unsigned n, unsigned row, unsigned column)
{
    const struct isa_tile *tile = &scene->source[n];
    unsigned bits = isa_dtype_bits(tile->dtype), spare = 64 - bits;
    size_t index = isa_tile_index(tile, row, column);
    uint64_t value = 0;

    if (bits < 8)
        value = scene->payload[n][index / 2] >> index % 2 * 4 & 0xf;
    else
        memcpy(&value, scene->payload[n] + index * bits / 8, bits / 8);
    return isa_dtype_is_signed(tile->dtype) ? (uint64_t)((int64_t)(value << spare) >> spare)
                                            : value;
}

/* Words the cause if this element of source `n` is what breaks the rule. */
static bool blame_element(struct scene *scene, unsigned n, unsigned row, unsigned column)
{
    const struct isa_header *header = &scene->header;
    const struct isa_tile *tile = &scene->source[n];
    enum isa_rule rule = scene->trap.rule;
    uint64_t value = element(scene, n, row, column);
    bool last = n + 1 == header->source_count;
    unsigned rows = header->operation->id == ISA_OP_TGATHER
                        ? scene->source[0].valid_rows
                        : isa_block_shape(&scene->in).valid_rows;
    struct isa_cause *cause = scene->cause;

    if (rule == ISA_RULE_DIVISOR_ZERO && last && !value)
        return isa_cause_set(cause, rule, "an integer divisor is zero");
    if (rule == ISA_RULE_INDEX_RANGE && last && value >= rows)
        return isa_cause_set(cause, rule, "a row index is %" PRId64 ", and the rows are 0 to %u",
                             (int64_t)value, rows - 1);
    if (rule == ISA_RULE_MASK_VALUE && last && value > 1)
        return isa_cause_set(cause, rule, "a mask's values are 0 and 1, and one is %" PRId64,
                             (int64_t)value);
    if (rule == ISA_RULE_MALFORMED_VALUE && (value & isa_dtype_unused_bits(tile->dtype)))
        return isa_cause_set(cause, rule, "%s does not use the bits %#" PRIx64 " of %#" PRIx64,
                             isa_dtype_name(tile->dtype),
                             value & isa_dtype_unused_bits(tile->dtype), value);
    if (header->operation->engine != ISA_ENGINE_CUBE || tile->dtype != ISA_U64)
        return false;

    bool slopes = last && header->fpatr.relu == ISA_RELU_VECTOR;
    enum isa_rule found = slopes ? isa_relu_check_word(value)
                                 : isa_quant_check_word(isa_cube_form(header).quant, value);

    return found == rule && isa_explain_word(cause, rule, value);
}

static bool blame_source(struct scene *scene, unsigned n)
{
    const struct isa_tile *tile = &scene->source[n];
    char *text = scene->cause->text;

    for (unsigned row = 0; row < tile->valid_rows; row++) {
        for (unsigned column = 0; column < tile->valid_columns; column++) {
            if (blame_element(scene, n, row, column)) {
                snprintf(text + strlen(text), ISA_CAUSE_MAX - strlen(text),
                         ", at row %u and column %u of %s", row, column,
                         ISA_SOURCE(&scene->in, tile));
                return true;
            }
        }
    }
    return false;
}

/* For a rule about values, which an engine checks after the plan. */
static bool blame_values(struct scene *scene)
{
    for (unsigned n = 0; n < scene->header.source_count; n++)
        if (!(scene->source[n].flags & ISA_TILE_PREDICATE) && blame_source(scene, n))
            return true;
    return false;
}

static bool blame_pe(struct scene *scene, unsigned pe)
{
    struct isa_plan plan;

    if (!read_operands(scene, pe))
        return false;

    enum isa_rule rule = isa_operation_plan(&scene->in, &plan);

    if (rule == scene->trap.rule || (!rule && blame_values(scene)))
        return true;
    scene->cause->text[0] = '\0';
    return false;
}

static void blame_absentee(struct scene *scene)
{
    for (unsigned pe = 0; pe < ISA_PES; pe++) {
        const struct isa_state_pe other = read_pe(scene, pe);
        bool here = other.state == ISA_PE_TRAPPED && other.trap.block == scene->trap.block;

        if (!(isa_header_meeting(&scene->header) & ISA_PE_BIT(pe)) || here)
            continue;
        isa_cause_set(scene->cause, ISA_RULE_CANNOT_MEET, "this block waits for PE%u, which %s", pe,
                      other.state == ISA_PE_IDLE       ? "was not launched"
                      : other.state == ISA_PE_FINISHED ? "has finished"
                                                       : "waits at another block");
        return;
    }
}

static void blame_block(struct scene *scene, unsigned pe)
{
    enum isa_rule rule = isa_header_finish(&scene->header);

    if (rule == scene->trap.rule)
        isa_explain_header(scene->cause, rule, &scene->header);
    if (rule || !isa_header_has_work(&scene->header))
        return;
    if (scene->trap.rule == ISA_RULE_CANNOT_MEET) {
        blame_absentee(scene);
    } else if (!blame_pe(scene, pe)) {
        /* PEs that meet all report the fault of one. */
        for (unsigned other = 0; other < ISA_PES; other++)
            if ((isa_header_meeting(&scene->header) & ISA_PE_BIT(other)) && blame_pe(scene, other))
                break;
    }
}

static void blame_route(struct isa_cause *cause, uint32_t route, unsigned cores)
{
    if (route == UINT32_MAX)
        isa_cause_set(cause, ISA_RULE_FAR_ROUTE,
                      "the next core, to which far blocks go, does not answer");
    else if (route < cores)
        isa_cause_set(cause, ISA_RULE_FAR_ROUTE,
                      "the context's far route names core %u, which does not answer", route);
    else
        isa_cause_set(cause, ISA_RULE_FAR_ROUTE,
                      "the context's far route names core %u, and the device's cores are 0 to %u",
                      route, cores - 1);
}

void trap_cause_find(struct isa_cause *cause, const struct pto_program *program, const void *image,
                     size_t size, unsigned pe, unsigned cores)
{
    struct scene scene = {cause, program, image, size};
    const struct isa_state_pe saved = read_pe(&scene, pe);
    struct isa_insn insn;
    enum isa_role role;

    *cause = (struct isa_cause){0};
    scene.trap = saved.trap;
    if (saved.state != ISA_PE_TRAPPED || !isa_rule_info(saved.trap.rule) ||
        !read_section(&scene, ISA_SECTION_SLOT, 0, &scene.slot, sizeof(scene.slot)).data)
        return;
    decode(&scene, saved.trap.pc, &insn, &role);
    isa_explain_instruction(
        cause, saved.trap.rule, &insn,
        isa_scalar_queue_entries(saved.registers.t_count, saved.registers.u_count));
    if (saved.trap.rule == ISA_RULE_FAR_ROUTE)
        blame_route(cause, scene.slot.far_route, cores);
    if (!cause->text[0] && read_header(&scene))
        blame_block(&scene, pe);
}
