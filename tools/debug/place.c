/* SPDX-License-Identifier: MIT */
#include "tools/debug/place.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tools/debug/expression.h"

bool place_decode(const struct session *session, uint64_t offset, struct pto_block_info *block)
{
    block->struct_size = sizeof(*block);
    return !pto_block_decode(session->listing.code, session->listing.size, offset, block);
}

uint64_t place_of_pe(const struct session *session, unsigned pe)
{
    const struct pto_registers *registers = &session->registers[pe];
    const struct pto_trap_record *record;

    if (!session->state)
        return session->listing.program ? pto_program_get_entry(session->listing.program) : 0;
    record = pto_state_get_record(session->state, pe);
    if (record->state == PTO_PE_TRAPPED && record->block && !session->moved[pe])
        return record->block - session->code_address;
    return (registers->block ?: registers->pc) - session->code_address;
}

void place_print(const struct session *session, uint64_t offset)
{
    const struct pto_program *program = session->listing.program;
    unsigned line = program ? pto_program_get_line(program, offset) : 0;
    struct pto_block_info block;

    if (place_decode(session, offset, &block))
        printf("%s at ", block.name);
    if (line)
        printf("%s:%u", pto_program_get_file(program, offset) ?: "source", line);
    else if (offset <= PTO_PROGRAM_MAX)
        printf("offset 0x%" PRIx64, offset);
    else
        printf("0x%" PRIx64, offset + session->code_address);
}

static size_t spell(const struct session *session, uint64_t offset,
                    char text[PTO_INSTRUCTION_TEXT_MAX])
{
    return pto_disassemble_instruction(session->listing.code, session->listing.size, offset, text);
}

/* Moves `*offset` to the next block that starts at or after it. */
static bool seek_block(const struct session *session, uint64_t *offset,
                       struct pto_block_info *block)
{
    char text[PTO_INSTRUCTION_TEXT_MAX];

    while (*offset < session->listing.size && !place_decode(session, *offset, block))
        *offset += spell(session, *offset, text);
    return *offset < session->listing.size;
}

static bool add(struct places *places, uint64_t offset)
{
    uint64_t *offsets = reallocarray(places->offsets, places->count + 1, sizeof(*offsets));

    if (!offsets)
        return refuse("out of memory");
    offsets[places->count++] = offset;
    places->offsets = offsets;
    return true;
}

/* The block that starts at or holds an offset, or else the next. */
static bool add_block_of(const struct session *session, uint64_t wanted, struct places *places)
{
    struct pto_block_info block;

    if (place_decode(session, wanted, &block))
        return add(places, wanted);
    for (uint64_t offset = 0; seek_block(session, &offset, &block); offset += block.size) {
        if (offset + block.size > wanted)
            return add(places, offset);
    }
    return refuse("there is no block at or after offset 0x%" PRIx64, wanted);
}

bool place_names_file(const char *name, const char *file)
{
    size_t length = strlen(name), whole = file ? strlen(file) : 0;

    return file && length <= whole && !strcmp(file + whole - length, name) &&
           (length == whole || file[whole - length - 1] == '/');
}

/* 0 for an offset that is not from this file. A program may have lines and no file's name. */
static unsigned line_in(const struct session *session, const char *file, uint64_t offset)
{
    const char *found = pto_program_get_file(session->listing.program, offset);

    return !file || place_names_file(file, found)
               ? pto_program_get_line(session->listing.program, offset)
               : 0;
}

/* The first line from `wanted` on that has code in a block, or 0. */
static unsigned first_line_from(const struct session *session, const char *file, uint64_t wanted)
{
    struct pto_block_info block;
    unsigned best = 0;

    for (uint64_t offset = 0; seek_block(session, &offset, &block); offset += block.size) {
        for (uint64_t at = offset; at < offset + block.size; at += 2) {
            unsigned line = line_in(session, file, at);

            if (line >= wanted && (!best || line < best))
                best = line;
        }
    }
    return best;
}

/* The first of each run of blocks that start on a line or, with `inside`, that hold some of it. */
static bool add_runs(const struct session *session, const char *file, unsigned line, bool inside,
                     struct places *places)
{
    struct pto_block_info block;
    bool in_run = false;

    for (uint64_t offset = 0; seek_block(session, &offset, &block); offset += block.size) {
        bool found = false;

        for (uint64_t at = offset; at < offset + (inside ? block.size : 1); at += 2)
            found |= line_in(session, file, at) == line;
        if (found && !in_run && !add(places, offset))
            return false;
        in_run = found;
    }
    return true;
}

static bool add_line(const struct session *session, const char *file, const char **text,
                     struct places *places)
{
    uint64_t wanted;
    unsigned line;

