/* SPDX-License-Identifier: MIT */
/* Each compare_ function returns true once it has described a difference. */
#include "tools/replay/compare.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "tools/commands.h"

#define SET_VALUE(difference, side, ...) \
    snprintf((difference)->value[side], sizeof((difference)->value[side]), __VA_ARGS__)

__attribute__((format(printf, 2, 3))) static bool found(struct difference *difference,
                                                        const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(difference->what, sizeof(difference->what), format, arguments);
    va_end(arguments);
    return true;
}

void difference_set_element(struct difference *difference, enum side side, unsigned dtype,
                            uint64_t bits)
{
    char text[PTO_VALUE_TEXT_MAX];

    SET_VALUE(difference, side, "%s (0x%0*" PRIx64 ")", pto_dtype_format(dtype, bits, text),
              (int)pto_dtype_bits(dtype) / 4, bits);
}

static bool compare_numbers(struct difference *difference, const char *what, uint64_t tested,
                            uint64_t reference)
{
    if (tested == reference)
        return false;
    SET_VALUE(difference, TESTED, "0x%" PRIx64, tested);
    SET_VALUE(difference, REFERENCE, "0x%" PRIx64, reference);
    return found(difference, "%s", what);
}

static bool values_differ(const struct difference *difference)
{
    return strcmp(difference->value[TESTED], difference->value[REFERENCE]) != 0;
}

static bool compare_outcomes(const struct stop *stop, struct difference *difference)
{
    static const char *const names[] = {
        [PTO_JOB_PENDING] = "stuck in a block", [PTO_JOB_DONE] = "finished",
        [PTO_JOB_TRAPPED] = "trapped",          [PTO_JOB_CANCELLED] = "cancelled",
        [PTO_JOB_TIMED_OUT] = "timed out",      [PTO_JOB_FAILED] = "failed, and the card was reset",
        [PTO_JOB_PAUSED] = "still running",
    };

    difference->pe = NO_PE;
    for (enum side side = 0; side < SIDES; side++)
        SET_VALUE(difference, side, "%s", NAME_OF(names, stop[side].result.outcome));
    return values_differ(difference) && found(difference, "the job's outcome");
}

static bool compare_traps(const struct stop *stop, unsigned pe, struct difference *difference)
{
    for (enum side side = 0; side < SIDES; side++) {
        const struct pto_trap_record *record = pto_state_get_record(stop[side].state, pe);

        if (record->state == PTO_PE_TRAPPED)
            SET_VALUE(difference, side, "%s, rule %u, at 0x%" PRIx64 ", address 0x%" PRIx64,
                      pto_trap_kind_name(record->kind), record->rule, record->pc,
                      record->fault_address);
        else
            SET_VALUE(difference, side, "none");
    }
    return values_differ(difference) && found(difference, "its trap");
}

static bool have_one_descriptor(const struct pto_tile_info *a, const struct pto_tile_info *b)
{
    if (!a || !b || !a->data || !b->data)
        return !a == !b && (!a || a->data == b->data);
    return !memcmp(&a->capacity, &b->capacity,
                   sizeof(*a) - offsetof(struct pto_tile_info, capacity));
}

static bool describe_descriptors(const struct pto_tile_info *const *tile, const char *name,
                                 struct difference *difference)
{
    for (enum side side = 0; side < SIDES; side++) {
        const struct pto_tile_info *its = tile[side];

        if (its && its->data)
            SET_VALUE(difference, side, "%s %ux%u of %ux%u, layout %u, flags 0x%x, masks 0x%x 0x%x",
                      pto_dtype_name(its->dtype), its->valid_rows, its->valid_columns, its->rows,
                      its->columns, its->layout, its->flags, its->pe_mask, its->published_mask);
        else
            SET_VALUE(difference, side, its ? "no payload" : "absent");
    }
    return found(difference, "the descriptor of %s", name);
}

/* What lies outside the valid region counts only where a block has defined it. */
static bool compare_tile(const struct stop *stop, unsigned pe, unsigned selector,
                         struct difference *difference)
{
    const struct pto_tile_info *tile[] = {pto_state_select(stop[TESTED].state, pe, selector),
                                          pto_state_select(stop[REFERENCE].state, pe, selector)};
    const struct pto_tile_info *right = tile[REFERENCE];
    char name[PTO_SELECTOR_TEXT_MAX];

    if (!have_one_descriptor(tile[TESTED], right))
        return describe_descriptors(tile, pto_selector_name(selector, name), difference);
    if (!right || !right->data || !(right->flags & PTO_TILE_DEFINED) ||
        !memcmp(tile[TESTED]->data, right->data, right->capacity))
        return false;

    bool padded = right->flags & PTO_TILE_PADDED;

    for (unsigned row = 0; row < (padded ? right->rows : right->valid_rows); row++) {
        for (unsigned column = 0; column < (padded ? right->columns : right->valid_columns);
             column++) {
            if (pto_element_bits(tile[TESTED], row, column) == pto_element_bits(right, row, column))
                continue;
            for (enum side side = 0; side < SIDES; side++)
                difference_set_element(difference, side, pto_element_dtype(right),
                                       pto_element_bits(tile[side], row, column));
            return found(difference, "element [%u, %u] of %s", row, column,
                         pto_selector_name(selector, name));
        }
    }
    return false;
}

