// SPDX-License-Identifier: MIT
#include "isa/asm/symbols.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 64

uint64_t isa_word_hash(struct isa_word word, bool fold, uint64_t seed)
{
    uint64_t hash = seed;

    for (size_t i = 0; i < word.length; i++) {
        hash ^= (uint8_t)(fold ? isa_lower(word.text[i]) : word.text[i]);
        hash *= UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

/* The name's entry, or the empty one where it belongs. */
static uint32_t *entry_for(const struct isa_symbols *symbols, struct isa_word name)
{
    /* The table's address is a seed that a source cannot choose its names against. */
    size_t place = isa_word_hash(name, false, (uintptr_t)symbols->index);

    for (;; place++) {
        uint32_t *entry = &symbols->index[place & (2 * symbols->capacity - 1)];
        const struct isa_word *held = *entry ? &symbols->symbol[*entry - 1].name : NULL;

        if (!held || (held->length == name.length && !memcmp(held->text, name.text, name.length)))
            return entry;
    }
}

struct isa_symbol *isa_symbol_find(const struct isa_symbols *symbols, struct isa_word name)
{
    uint32_t position = symbols->count ? *entry_for(symbols, name) : 0;

    return position ? &symbols->symbol[position - 1] : NULL;
}

static bool grow(struct isa_symbols *symbols)
{
    size_t capacity = symbols->capacity ? 2 * symbols->capacity : FIRST_CAPACITY;
    uint32_t *index = calloc(2 * capacity, sizeof(*index));
    struct isa_symbol *symbol = index ? realloc(symbols->symbol, capacity * sizeof(*symbol)) : NULL;

    if (!symbol) {
        free(index);
        return false;
    }
    free(symbols->index);
    symbols->symbol = symbol;
    symbols->index = index;
    symbols->capacity = capacity;
    for (size_t i = 0; i < symbols->count; i++)
        *entry_for(symbols, symbol[i].name) = (uint32_t)i + 1;
    return true;
}

struct isa_symbol *isa_symbol_add(struct isa_symbols *symbols, struct isa_word name)
{
    if (symbols->count == symbols->capacity && !grow(symbols))
        return NULL;
    symbols->symbol[symbols->count] = (struct isa_symbol){.name = name};
    *entry_for(symbols, name) = (uint32_t)symbols->count + 1;
    return &symbols->symbol[symbols->count++];
}

bool isa_symbols_export(const struct isa_symbols *symbols, struct isa_assembly *assembly)
{
    size_t bytes = symbols->count;
    char *name;

    if (!symbols->count)
        return true;
    for (size_t i = 0; i < symbols->count; i++)
        bytes += symbols->symbol[i].name.length;
    assembly->symbols = calloc(symbols->count, sizeof(*assembly->symbols));
    assembly->names = name = calloc(bytes, 1);
    if (!assembly->symbols || !name)
        return false;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct isa_symbol *symbol = &symbols->symbol[i];

        memcpy(name, symbol->name.text, symbol->name.length);
        assembly->symbols[i] = (struct isa_asm_symbol){name, (uint64_t)symbol->value.number,
                                                       symbol->line, symbol->value.addresses == 1};
        name += symbol->name.length + 1;
    }
    assembly->symbol_count = symbols->count;
    return true;
}

void isa_symbols_free(struct isa_symbols *symbols)
{
    free(symbols->symbol);
    free(symbols->index);
}
