/* SPDX-License-Identifier: MIT */
/* What a block reads and writes, from its header. */
#include <stdio.h>

#include <pto/debug.h>
#include <pto/program.h>

#include "isa/form.h"
#include "isa/operation.h"
#include "libpto/error.h"
#include "libpto/sized.h"

const char *pto_selector_name(unsigned selector, char text[PTO_SELECTOR_TEXT_MAX])
{
    if (selector >= PTO_SELECTOR_SHARED)
        snprintf(text, PTO_SELECTOR_TEXT_MAX, "S%u", selector - PTO_SELECTOR_SHARED);
    else
        snprintf(text, PTO_SELECTOR_TEXT_MAX, "%c#%u",
                 "TUMN"[selector / PTO_HAND_DEPTH % PTO_HANDS], selector % PTO_HAND_DEPTH + 1);
    return text;
}

const struct pto_tile_info *pto_state_select(const struct pto_state *state, unsigned pe,
                                             unsigned selector)
{
    if (selector >= PTO_SELECTOR_SHARED)
        return pto_state_get_shared(state, pe, selector - PTO_SELECTOR_SHARED);
    return pto_state_get_tile(state, pe, selector / PTO_HAND_DEPTH, selector % PTO_HAND_DEPTH + 1);
}

static void describe_command(const struct isa_insn *insn, struct pto_block_info *info)
{
    const struct isa_form *form = isa_form_of(insn);

    info->name = form->mnemonic;
    info->size = insn->length;
    info->frame_size = isa_field(insn, ISA_F_IMM);
    info->kind = form->action == ISA_DO_FRAME_RETURN_RA      ? PTO_BLOCK_KIND_RETURN_RA
                 : form->action == ISA_DO_FRAME_RETURN_STACK ? PTO_BLOCK_KIND_RETURN_STACK
                                                             : PTO_BLOCK_KIND_COMMAND;
}

static void describe_operands(const struct isa_header *header, struct pto_block_info *info)
{
    uint8_t sources[ISA_SOURCES_MAX], hands[ISA_RESULTS_MAX];
    struct isa_tile results[ISA_RESULTS_MAX];

    info->pe_mask = header->mask ?: header->shared_mask;
    info->source_count = isa_operation_sources(header, sources);
    for (unsigned i = 0; i < info->source_count; i++)
        info->sources[i] = sources[i];
    info->result_count = isa_operation_results(header, hands, results);
    for (unsigned i = 0; i < info->result_count; i++) {
        info->results[i] = hands[i] * PTO_HAND_DEPTH;
        /* Each later result on the same hand ages this one. */
        for (unsigned later = i + 1; later < info->result_count; later++)
            info->results[i] += hands[later] == hands[i];
    }
    for (unsigned i = 0; i < header->shared_count; i++) {
        uint16_t selector = PTO_SELECTOR_SHARED + header->shared[i].id;

        if (!header->shared[i].capacity)
            info->sources[info->source_count++] = selector;
        else if (!i)
            info->results[info->result_count++] = selector;
    }
}

static void describe_block(const uint8_t *code, size_t size, const struct isa_insn *start,
                           struct pto_block_info *info)
{
    static const char *const kinds[] = {"STD", "FP", "SYS"};
    struct isa_header header;
    struct isa_insn insn;
    enum isa_role role = ISA_ROLE_START;
    bool in_header = true;

    isa_header_open(&header, start, 0);
    for (info->size = start->length; role != ISA_ROLE_STOP; info->size += insn.length) {
        if (info->size >= size ||
            isa_block_decode(code + info->size, size - info->size, &insn, &role) ||
            role == ISA_ROLE_START || role == ISA_ROLE_TEMPLATE)
            break;
        in_header = in_header && (role == ISA_ROLE_HEADER || role == ISA_ROLE_NOTHING) &&
                    !isa_header_add(&header, &insn);
    }
    if (header.kind <= ISA_BLOCK_SYS) {
        info->name = kinds[header.kind];
        return;
    }
    info->kind = PTO_BLOCK_KIND_TILE;
    info->name = header.operation ? header.operation->name : "unknown";
    describe_operands(&header, info);
}

int pto_block_decode(const void *code, size_t size, size_t offset, struct pto_block_info *info)
{
    struct pto_block_info ours = {0};
    struct isa_insn insn;
    enum isa_role role;

    if (pto_instruction_get_boundary(code, size, offset) != PTO_BOUNDARY_START)
        return pto_fail(-ENOENT, "no block starts at offset %#zx", offset);
    isa_block_decode((const uint8_t *)code + offset, size - offset, &insn, &role);
    if (role == ISA_ROLE_TEMPLATE)
        describe_command(&insn, &ours);
    else
        describe_block((const uint8_t *)code + offset, size - offset, &insn, &ours);
    return pto_sized_write(info, &ours, sizeof(ours), SIZE_THROUGH(struct pto_block_info, results),
                           "pto_block_info");
}
