/* SPDX-License-Identifier: MIT */
#include "tools/debug/nan.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tools/debug/expression.h"
#include "tools/debug/place.h"

/* A block makes a value if it is worse than what went into it. */
enum badness {
    FINITE,
    INFINITE,
    NOT_A_NUMBER
};

static enum badness badness_of(enum pto_dtype dtype, uint64_t bits)
{
    double value = dtype < PTO_S64 ? pto_dtype_value(dtype, bits) : 0;

    return isnan(value) ? NOT_A_NUMBER : isinf(value) ? INFINITE : FINITE;
}

static enum badness badness_at(const struct pto_tile_info *tile, unsigned row, unsigned column)
{
    return badness_of(pto_element_dtype(tile), pto_element_bits(tile, row, column));
}

static enum badness worst_in(const struct pto_tile_info *tile)
{
    enum badness worst = FINITE;

    for (unsigned i = 0; i < tile->valid_rows * tile->valid_columns; i++)
        worst = MAX(worst, badness_at(tile, i / tile->valid_columns, i % tile->valid_columns));
    return worst;
}

/* What went into one result of a block. */
struct inputs {
    const struct pto_tile_info *aligned[12]; /* each element goes into the same of the result */
    size_t count;
    enum badness others; /* the worst of the other sources */
};

static struct inputs inputs_of(const struct pto_state *before, unsigned pe,
                               const struct pto_block_info *block,
                               const struct pto_tile_info *result)
{
    bool mixes = result->flags & PTO_TILE_MATRIX || !strcmp(block->name, "TTRANS") ||
                 !strcmp(block->name, "TSORT") || strstr(block->name, "GATHER") ||
                 strstr(block->name, "SCATTER");
    struct inputs inputs = {0};

    for (unsigned i = 0; i < block->source_count; i++) {
        const struct pto_tile_info *source = pto_state_select(before, pe, block->sources[i]);

        if (!source || !source->data)
            continue;
        if (!mixes && source->valid_rows == result->valid_rows &&
            source->valid_columns == result->valid_columns)
            inputs.aligned[inputs.count++] = source;
        else
            inputs.others = MAX(inputs.others, worst_in(source));
    }
    return inputs;
}

static bool is_new(const struct inputs *inputs, const struct pto_tile_info *result, unsigned row,
                   unsigned column)
{
    enum badness given = inputs->others;

    for (size_t i = 0; i < inputs->count; i++)
        given = MAX(given, badness_at(inputs->aligned[i], row, column));
    return badness_at(result, row, column) > given;
}

static bool find_in_result(const struct session *session, unsigned pe,
                           const struct pto_block_info *block, unsigned selector,
                           char text[NAN_TEXT_MAX])
{
    const struct pto_tile_info *result = pto_state_select(session->state, pe, selector);
    char value[PTO_VALUE_TEXT_MAX], name[PTO_SELECTOR_TEXT_MAX];
    unsigned found = 0, length = 0;

    if (!result || !result->data || worst_in(result) == FINITE)
        return false;

    const struct inputs inputs = inputs_of(session->process->before, pe, block, result);

    for (unsigned i = 0; i < result->valid_rows * result->valid_columns; i++) {
        unsigned row = i / result->valid_columns, column = i % result->valid_columns;

        if (is_new(&inputs, result, row, column) && !found++)
            length = snprintf(
                text, NAN_TEXT_MAX, "%s in %s[%u, %u]",
                pto_dtype_format(result->dtype, pto_element_bits(result, row, column), value),
                pto_selector_name(selector, name), row, column);
    }
    if (found > 1)
        snprintf(text + length, NAN_TEXT_MAX - length, ", and %u more", found - 1);
    return found;
}

/* The type that an instruction such as `fdiv.fs a0, a1, ->a2` leaves in a GPR, which is `reg`. */
static enum pto_dtype floating_result(const char *instruction, unsigned *reg)
{
    const char *suffix = strchr(instruction, ' '), *arrow = strstr(instruction, "->");

    if (!suffix || suffix - instruction < 3 || !arrow || !strchr(".2", suffix[-3]) ||
        suffix[-2] != 'f' || !strchr("sd", suffix[-1]))
        return PTO_DTYPE_NONE;
    arrow += strlen("->");
    if (!accept_register(&arrow, reg) || *reg == SESSION_PC)
        return PTO_DTYPE_NONE;
    return suffix[-1] == 's' ? PTO_FP32 : PTO_FP64;
}

static enum badness worst_operand(const char *instruction, enum pto_dtype dtype,
                                  const struct pto_registers *before)
{
    enum badness worst = FINITE;
    unsigned reg;

    for (const char *at = strchr(instruction, ' '); at; at = strchr(at + 1, ' ')) {
        if (accept_register(&(const char *){at}, &reg) && reg < PTO_GPRS)
            worst = MAX(worst, badness_of(dtype, before->gpr[reg]));
    }
    return worst;
}

/* A GPR has no type, so this goes by the floating instructions that write one. */
static bool find_in_registers(const struct session *session, unsigned pe, uint64_t offset,
                              uint64_t end, const struct pto_registers *before,
                              char text[NAN_TEXT_MAX])
{
    const uint64_t *gpr = session->registers[pe].gpr;
    char instruction[PTO_INSTRUCTION_TEXT_MAX], value[PTO_VALUE_TEXT_MAX];

    while (offset < end) {
        unsigned reg = 0;

        offset += pto_disassemble_instruction(session->listing.code, end, offset, instruction);

        enum pto_dtype dtype = floating_result(instruction, &reg);

        if (dtype != PTO_DTYPE_NONE &&
            badness_of(dtype, gpr[reg]) > worst_operand(instruction, dtype, before)) {
            snprintf(text, NAN_TEXT_MAX, "%s in %s", pto_dtype_format(dtype, gpr[reg], value),
                     pto_gpr_name(reg));
            return true;
        }
    }
    return false;
}

bool nan_find(const struct session *session, unsigned pe, uint64_t offset,
              const struct pto_registers *before, char text[NAN_TEXT_MAX])
{
    struct pto_block_info block;

    if (!place_decode(session, offset, &block))
        return false;
    for (unsigned i = 0; i < block.result_count && block.pe_mask & PTO_PE(pe); i++) {
        if (find_in_result(session, pe, &block, block.results[i], text))
            return true;
    }
    return find_in_registers(session, pe, offset, offset + block.size, before, text);
}