static bool compare_tiles(const struct stop *stop, unsigned pe, struct difference *difference)
{
    for (unsigned selector = 0; selector < PTO_HANDS * PTO_HAND_DEPTH; selector++) {
        if (compare_tile(stop, pe, selector, difference))
            return true;
    }
    for (unsigned shared = 0; shared < PTO_SHARED_REGISTERS; shared++) {
        if (compare_tile(stop, pe, PTO_SELECTOR_SHARED + shared, difference))
            return true;
    }
    return false;
}

static bool compare_queue(struct difference *difference, const char *what, const uint64_t *tested,
                          const uint64_t *reference, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (compare_numbers(difference, what, tested[i], reference[i]))
            return found(difference, "%s#%u", what, i + 1);
    }
    return false;
}

static bool compare_registers(const struct stop *stop, unsigned pe, struct difference *difference)
{
    const struct pto_registers *a = pto_state_get_registers(stop[TESTED].state, pe);
    const struct pto_registers *b = pto_state_get_registers(stop[REFERENCE].state, pe);

    if (pto_state_get_record(stop[REFERENCE].state, pe)->state == PTO_PE_IDLE)
        return false;
    for (unsigned gpr = 0; gpr < PTO_GPRS; gpr++) {
        if (compare_numbers(difference, pto_gpr_name(gpr), a->gpr[gpr], b->gpr[gpr]))
            return true;
    }
    return compare_numbers(difference, "the length of queue t", a->t_count, b->t_count) ||
           compare_numbers(difference, "the length of queue u", a->u_count, b->u_count) ||
           compare_queue(difference, "t", a->t, b->t, b->t_count) ||
           compare_queue(difference, "u", a->u, b->u, b->u_count) ||
           compare_numbers(difference, "the PC", a->pc, b->pc) ||
           compare_numbers(difference, "CORE_STATE, which has the numeric flags", a->core_state,
                           b->core_state) ||
           compare_numbers(difference, "CYCLE", a->cycle, b->cycle) ||
           compare_numbers(difference, "its exit status", stop[TESTED].result.exit_status[pe],
                           stop[REFERENCE].result.exit_status[pe]);
}

static bool compare_each_pe(bool (*compare)(const struct stop *, unsigned, struct difference *),
                            const struct stop *stop, struct difference *difference)
{
    for (difference->pe = 0; difference->pe < PTO_PES; difference->pe++) {
        if (compare(stop, (unsigned)difference->pe, difference))
            return true;
    }
    difference->pe = NO_PE;
    return false;
}

static bool compare_page(const struct memory *memory, uint64_t offset, uint64_t address,
                         struct difference *difference)
{
    const uint8_t *bytes[SIDES];
    size_t at = 0;

    if (memory->focus && !memory->focus[offset / PTO_CAPTURE_PAGE])
        return false;
    for (enum side side = 0; side < SIDES; side++)
        bytes[side] = (const uint8_t *)pto_buffer_get_data(memory->buffer[side]) + offset;
    if (!memcmp(bytes[TESTED], bytes[REFERENCE], PTO_CAPTURE_PAGE))
        return false;
    while (at + 1 < PTO_CAPTURE_PAGE && bytes[TESTED][at] == bytes[REFERENCE][at])
        at++;
    for (enum side side = 0; side < SIDES; side++)
        SET_VALUE(difference, side, "0x%02x", bytes[side][at]);
    difference->in_memory = true;
    difference->address = address + at;
    return found(difference, "the byte at 0x%" PRIx64, difference->address);
}

static bool compare_placement(const struct memory *memory, const struct pto_mapping *mapping,
                              struct difference *difference)
{
    for (uint64_t at = 0; mapping->flags & PTO_MAP_WRITE && at < mapping->size;
         at += PTO_CAPTURE_PAGE) {
        if (compare_page(memory, mapping->offset + at, mapping->address + at, difference))
            return true;
    }
    return false;
}

static bool compare_memory(const struct device *device, struct difference *difference)
{
    for (const struct memory *memory = LIST_FIRST(&device->memories); memory;
         memory = LIST_NEXT(memory, link)) {
        for (const struct placement *placement = LIST_FIRST(&memory->placements); placement;
             placement = LIST_NEXT(placement, link)) {
            if (compare_placement(memory, &placement->mapping, difference))
                return true;
        }
    }
    return false;
}

/* Causes come before their effects: a wrong element also changes flags, and then a branch. */
bool compare_sides(const struct context *context, struct difference *difference)
{
    const struct stop *stop = context->stop;

    *difference = (struct difference){NO_PE};
    if (!stop[TESTED].state || !stop[REFERENCE].state)
        return compare_outcomes(stop, difference);
    return compare_each_pe(compare_traps, stop, difference) ||
           compare_each_pe(compare_tiles, stop, difference) ||
           compare_memory(context->device, difference) ||
           compare_each_pe(compare_registers, stop, difference) ||
           compare_outcomes(stop, difference) ||
           compare_numbers(difference, "the count of blocks", stop[TESTED].result.blocks,
                           stop[REFERENCE].result.blocks);
}
