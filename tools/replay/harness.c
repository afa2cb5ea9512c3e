/* SPDX-License-Identifier: MIT */
#include "tools/replay/harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/state.h"

#define PE_ROOM      (HARNESS_ROOM / PTO_PES)
#define TILE_LEAST   128
#define CANONICALIZE ", canonicalize"

struct harness {
    const struct culprit *culprit;
    const struct pto_state *before, *after;
    unsigned like[PTO_PES]; /* the PE whose registers and tiles each is given */
    FILE *text;
    /* Two GPRs that the block does not name. The first walks through the PE's own room. */
    unsigned pointer, stride;
    size_t pointed, used; /* offsets in each room */
    int pushes[PTO_HANDS];
    uint8_t rooms[PTO_PES][PE_ROOM];
};

/* A tile that has been pushed. Its age grows with each later push on its hand. */
struct pushed {
    unsigned hand;
    int serial;
};

static const char hands[] = "TUMN";

static void emit_source(const struct harness *harness, struct pushed tile)
{
    fprintf(harness->text, "%c#%d, ", hands[tile.hand],
            harness->pushes[tile.hand] - tile.serial + 1);
}

/* A TSize is written as its code. */
static int size_code(const struct pto_tile_info *tile)
{
    return __builtin_ctz(tile->capacity / 64);
}

/* Ends a B.IOT, with the destination `tile`. */
static struct pushed emit_result(struct harness *harness, const struct pto_tile_info *tile,
                                 unsigned hand)
{
    fprintf(harness->text, "mask=0x%x, last, ->%c<%d>\n", tile->pe_mask, hands[hand],
            size_code(tile));
    return (struct pushed){hand, ++harness->pushes[hand]};
}

static void emit_start(const struct harness *harness, const char *start,
                       const struct pto_tile_info *tile)
{
    fprintf(harness->text, "BSTART.%s %s\n", start, pto_dtype_name(tile->dtype));
    fprintf(harness->text, "B.DIM zero, %u, ->LB0; B.DIM zero, %u, ->LB1; B.DIM zero, %u, ->LB2\n",
            tile->valid_columns, tile->valid_rows, tile->columns);
}

static size_t row_bytes(const struct pto_tile_info *tile)
{
    return (tile->valid_columns * pto_dtype_bits(tile->dtype) + 7) / 8;
}

/* Sets aside so many bytes of each room, and points at them. */
static size_t emit_pointer(struct harness *harness, size_t size)
{
    const char *pointer = pto_gpr_name(harness->pointer);

    fprintf(harness->text, "BSTART.STD; hl.addi %s, %zu, ->%s\n", pointer,
            harness->used - harness->pointed, pointer);
    harness->pointed = harness->used;
    harness->used += roundup(size, 64);
    return harness->pointed;
}

/* All of a TLOAD or a TSTORE but its binding. Returns where in each room the tile lies. */
static size_t emit_transfer(struct harness *harness, const char *start,
                            const struct pto_tile_info *tile)
{
    size_t offset = emit_pointer(harness, tile->valid_rows * row_bytes(tile));
    const char *stride = pto_gpr_name(harness->stride);

    fprintf(harness->text, "hl.addi zero, %zu, ->%s\n", row_bytes(tile), stride);
    emit_start(harness, start, tile);
    if (tile->layout != PTO_LAYOUT_ND)
        fprintf(harness->text, "B.DATR ND2%s\n", state_name_of_layout(tile->layout));
    fprintf(harness->text, "B.IOR %s, %s\n", pto_gpr_name(harness->pointer), stride);
    return offset;
}

/* Lays each PE's elements out by rows, as a tile of the descriptor `as` is loaded. */
static void fill_rooms(struct harness *harness, unsigned selector, const struct pto_tile_info *as,
                       size_t offset)
{
    unsigned bits = pto_dtype_bits(as->dtype);

    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct pto_tile_info *tile =
            pto_state_select(harness->before, harness->like[pe], selector);

        for (unsigned i = 0; tile && i < as->valid_rows * as->valid_columns; i++) {
            unsigned row = i / as->valid_columns, column = i % as->valid_columns;
            uint8_t *to = &harness->rooms[pe][offset + row * row_bytes(as) + column * bits / 8];
            uint64_t value = pto_element_bits(tile, row, column);

            if (bits == 4)
                *to |= (uint8_t)(value << column % 2 * 4);
            else
                memcpy(to, &value, bits / 8);
        }
    }
}

