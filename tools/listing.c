/* SPDX-License-Identifier: MIT */
#include "tools/listing.h"

#include <inttypes.h>

#include <pto/program.h>

void listing_print(FILE *stream, const struct listing *listing, size_t start, size_t end,
                   uint64_t mark)
{
    for (size_t offset = start; offset < end && offset < listing->size;) {
        char text[PTO_INSTRUCTION_TEXT_MAX];
        size_t length = pto_disassemble_instruction(listing->code, listing->size, offset, text);

        fprintf(stream, "  %s %06" PRIx64 "  %s\n", offset == mark ? "=>" : "  ",
                listing->base + offset, text);
        offset += length;
    }
}
