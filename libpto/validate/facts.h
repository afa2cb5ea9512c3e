/* SPDX-License-Identifier: MIT */
/* What the validator knows of the machine at one place in the code, on every path that leads there.
 */
#ifndef LIBPTO_VALIDATE_FACTS_H
#define LIBPTO_VALIDATE_FACTS_H

#include "isa/form.h"
#include "isa/operation.h"

/* The scalars are the source selectors, and then the open or handed-over block's target. */
#define FACT_TARGET  ISA_SELECTOR_COUNT
#define FACT_SCALARS (FACT_TARGET + 1)

enum scalar_kind {
    SCALAR_UNKNOWN,
    SCALAR_NUMBER,
    SCALAR_OFFSET, /* an address in the code, which may be mapped anywhere */
};

struct scalar {
    enum scalar_kind kind;
    uint64_t value;
};

enum shared_kind {
    SHARED_UNKNOWN,
    SHARED_UNTOUCHED,
    SHARED_DESCRIBED, /* written, perhaps not for the first time, so its mask is unknown */
    SHARED_EXACT,
};

struct shared_fact {
    struct isa_shared state;
    uint8_t kind;
    uint8_t writers; /* the PEs that have taken part in a write, and so can rely on it */
};

/* Once facts that hold a bank have been saved, a change to the bank goes to a copy. */
struct bank {
    struct bank *next;
    struct shared_fact reg[ISA_SHARED_REGISTERS];
};

struct facts {
    struct scalar scalar[FACT_SCALARS];
    struct isa_tile hand[ISA_HANDS][ISA_HAND_DEPTH]; /* newest first */
    struct bank *bank;                               /* NULL where nothing is known of it */
    uint8_t t_count, u_count;                        /* the most that each scalar queue holds */
    uint8_t alive;                                   /* the PEs that have broken no rule */
    bool handover; /* a block may just have handed its target on */
    bool in_step;  /* no branch so far can have parted the PEs */
};

/* Holds the banks, and limits the memory that saved facts take. */
struct store {
    struct bank *banks;
    size_t used;
};

/* NULL once the store is full, or memory is: the caller then knows less. */
void *store_take(struct store *store, size_t size);
struct bank *store_copy_bank(struct store *store, const struct bank *bank);
void store_clear(struct store *store);

static inline struct scalar scalar_number(uint64_t value)
{
    return (struct scalar){SCALAR_NUMBER, value};
}

static inline struct scalar scalar_offset(uint64_t offset)
{
    return (struct scalar){SCALAR_OFFSET, offset};
}

/* Some tile, which the PEs outside `mask` cannot read. */
static inline struct isa_tile tile_unknown(unsigned mask)
{
    return (struct isa_tile){.capacity = ISA_TILE_MIN, .dtype = ISA_DTYPE_NONE, .mask = mask};
}

static inline bool tile_is_unknown(const struct isa_tile *tile)
{
    return tile->dtype == ISA_DTYPE_NONE;
}

void facts_forget_gprs(struct facts *facts);
/* All but `alive`. */
void facts_forget(struct facts *facts);

/* Keeps in `facts` what also holds in `other`. Returns whether that changed them. */
bool facts_join(struct store *store, struct facts *facts, const struct facts *other);

#endif