    if (!take_number(session, text, "a line", 1, UINT_MAX, &wanted))
        return false;
    line = first_line_from(session, file, wanted);
    if (!line && !first_line_from(session, file, 1))
        return refuse("the program has no lines from %s", file ?: "a source");
    if (!line)
        return refuse("%s has no block at or after line %" PRIu64, file ?: "the source", wanted);
    return add_runs(session, file, line, false, places) &&
           (places->count || add_runs(session, file, line, true, places));
}

static bool add_named(const struct session *session, char *name, struct places *places)
{
    const struct pto_program *program = session->listing.program;
    struct pto_block_info block;
    char operation[WORD_MAX];
    const char *label;
    size_t at;

    if (!strcmp(name, "_start"))
        return add_block_of(session, pto_program_get_entry(program), places);
    for (size_t i = 0; (label = pto_program_get_label(program, i, &at)); i++) {
        if (!strcmp(label, name))
            return add_block_of(session, at, places);
    }
    /* Assembly spells TMATMUL_ACC with a dot. */
    for (size_t i = 0; i <= strlen(name); i++)
        operation[i] = (char)(name[i] == '.' ? '_' : name[i]);
    for (uint64_t offset = 0; seek_block(session, &offset, &block); offset += block.size) {
        if ((!strcasecmp(block.name, name) || !strcasecmp(block.name, operation)) &&
            !add(places, offset))
            return false;
    }
    return places->count || refuse("the program has no label or operation '%.40s'", name);
}

static bool add_places(const struct session *session, const char **text, struct places *places)
{
    const struct pto_program *program = session->listing.program;
    const char *colon = at_end(text) ? NULL : strrchr(*text, ':');
    char name[PATH_MAX];
    uint64_t offset;

    if (accept_text(text, "*")) {
        if (!take_expression(session, session->pe, text, &offset))
            return false;
        offset -= session->state && offset >= session->code_address ? session->code_address : 0;
        return add_block_of(session, offset, places);
    }
    if (colon && isdigit((unsigned char)colon[1])) {
        snprintf(name, sizeof(name), "%.*s", (int)(colon - *text), *text);
        *text = colon + 1;
        return add_line(session, name, text, places);
    }
    if (isdigit((unsigned char)**text)) {
        offset = place_of_pe(session, session->pe);
        offset = offset < session->listing.size ? offset : pto_program_get_entry(program);
        return add_line(session,
                        session->list_file
                            ?: pto_program_get_line(program, offset)
                               ? pto_program_get_file(program, offset)
                               : NULL,
                        text, places);
    }
    if (!accept_name(text, name))
        return refuse("expected a line, FILE:LINE, a label, an operation or *OFFSET");
    accept_text(text, ":");
    return add_named(session, name, places);
}

bool take_places(const struct session *session, const char **text, struct places *places)
{
    *places = (struct places){0};
    if (session_has_code(session) && add_places(session, text, places))
        return true;
    free(places->offsets);
    *places = (struct places){0};
    return false;
}

/* Where a frame command, MCOPY or MSET goes on. */
static uint64_t after_command(const struct session *session, unsigned pe, uint64_t offset,
                              const struct pto_block_info *command)
{
    const uint64_t *gpr = session->registers[pe].gpr;
    uint64_t target = gpr[PTO_GPR_RA];

    if (command->kind == PTO_BLOCK_KIND_COMMAND)
        return offset + command->size;
    if (command->kind == PTO_BLOCK_KIND_RETURN_STACK)
        pto_device_read(session->process->run.device,
                        gpr[PTO_GPR_SP] + command->frame_size - sizeof(target), &target,
                        sizeof(target));
    return target - session->code_address;
}

struct route place_route(const struct session *session, unsigned pe)
{
    const struct pto_registers *registers = &session->registers[pe];
    uint64_t offset = (registers->block ?: registers->pc) - session->code_address;
    struct route route = {0};

    for (; offset < session->listing.size && route.count < ROUTE_MAX; route.lead++) {
        char text[PTO_INSTRUCTION_TEXT_MAX];
        struct pto_block_info block;

        if (place_decode(session, offset, &block)) {
            route.offsets[route.count++] = offset;
            route.reaches_block = block.kind <= PTO_BLOCK_KIND_TILE;
            if (route.reaches_block)
                break;
            offset = after_command(session, pe, offset, &block);
        } else {
            /* An instruction outside any block. Those that jump are j, jr and b.COND. */
            offset += spell(session, offset, text);
            if (*text == 'j' || !strncmp(text, "b.", 2))
                break;
        }
    }
    return route;
}