static struct pushed load_local(struct harness *harness, unsigned selector,
                                const struct pto_tile_info *as, unsigned hand)
{
    fill_rooms(harness, selector, as, emit_transfer(harness, "TLOAD", as));
    fputs("B.IOT ", harness->text);
    return emit_result(harness, as, hand);
}

/* No transfer takes a predicate, so it travels as integers of the same physical shape. */
static struct pto_tile_info as_numbers(const struct pto_tile_info *predicate)
{
    struct pto_tile_info numbers = *predicate;
    unsigned elements = predicate->rows * predicate->columns;

    numbers.capacity = MAX(elements, TILE_LEAST);
    numbers.dtype = PTO_U8 - (unsigned)__builtin_ctz(numbers.capacity / elements);
    return numbers;
}

/* NULL unless the block reads that entry, and it has a payload. */
static const struct pto_tile_info *source_at(const struct harness *harness, unsigned selector)
{
    const struct culprit *culprit = harness->culprit;
    const struct pto_tile_info *tile = pto_state_select(harness->before, culprit->pe, selector);

    for (unsigned i = 0; i < culprit->block.source_count; i++) {
        if (culprit->block.sources[i] == selector && tile && tile->data)
            return tile;
    }
    return NULL;
}

static unsigned depth_of(const struct harness *harness, unsigned hand)
{
    unsigned depth = PTO_HAND_DEPTH;

    while (depth && !source_at(harness, hand * PTO_HAND_DEPTH + depth - 1))
        depth--;
    return depth;
}

/* Rebuilds a hand from its oldest source on, so that the block finds each at its own age. */
static void load_hand(struct harness *harness, unsigned hand, unsigned spare_hand)
{
    const struct pto_tile_info filler = {.capacity = TILE_LEAST,
                                         .dtype = PTO_U8,
                                         .columns = 1,
                                         .valid_rows = 1,
                                         .valid_columns = 1,
                                         .pe_mask = harness->culprit->block.pe_mask};

    for (unsigned age = depth_of(harness, hand); age; age--) {
        unsigned selector = hand * PTO_HAND_DEPTH + age - 1;
        const struct pto_tile_info *tile = source_at(harness, selector);

        if (!tile || !(tile->flags & PTO_TILE_PREDICATE)) {
            load_local(harness, selector, tile ?: &filler, hand);
            continue;
        }

        const struct pto_tile_info numbers = as_numbers(tile);
        struct pushed loaded = load_local(harness, selector, &numbers, spare_hand);

        emit_start(harness, "VEC TCMPS,", &numbers);
        fputs("B.DATR NE; B.IOR zero; B.IOT ", harness->text);
        emit_source(harness, loaded);
        emit_result(harness, tile, hand);
    }
}

static void load_shared(struct harness *harness, unsigned selector)
{
    const struct pto_tile_info *tile = pto_state_select(harness->before, 0, selector);
    unsigned written = 0;

    for (unsigned pe = 0; tile && pe < PTO_PES; pe++)
        written |= pto_state_select(harness->before, pe, selector)->data ? PTO_PE(pe) : 0;
    if (!written)
        return;
    fill_rooms(harness, selector, tile, emit_transfer(harness, "TLOAD", tile));
    fprintf(harness->text, "B.IOS mask=0x%x, ->S%u<%d>\n", written, selector - PTO_SELECTOR_SHARED,
            size_code(tile));
}

