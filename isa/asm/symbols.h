/* SPDX-License-Identifier: MIT */
/* Labels and constants. */
#ifndef ISA_ASM_SYMBOLS_H
#define ISA_ASM_SYMBOLS_H

#include "isa/asm/asm.h"
#include "isa/asm/names.h"

/* What an expression comes to. */
struct isa_value {
    int64_t number;
    int32_t addresses; /* those added less those subtracted: 1 for an address, 0 for a number */
    bool unknown;      /* it uses a symbol that has no value yet */
    bool forward;      /* it rests on a later line, so it may not decide the layout */
};

struct isa_symbol {
    struct isa_word name; /* where it is defined */
    struct isa_value value;
    uint32_t line;
    uint32_t first, current; /* of a numeric label: two of its places, from 1; 0 for none */
};

struct isa_symbols {
    struct isa_symbol *symbol; /* in the order of the source */
    uint32_t *index;           /* a hash table of positions plus one, of twice `capacity` */
    size_t count, capacity;
};

struct isa_symbol *isa_symbol_find(const struct isa_symbols *symbols, struct isa_word name);

/* Adds a name that is not there yet. NULL if out of memory. */
struct isa_symbol *isa_symbol_add(struct isa_symbols *symbols, struct isa_word name);

/* Fills in the assembly's symbols and their names. False if out of memory. */
bool isa_symbols_export(const struct isa_symbols *symbols, struct isa_assembly *assembly);

void isa_symbols_free(struct isa_symbols *symbols);

/* Hashes a word, folding its case or not. */
uint64_t isa_word_hash(struct isa_word word, bool fold, uint64_t seed);

#endif
