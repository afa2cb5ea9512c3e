/* SPDX-License-Identifier: MIT */
#include "tools/listing.h"

#include <inttypes.h>

#include <pto/program.h>

/* Of a long block, only about this many bytes on each side of the mark are shown. */
#define REACH 128

void listing_print(FILE *stream, const struct listing *listing, size_t start, size_t end,
                   uint64_t mark)
{
    for (size_t offset = start; offset < end && offset < listing->size;) {
        char text[PTO_INSTRUCTION_TEXT_MAX];
        size_t length = pto_disassemble_instruction(listing->code, listing->size, offset, text);
        unsigned line = listing->program ? pto_program_get_line(listing->program, offset) : 0;

        fprintf(stream, "  %s %06" PRIx64 "  ", offset == mark ? "=>" : "  ",
                listing->base + offset);
        if (line)
            fprintf(stream, "%-48s # line %u\n", text, line);
        else
            fprintf(stream, "%s\n", text);
        offset += length;
    }
}

static enum pto_boundary boundary_at(const struct listing *listing, uint64_t offset)
{
    return pto_instruction_get_boundary(listing->code, listing->size, offset);
}

void listing_print_trap(FILE *stream, const struct listing *listing,
                        const struct pto_trap_record *record, uint64_t code_address)
{
    uint64_t pc = record->pc - code_address;
    uint64_t block = record->block ? record->block - code_address : pc;
    /* At a commit, or after it, the whole block is at fault and the PC has left it. */
    bool whole = record->kind == PTO_TRAP_POST_COMMIT || pc < block || pc >= listing->size ||
                 boundary_at(listing, pc);
    uint64_t mark = whole ? block : pc, start = block, end = block;

    while (end < listing->size && end < mark + REACH) {
        enum pto_boundary boundary = boundary_at(listing, end);
        char text[PTO_INSTRUCTION_TEXT_MAX];

        if (end > mark && boundary == PTO_BOUNDARY_START)
            break;
        end += pto_disassemble_instruction(listing->code, listing->size, end, text);
        if (end + REACH < mark)
            start = end;
        if (end > mark && boundary == PTO_BOUNDARY_STOP)
            break;
    }
    listing_print(stream, listing, start, end, mark);
}
