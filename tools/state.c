/* SPDX-License-Identifier: MIT */
#include "tools/state.h"

#include <ctype.h>
#include <inttypes.h>

#include <pto/dump.h>

#include "tools/commands.h"

#define COLUMNS 4

const char *state_name_of_pe(uint32_t pe_state)
{
    static const char *const names[] = {
        [PTO_PE_IDLE] = "idle",         [PTO_PE_RUNNING] = "running", [PTO_PE_WAITING] = "waiting",
        [PTO_PE_FINISHED] = "finished", [PTO_PE_TRAPPED] = "trapped",
    };

    return NAME_OF(names, pe_state);
}

const char *state_name_of_layout(uint32_t layout)
{
    static const char *const names[] = {"ND", "DN", "ZN", "NZ"};

    return NAME_OF(names, layout);
}

const char *state_name_of_dump_cause(uint32_t cause)
{
    static const char *const causes[] = {
        [PTO_DUMP_CAUSE_TIMEOUT] = "a job outran the timeout, and was stopped",
        [PTO_DUMP_CAUSE_NO_ANSWER] = "the card did not answer, and was reset",
        [PTO_DUMP_CAUSE_BAD_COMPLETION] =
            "a completion did not fit its command; the card was reset",
        [PTO_DUMP_CAUSE_QUEUE_HALTED] = "a queue halted with an error; the card was reset",
        [PTO_DUMP_CAUSE_ALL_ONES] = "the registers read as all ones; the card was reset",
        [PTO_DUMP_CAUSE_BUS_ERROR] = "PCI Express reported a fatal error; the card was reset",
        [PTO_DUMP_CAUSE_STATE_LOST] = "the card lost its state in D3hot, and was reset",
    };

    return NAME_OF(causes, cause);
}

void state_print_name(FILE *stream, const char *name)
{
    for (; *name; name++)
        fputc(isprint((unsigned char)*name) ? *name : '?', stream);
}

static void print_queue(FILE *stream, char name, const uint64_t *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        fprintf(stream, "  %c#%u  %016" PRIx64 "%s", name, i + 1, values[i],
                i + 1 == count ? "\n" : "");
}

void state_print_registers(FILE *stream, const struct pto_registers *registers)
{
    for (unsigned gpr = 0; gpr < PTO_GPRS; gpr++)
        fprintf(stream, "  %-4s %016" PRIx64 "%s", pto_gpr_name(gpr), registers->gpr[gpr],
                (gpr + 1) % COLUMNS ? "" : "\n");
    print_queue(stream, 't', registers->t, registers->t_count);
    print_queue(stream, 'u', registers->u, registers->u_count);
}

static void print_mask(FILE *stream, const char *label, unsigned mask)
{
    fprintf(stream, ", %s ", label);
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        fputc(mask & PTO_PE(pe) ? '1' : '0', stream);
}

void state_print_descriptor(FILE *stream, const struct pto_tile_info *tile)
{
    const char *type = pto_dtype_name(tile->dtype);

    fprintf(stream, "%s %ux%u of %ux%u, %s, %u B",
            tile->flags & PTO_TILE_PREDICATE ? "predicate"
            : type                           ? type
                                             : "untyped",
            tile->valid_rows, tile->valid_columns, tile->rows, tile->columns,
            state_name_of_layout(tile->layout), tile->capacity);
    print_mask(stream, "mask", tile->pe_mask);
    if (tile->flags & PTO_TILE_MATRIX)
        fputs(", matrix", stream);
    if (!(tile->flags & PTO_TILE_DEFINED))
        fputs(", undefined", stream);
}

void state_print_tiles(FILE *stream, const struct pto_state *state, unsigned pe)
{
    for (unsigned hand = 0; hand < PTO_HANDS; hand++) {
        for (unsigned age = 1; age <= PTO_HAND_DEPTH; age++) {
            const struct pto_tile_info *tile = pto_state_get_tile(state, pe, hand, age);

            if (!tile)
                continue;
            fprintf(stream, "  %c#%-2u ", "TUMN"[hand], age);
            if (tile->data)
                state_print_descriptor(stream, tile);
            else
                fputs("placeholder", stream);
            fputc('\n', stream);
        }
    }
}

void state_print_shared(FILE *stream, const struct pto_state *state)
{
    for (unsigned shared = 0; shared < PTO_SHARED_REGISTERS; shared++) {
        const struct pto_tile_info *tile = pto_state_get_shared(state, 0, shared);
        unsigned written = 0;

        if (!tile)
            continue;
        for (unsigned pe = 0; pe < PTO_PES; pe++)
            written |= pto_state_get_shared(state, pe, shared)->data ? PTO_PE(pe) : 0;
        fprintf(stream, "  S%-3u ", shared);
        state_print_descriptor(stream, tile);
        print_mask(stream, "initialised", written);
        fputc('\n', stream);
    }
}
