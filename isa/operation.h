/* SPDX-License-Identifier: MIT */
/*
 * Tile operations and their schemas. The core and the validator both ask isa_operation_plan()
 * whether a block is legal, and what it will produce.
 */
#ifndef ISA_OPERATION_H
#define ISA_OPERATION_H

#include "isa/header.h"
#include "isa/tile.h"

#define ISA_SOURCES_MAX 8
#define ISA_RESULTS_MAX 3

enum isa_engine {
    ISA_ENGINE_VEC,
    ISA_ENGINE_SFU,
    ISA_ENGINE_TLSU,
    ISA_ENGINE_CUBE
};

enum isa_family {
#define FAMILY(id, name) ISA_FAMILY_##id,
#include "isa/families.def"
#undef FAMILY
};

enum isa_operation_id {
#define OP(name, ...) ISA_OP_##name,
#include "isa/operations.def"
#undef OP
    ISA_OPERATION_COUNT
};

/* The B.DATR fields that an operation consumes. */
#define ISA_DATR_PAD          0x01
#define ISA_DATR_CMODE        0x02
#define ISA_DATR_LAYOUT       0x04
#define ISA_DATR_DTYPE        0x08
#define ISA_DATR_CANONICALIZE 0x10
#define ISA_DATR_RMODE        0x20
#define ISA_DATR_SAT          0x40

/* How many operands of each kind a block binds. */
struct isa_arity {
    uint8_t sources, results; /* Local */
    uint8_t gprs;
    uint8_t shared_sources;
    bool shared_result; /* then it is the block's only Shared binding */
};

struct isa_operation {
    const char *name;
    enum isa_operation_id id;
    enum isa_engine engine; /* VEC and SFU share BSTART.TEPL's selectors */
    uint8_t selector;
    enum isa_family family;
    uint8_t variant; /* which of its family it is; the family gives the meaning */
    uint32_t dtypes; /* that the BSTART may name */
    uint8_t datr;
    struct isa_arity arity;
};

extern const struct isa_operation isa_operations[ISA_OPERATION_COUNT];

/* MGATHER.CAS, and the TLSU functions that are variants of TMOV and TSTORE. */
enum {
    ISA_MGATHER_CAS = 8,
    ISA_TMOV_INSERT = 9,
    ISA_TMOV_PUBLISH = 10,
    ISA_TMOV_BROADCAST = 11,
    ISA_TMOV_EXTRACT = 12,
    ISA_TSTORE_PART = 14,
};

/* The operation that a tile BSTART selects, or NULL. */
const struct isa_operation *isa_operation_find(enum isa_block_kind kind, unsigned selector);

/* What one PE brings to a block. Sources are in encoded order. */
struct isa_operands {
    const struct isa_header *header;
    uint16_t lb[ISA_LBS];          /* 0 where omitted */
    uint64_t gpr[ISA_IOR_SOURCES]; /* 0 where B.IOR is omitted */
    /* The validator sets bit n where it cannot know gpr[n]; a check of that value then passes. */
    uint8_t gpr_unknown;
    const struct isa_tile *source[ISA_SOURCES_MAX];
    const struct isa_shared *shared[ISA_SHARED_BINDINGS];
    const struct isa_feature_map *feature_map; /* NULL where the launch has none */
    bool feature_map_unknown; /* the validator has no launch, so the checks of it pass */
    struct isa_cause *cause;  /* takes that of a broken rule, unless NULL */
};

/* What a legal block will do on one PE. */
struct isa_plan {
    /* The Local results in encoded order, or the Shared one. Capacity and mask come filled in. */
    struct isa_tile result[ISA_RESULTS_MAX];
    /* The descriptor under which each Shared source is read; see isa_shared_read(). */
    struct isa_tile shared_view[ISA_SHARED_BINDINGS];
};

/* A family's rules. */
struct isa_schema {
    /*
     * Optional: the rules that need the header alone. It may change `arity`, which starts as
     * the table's and which the bindings are then held to.
     */
    enum isa_rule (*check_header)(const struct isa_header *header, struct isa_arity *arity);
    /* The rules that need descriptors and values. Every source is a real tile. */
    enum isa_rule (*plan)(const struct isa_operands *in, struct isa_plan *plan);
    /* Its GPRs only say where in memory, and plan() does not read them. */
    bool gprs_are_addresses;
};

#define FAMILY(id, name) extern const struct isa_schema isa_schema_##name;
#include "isa/families.def"
#undef FAMILY

/* The operands that a header's operation takes, once it has passed its family's header rules. */
enum isa_rule isa_operation_arity(const struct isa_header *header, struct isa_arity *arity);

/* The operation's part of isa_header_finish(). */
enum isa_rule isa_operation_check_header(const struct isa_header *header);

/* The header's Local sources, as selectors in encoded order. Returns their number. */
unsigned isa_operation_sources(const struct isa_header *header, uint8_t selector[ISA_SOURCES_MAX]);

/* The hand of each Local result, and its capacity and mask. Returns their number. */
unsigned isa_operation_results(const struct isa_header *header, uint8_t hand[ISA_RESULTS_MAX],
                               struct isa_tile result[ISA_RESULTS_MAX]);

/* Whether PE `pe` may read this entry of a hand. */
static inline enum isa_rule isa_source_readable(const struct isa_tile *entry, unsigned pe)
{
    if (!entry->capacity)
        return ISA_RULE_EMPTY_SOURCE;
    return entry->mask & ISA_PE_BIT(pe) ? ISA_OK : ISA_RULE_PLACEHOLDER_SOURCE;
}

/* Checks a block whose header has passed isa_header_finish(), and describes its results. */
enum isa_rule isa_operation_plan(const struct isa_operands *in, struct isa_plan *plan);

/* Whether that can depend on the GPRs' values. */
bool isa_operation_plans_with_gprs(const struct isa_operation *operation);

static inline bool isa_header_writes_shared(const struct isa_header *header)
{
    return header->shared_count && header->shared[0].capacity;
}

/* Every Shared write but TMOV's insert publishes the register once its lanes are all written. */
static inline bool isa_header_publishes(const struct isa_header *header)
{
    return header->function != ISA_TMOV_INSERT;
}

#endif
