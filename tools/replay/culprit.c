/* SPDX-License-Identifier: MIT */
#include "tools/replay/culprit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Commands and loose instructions in one step, past which the code is taken for a loop of them. */
#define SKIPPED_MAX 4096

/* Other PEs may have come to a meeting in the same step, or run instructions outside any block. */
static bool has_committed(const struct pto_state *before, const struct pto_state *after,
                          unsigned pe)
{
    return pto_state_get_record(after, pe)->state != PTO_PE_WAITING &&
           (pto_state_get_record(before, pe)->state == PTO_PE_WAITING ||
            pto_state_get_registers(before, pe)->cycle !=
                pto_state_get_registers(after, pe)->cycle);
}

/* What a frame command does to sp and ra. A frame that holds ra has it in its last 8 bytes. */
static void follow_frame(const struct context *context, const struct pto_block_info *command,
                         uint64_t *sp, uint64_t *ra)
{
    if (!strcmp(command->name, "FENTRY")) {
        *sp -= command->frame_size;
    } else if (command->name[0] == 'F') {
        *sp += command->frame_size;
        if (command->kind != PTO_BLOCK_KIND_RETURN_RA)
            pto_device_read(context->device->open[REFERENCE], *sp - sizeof(*ra), ra, sizeof(*ra));
    }
}

/* Follows a PE from its last pause, past all that does not count as a block. */
static int locate(const struct context *context, const struct pto_state *before,
                  struct culprit *culprit)
{
    const struct pto_registers *registers = pto_state_get_registers(before, culprit->pe);
    uint64_t sp = registers->gpr[PTO_GPR_SP], ra = registers->gpr[PTO_GPR_RA];
    struct pto_block_info *block = &culprit->block;
    char text[PTO_INSTRUCTION_TEXT_MAX];

    culprit->start = culprit->offset = (registers->block ?: registers->pc) - context->code_address;
    culprit->after_return = false;
    for (unsigned i = 0; i < SKIPPED_MAX && culprit->offset < context->code_size; i++) {
        *block = (struct pto_block_info){sizeof(*block)};
        if (pto_block_decode(culprit->code, context->code_size, culprit->offset, block)) {
            culprit->offset += pto_disassemble_instruction(culprit->code, context->code_size,
                                                           culprit->offset, text);
            continue;
        }
        culprit->end = culprit->offset + block->size;
        if (block->kind < PTO_BLOCK_KIND_COMMAND)
            return 0;
        follow_frame(context, block, &sp, &ra);
        culprit->offset = culprit->end;
        if (block->kind != PTO_BLOCK_KIND_COMMAND) {
            culprit->start = culprit->offset = ra - context->code_address;
            culprit->after_return = true;
        }
    }
    return -ENOENT;
}

static int spell(struct culprit *culprit)
{
    char text[PTO_INSTRUCTION_TEXT_MAX];
    size_t size;
    FILE *stream;

    free(culprit->text);
    culprit->text = NULL;
    stream = open_memstream(&culprit->text, &size);
    if (!stream)
        return -ENOMEM;
    for (size_t at = culprit->start; at < culprit->end;) {
        at += pto_disassemble_instruction(culprit->code, culprit->end, at, text);
        fprintf(stream, "%s\n", text);
    }
    return fclose(stream) ? -ENOMEM : 0;
}

static uint64_t gpr_named(const struct pto_registers *registers, const char *name)
{
    for (unsigned gpr = 0; gpr < PTO_GPRS; gpr++) {
        if (!strcmp(name, pto_gpr_name(gpr)))
            return registers->gpr[gpr];
    }
    return 0;
}

/* Finds which element of a TSTORE's tile went to the byte that differs. False if none did. */
static bool name_element(const struct context *context, const struct culprit *culprit,
                         const struct pto_tile_info *tile, struct difference *difference)
{
    const struct pto_registers *registers =
        pto_state_get_registers(context->stop[REFERENCE].state, culprit->pe);
    const char *binding = strstr(culprit->text, "B.IOR ");
    char base[8] = "", stride_name[8] = "", name[PTO_SELECTOR_TEXT_MAX];
    unsigned bits = pto_dtype_bits(tile->dtype);

    if (binding)
        sscanf(binding, "B.IOR %7[a-z0-9], %7[a-z0-9]", base, stride_name);

    uint64_t stride = binding ? gpr_named(registers, stride_name) : (tile->columns * bits + 7) / 8;

    /* Where rows overlap, the last one is what stays. */
    for (unsigned row = tile->valid_rows; row--;) {
        uint64_t offset = difference->address - gpr_named(registers, base) - row * stride;

        if (offset < (tile->valid_columns * bits + 7) / 8) {
            snprintf(difference->what, sizeof(difference->what),
                     "element [%u, %" PRIu64 "] of %s, stored at 0x%" PRIx64, row,
                     offset * 8 / bits, pto_selector_name(culprit->block.sources[0], name),
                     difference->address);
            return true;
        }
    }
    return false;
}

/* Puts a byte that a tile block stored in the terms of its type. False if this PE did not store it.
 */
static bool explain_store(const struct context *context, const struct culprit *culprit,
                          struct finding *finding)
{
    const struct pto_block_info *block = &culprit->block;
    struct difference *difference = &finding->difference;
    bool scatters = !strncmp(block->name, "MSCATTER", strlen("MSCATTER"));
    const struct pto_tile_info *tile;
    unsigned size;

    if (block->kind != PTO_BLOCK_KIND_TILE || (!scatters && strcmp(block->name, "TSTORE") != 0))
        return false;
    tile = pto_state_select(finding->before, culprit->pe, block->sources[0]);
    size = tile ? pto_dtype_bits(tile->dtype) / 8 : 0;
    if (!size)
        return false;
    difference->address -= difference->address % size;
    if (scatters)
        snprintf(difference->what, sizeof(difference->what), "the element stored at 0x%" PRIx64,
                 difference->address);
    else if (!name_element(context, culprit, tile, difference))
        return false;
    for (enum side side = 0; side < SIDES; side++) {
        uint64_t bits = 0;

        pto_device_read(context->device->open[side], difference->address, &bits, size);
        difference_set_element(difference, side, tile->dtype, bits);
    }
    return true;
}

static int examine(const struct context *context, const struct finding *finding, unsigned pe,
                   struct culprit *culprit)
{
    culprit->pe = pe;
    return locate(context, finding->before, culprit) ?: spell(culprit);
}

int culprit_find(const struct player *player, struct finding *finding, struct culprit *culprit)
{
    const struct context *context = player->context;
    const struct difference *difference = &finding->difference;
    int pe = difference->pe, error;

    *culprit = (struct culprit){.code = malloc(context->code_size + 1)};
    if (!culprit->code)
        return -ENOMEM;
    error = pto_device_read(context->device->open[REFERENCE], context->code_address, culprit->code,
                            context->code_size);
    if (error || !context->stop[REFERENCE].state)
        return -ENOENT;
    /* Memory is no one PE's, and PEs that meet commit together. */
    for (unsigned i = 0; i < PTO_PES && difference->pe == NO_PE; i++) {
        if (!has_committed(finding->before, context->stop[REFERENCE].state, i) ||
            examine(context, finding, i, culprit))
            continue;
        if (difference->in_memory && explain_store(context, culprit, finding))
            return 0;
        if (pe == NO_PE)
            pe = (int)i;
    }
    return pe == NO_PE ? -ENOENT : examine(context, finding, (unsigned)pe, culprit);
}

void culprit_release(struct culprit *culprit)
{
    free(culprit->code);
    free(culprit->text);
}
