/* SPDX-License-Identifier: MIT */
/* Compares what a case left with what it expects. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tools/conform/runner.h"
#include "tools/listing.h"

#define ROW       16
#define ROWS_MOST 16

static bool pc_differs(const struct vector *vector, const struct ending *actual)
{
    return vector->expects_pc && actual->pc != vector->expected.pc;
}

static bool fault_address_differs(const struct vector *vector, const struct ending *actual)
{
    return vector->expects_fault_address && actual->fault_address != vector->expected.fault_address;
}

static unsigned checked_pes(const struct vector *vector)
{
    return vector->expects_all_pes && vector->pe_mask == PTO_ALL_PES ? PTO_PES : 1;
}

bool outcome_matches(const struct vector *vector, const struct outcome *outcome)
{
    const struct ending *expected = &vector->expected, *actual = &outcome->ending;

    return actual->fault == expected->fault && !pc_differs(vector, actual) &&
           !fault_address_differs(vector, actual) &&
           !memcmp(actual->gpr, expected->gpr, checked_pes(vector) * sizeof(actual->gpr[0])) &&
           !memcmp(actual->memory, expected->memory, vector->memory_size);
}

static void print_pair(const char *name, const char *expected, const char *actual)
{
    printf("  %-12s %-34s %s\n", name, expected, actual);
}

static void print_numbers(const char *name, uint64_t expected, uint64_t actual)
{
    char left[24], right[24];

    snprintf(left, sizeof(left), "0x%" PRIx64, expected);
    snprintf(right, sizeof(right), "0x%" PRIx64, actual);
    print_pair(name, left, right);
}

static void print_row(uint64_t address, const uint8_t *expected, const uint8_t *actual)
{
    char name[24], left[2 * ROW + 1], right[2 * ROW + 1];

    snprintf(name, sizeof(name), "mem 0x%03" PRIx64, address);
    for (size_t i = 0; i < ROW; i++) {
        snprintf(left + 2 * i, 3, "%02x", expected[i]);
        snprintf(right + 2 * i, 3, "%02x", actual[i]);
    }
    print_pair(name, left, right);
}

static void print_memory(const struct vector *vector, const uint8_t *actual)
{
    const uint8_t *expected = vector->expected.memory;
    unsigned rows = 0;

    for (size_t i = 0; i < vector->region_count; i++) {
        const struct region *region = &vector->regions[i];

        for (size_t at = region->offset; at < region->offset + region->size; at += ROW) {
            if (memcmp(expected + at, actual + at, ROW) != 0 && ++rows <= ROWS_MOST)
                print_row(region->address + at - region->offset, expected + at, actual + at);
        }
    }
    if (rows > ROWS_MOST)
        printf("  and %u more rows of memory\n", rows - ROWS_MOST);
}

static void print_gprs(unsigned pe, const uint64_t *expected, const uint64_t *actual)
{
    for (unsigned gpr = 0; gpr < PTO_GPRS; gpr++) {
        char name[24];

        snprintf(name, sizeof(name), "PE%u %s", pe, pto_gpr_name(gpr));
        if (actual[gpr] != expected[gpr])
            print_numbers(pe ? name : pto_gpr_name(gpr), expected[gpr], actual[gpr]);
    }
}

void outcome_print(const struct vector *vector, const struct outcome *outcome)
{
    const struct ending *expected = &vector->expected, *actual = &outcome->ending;
    const struct listing listing = {vector->code, vector->code_size, vector->code_base};

    print_pair("", "expected", "actual");
    if (actual->fault != expected->fault)
        print_pair("fault", pto_trap_kind_name(expected->fault), pto_trap_kind_name(actual->fault));
    if (pc_differs(vector, actual))
        print_numbers("pc", expected->pc, actual->pc);
    if (fault_address_differs(vector, actual))
        print_numbers("fault_addr", expected->fault_address, actual->fault_address);
    for (unsigned pe = 0; pe < checked_pes(vector); pe++)
        print_gprs(pe, expected->gpr[pe], actual->gpr[pe]);
    print_memory(vector, actual->memory);
    if (actual->fault != PTO_TRAP_NONE)
        printf("  The trap names rule %u: %s\n", outcome->rule, outcome->cause);
    listing_print(stdout, &listing, 0, vector->code_size, actual->pc - vector->code_base);
}

bool outcome_counts_match(const struct outcome *plain, const struct outcome *paused)
{
    const struct pto_result *a = &plain->result, *b = &paused->result;

    return a->instructions == b->instructions && a->blocks == b->blocks &&
           a->tile_blocks == b->tile_blocks && a->far_blocks == b->far_blocks &&
           a->numeric_flags == b->numeric_flags &&
           !memcmp(a->exit_status, b->exit_status, sizeof(a->exit_status));
}

void outcome_print_counts(const struct outcome *plain, const struct outcome *paused)
{
    const struct pto_result *a = &plain->result, *b = &paused->result;

    print_pair("", "with no pause", "with pauses");
    print_numbers("instructions", a->instructions, b->instructions);
    print_numbers("blocks", a->blocks, b->blocks);
    print_numbers("tile blocks", a->tile_blocks, b->tile_blocks);
    print_numbers("far blocks", a->far_blocks, b->far_blocks);
    print_numbers("flags", a->numeric_flags, b->numeric_flags);
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        print_numbers("exit status", a->exit_status[pe], b->exit_status[pe]);
}
