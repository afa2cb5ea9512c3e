/* SPDX-License-Identifier: MIT */
/* One conformance case, as tests/conformance/README.md describes it. */
#ifndef TOOLS_CONFORM_VECTOR_H
#define TOOLS_CONFORM_VECTOR_H

#include <stdio.h>

#include <pto/job.h>

/* Data memory is one such page at address 0, and any further regions. */
#define VECTOR_PAGE       4096
#define VECTOR_MEMORY_MAX (16u << 20)

struct region {
    uint64_t address, size;
    size_t offset; /* in a case's memory, which is all its regions end to end */
};

/* What a case leaves behind. */
struct ending {
    enum pto_trap_kind fault;
    uint64_t pc, fault_address;
    uint64_t gpr[PTO_PES][PTO_GPRS];
    uint8_t *memory;
};

struct vector {
    struct json_object *json; /* owns the strings */
    const char *id, *what;
    unsigned pe_mask;
    uint64_t code_base;
    uint8_t *code;
    size_t code_size;
    uint64_t gpr[PTO_PES][PTO_GPRS];
    struct pto_feature_map feature_map; /* its struct_size is 0 if there is none */
    struct region *regions;
    size_t region_count;
    uint8_t *memory;
    size_t memory_size;

    struct ending expected;
    bool expects_pc, expects_fault_address;
    bool expects_all_pes; /* and not the GPRs of PE0 alone */
    char problem[160];    /* why it could not be read */
};

/* The keys of "feature_map" but "padding", and where each one's 16 bits are. A NULL key ends it. */
extern const struct feature_key {
    const char *key;
    size_t offset;
} vector_feature_keys[];

/* Adds a region of zeroes, and gives its bytes until the next call; or NULL, with `problem`. */
uint8_t *vector_add_region(struct vector *vector, uint64_t address, uint64_t size);

/* Writes a case as one line. False if out of memory. */
bool vector_write(const struct vector *vector, FILE *stream);

/* Reads one line of JSON. Whatever the outcome, call vector_release() after. */
bool vector_read(struct vector *vector, const char *line, size_t length);
void vector_release(struct vector *vector);

#endif