static void load_queue(struct harness *harness, char name)
{
    const struct pto_registers *own =
        pto_state_get_registers(harness->before, harness->culprit->pe);
    unsigned count = name == 't' ? own->t_count : own->u_count;
    size_t offset;

    if (!count || !strstr(harness->culprit->text, (char[]){name, '#', '\0'}))
        return;
    offset = emit_pointer(harness, sizeof(own->t));
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        const struct pto_registers *its =
            pto_state_get_registers(harness->before, harness->like[pe]);

        memcpy(&harness->rooms[pe][offset], name == 't' ? its->t : its->u, sizeof(its->t));
    }
    while (count--)
        fprintf(harness->text, "ldi [%s, %u], ->%c\n", pto_gpr_name(harness->pointer), 8 * count,
                name);
}

static void load_sources(struct harness *harness)
{
    const struct pto_block_info *block = &harness->culprit->block;
    unsigned spare_hand = 0;

    for (unsigned hand = 1; hand < PTO_HANDS; hand++) {
        if (depth_of(harness, hand) <= depth_of(harness, spare_hand))
            spare_hand = hand;
    }
    /* The spare hand comes last, since the others may leave tiles on it. */
    for (unsigned i = 1; i <= PTO_HANDS; i++)
        load_hand(harness, (spare_hand + i) % PTO_HANDS, spare_hand);
    for (unsigned i = 0; i < block->source_count; i++) {
        if (block->sources[i] >= PTO_SELECTOR_SHARED)
            load_shared(harness, block->sources[i]);
    }
    load_queue(harness, 't');
    load_queue(harness, 'u');
}

static struct pushed select_numbers(struct harness *harness, struct pushed predicate,
                                    const struct pto_tile_info *numbers)
{
    struct pushed ones;

    fprintf(harness->text, "BSTART.STD; addi zero, 1, ->%s\n", pto_gpr_name(harness->stride));
    emit_start(harness, "VEC TEXPANDS,", numbers);
    fprintf(harness->text, "B.IOR %s; B.IOT ", pto_gpr_name(harness->stride));
    ones = emit_result(harness, numbers, predicate.hand);
    emit_start(harness, "VEC TSELS,", numbers);
    fputs("B.IOR zero; B.IOT ", harness->text);
    emit_source(harness, predicate);
    emit_source(harness, ones);
    return emit_result(harness, numbers, predicate.hand);
}

/* Only a comparison gives a predicate, and it has no other result that its select would age. */
static void store_result(struct harness *harness, unsigned selector)
{
    const struct pto_tile_info *result =
        pto_state_select(harness->after, harness->culprit->pe, selector);
    unsigned hand = selector / PTO_HAND_DEPTH, mask = harness->culprit->block.pe_mask;

    if (!result || !result->data)
        return;
    if (selector >= PTO_SELECTOR_SHARED) {
        emit_transfer(harness, "TSTORE.SPART", result);
        fprintf(harness->text, "B.IOS S%u, mask=0x%x\n", selector - PTO_SELECTOR_SHARED, mask);
        return;
    }

    struct pushed source = {hand, harness->pushes[hand] - (int)(selector % PTO_HAND_DEPTH)};
    struct pto_tile_info tile = *result;

    if (tile.flags & PTO_TILE_PREDICATE) {
        tile = as_numbers(result);
        source = select_numbers(harness, source, &tile);
    }
    emit_transfer(harness, "TSTORE", &tile);
    fputs("B.IOT ", harness->text);
    emit_source(harness, source);
    fprintf(harness->text, "mask=0x%x, last\n", mask);
}

/* No load gives a tile CUBE's Matrix tag, so a TCVT loses the word that would clear it. */
static void emit_block(struct harness *harness)
{
    const struct culprit *culprit = harness->culprit;
    const char *word = strstr(culprit->text, CANONICALIZE);

    fputs("_start:\n", harness->text);
    if (word)
        fprintf(harness->text, "%.*s", (int)(word - culprit->text), culprit->text);
    fputs(word ? word + strlen(CANONICALIZE) : culprit->text, harness->text);
    for (unsigned i = 0; i < culprit->block.result_count; i++)
        store_result(harness, culprit->block.results[i]);
    if (culprit->block.result_count || !strstr(culprit->text, "BSTOP"))
        fputs("C.BSTOP\n", harness->text);
}

