/* SPDX-License-Identifier: MIT */
#include "tools/run/explain.h"

#include <inttypes.h>

#include "tools/commands.h"
#include "tools/listing.h"
#include "tools/state.h"

static void print_rule(const struct pto_trap_record *record, const char *cause)
{
    const char *rule = pto_rule_name(record->rule);

    fprintf(stderr, "PE%u: %s, trap %u, cause %u, rule %u %s: %s\n", record->pe,
            pto_trap_kind_name(record->kind), record->number, record->cause, record->rule,
            rule ? rule : "?", cause);
}

static void print_addresses(const struct pto_trap_record *record, uint64_t code_address)
{
    fprintf(stderr, "  pc   %016" PRIx64 "  code %016" PRIx64, record->pc, code_address);
    if (record->fault_address || record->kind == PTO_TRAP_DATA_PAGE)
        fprintf(stderr, "  fault address %016" PRIx64, record->fault_address);
    fputc('\n', stderr);
}

static struct listing listing_of(const struct pto_program *program)
{
    struct listing listing = {.program = program};

    listing.code = pto_program_get_code(program, &listing.size);
    return listing;
}

/* `listed` is the record of the PE before, or NULL. So may `state` be. */
static void print_pe(const struct listing *listing, uint64_t code_address,
                     const struct pto_trap_record *record, const struct pto_trap_record *listed,
                     const struct pto_state *state)
{
    /* PEs in step stop in one place, which is shown once. */
    if (!listed || listed->pc != record->pc || listed->block != record->block)
        listing_print_trap(stderr, listing, record, code_address);
    print_addresses(record, code_address);
    if (state) {
        state_print_registers(stderr, pto_state_get_registers(state, record->pe));
        state_print_tiles(stderr, state, record->pe);
    }
}

void explain_trap(const struct pto_trap *trap, const struct pto_program *program)
{
    uint64_t code_address = pto_trap_get_code_address(trap);
    const struct listing listing = listing_of(program);
    const struct pto_trap_record *listed = NULL;
    struct pto_state *state = NULL;

    fail("%s", pto_trap_get_message(trap));
    if (pto_context_read_state(pto_trap_get_context(trap), &state))
        fail_pto();
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct pto_trap_record *record = pto_trap_get_record(trap, pe);

        if (record->state != PTO_PE_TRAPPED)
            continue;
        print_rule(record, pto_trap_get_cause(trap, pe));
        print_pe(&listing, code_address, record, listed, state);
        listed = record;
    }
    if (state)
        state_print_shared(stderr, state);
    pto_state_free(state);
}

void explain_timeout(struct pto_context *context, const struct pto_program *program,
                     uint64_t code_address)
{
    const struct listing listing = listing_of(program);
    const struct pto_trap_record *listed = NULL;
    struct pto_state *state;

    if (pto_context_read_last_state(context, &state)) {
        fail("note: %s", pto_last_error());
        return;
    }
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct pto_trap_record *record = pto_state_get_record(state, pe);

        if (record->state == PTO_PE_IDLE)
            continue;
        fprintf(stderr, "PE%u: %s at the timeout\n", pe, state_name_of_pe(record->state));
        print_pe(&listing, code_address, record, listed, state);
        listed = record;
    }
    state_print_shared(stderr, state);
    pto_state_free(state);
}