static unsigned unnamed_gpr(const struct culprit *culprit, unsigned below)
{
    unsigned gpr = below - 1;

    while (gpr > PTO_GPR_A0 && (gpr == PTO_GPR_RA || strstr(culprit->text, pto_gpr_name(gpr))))
        gpr--;
    return gpr;
}

static bool pes_meet(const struct pto_block_info *block)
{
    bool meet = !strcmp(block->name, "GMOV");

    for (unsigned i = 0; i < block->source_count; i++)
        meet |= block->sources[i] >= PTO_SELECTOR_SHARED;
    return meet || (block->result_count && block->results[0] >= PTO_SELECTOR_SHARED);
}

/* A case runs PE0 or all four. PEs that had no part in the block repeat the culprit's. */
static void choose_pes(struct harness *harness, struct vector *vector)
{
    const struct culprit *culprit = harness->culprit;
    bool meet = pes_meet(&culprit->block);

    vector->pe_mask = meet || culprit->pe ? PTO_ALL_PES : PTO_PE(0);
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        bool ran = pto_state_get_record(harness->before, pe)->state != PTO_PE_IDLE;

        harness->like[pe] = meet && ran ? pe : culprit->pe;
    }
}

static bool give_up(struct vector *vector, const char *why)
{
    snprintf(vector->problem, sizeof(vector->problem), "%s", why);
    return false;
}

/* The label _start only marks the block, which keeps its address if there is room below that. */
static bool assemble(const char *text, uint64_t address, struct vector *vector)
{
    struct pto_program *program;
    const void *code;
    size_t entry;

    if (pto_program_from_source(text, strlen(text), NULL, NULL, NULL, &program))
        return give_up(vector, pto_last_error());
    code = pto_program_get_code(program, &vector->code_size);
    entry = pto_program_get_entry(program);
    vector->code_base = MAX(address, VECTOR_PAGE + entry) - entry;
    vector->code = malloc(vector->code_size);
    if (vector->code)
        memcpy(vector->code, code, vector->code_size);
    pto_program_unref(program);
    return vector->code || give_up(vector, "out of memory");
}

static bool give_state(const struct harness *harness, uint64_t room, struct vector *vector)
{
    const struct culprit *culprit = harness->culprit;
    /* A return changes GPRs on the way to the block, and a tile block changes none. */
    bool later = culprit->after_return && culprit->block.kind == PTO_BLOCK_KIND_TILE;
    size_t size = roundup(harness->used, VECTOR_PAGE);

    for (unsigned pe = 0; pe < PTO_PES && vector->pe_mask & PTO_PE(pe); pe++) {
        const struct pto_registers *registers =
            pto_state_get_registers(later ? harness->after : harness->before, harness->like[pe]);
        uint8_t *bytes;

        memcpy(vector->gpr[pe], registers->gpr, sizeof(vector->gpr[pe]));
        if (!size)
            continue;
        vector->gpr[pe][harness->pointer] = room + (uint64_t)pe * PE_ROOM;
        bytes = vector_add_region(vector, vector->gpr[pe][harness->pointer], size);
        if (!bytes)
            return false;
        memcpy(bytes, harness->rooms[pe], size);
    }
    return true;
}

bool harness_build(const struct culprit *culprit, const struct pto_state *before,
                   const struct pto_state *after, uint64_t address, uint64_t room,
                   struct vector *vector)
{
    struct harness *harness = calloc(1, sizeof(*harness));
    char *text = NULL;
    size_t size;
    bool good;

    if (!harness || !(harness->text = open_memstream(&text, &size))) {
        free(harness);
        return give_up(vector, "out of memory");
    }
    harness->culprit = culprit;
    harness->before = before;
    harness->after = after;
    harness->pointer = unnamed_gpr(culprit, PTO_GPRS);
    harness->stride = unnamed_gpr(culprit, harness->pointer);
    choose_pes(harness, vector);
    load_sources(harness);
    emit_block(harness);
    good = fclose(harness->text)
               ? give_up(vector, "out of memory")
               : assemble(text, address, vector) && give_state(harness, room, vector);
    free(text);
    free(harness);
    return good;
}
