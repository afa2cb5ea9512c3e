/* SPDX-License-Identifier: MIT */
/* One conformance case, as tests/conformance/README.md describes it. */
#ifndef TOOLS_CONFORM_VECTOR_H
#define TOOLS_CONFORM_VECTOR_H

#include <pto/isa.h>

/* Data memory is one page at address 0. */
#define VECTOR_MEMORY 4096

/* What a case leaves behind. */
struct ending {
    enum pto_trap_kind fault;
    uint64_t pc, fault_address;
    uint64_t gpr[PTO_GPRS]; /* PE0's */
    uint8_t memory[VECTOR_MEMORY];
};

struct vector {
    struct json_object *json; /* owns the strings */
    const char *id, *what;
    unsigned pe_mask;
    uint64_t code_base;
    uint8_t *code;
    size_t code_size;
    uint64_t gpr[PTO_GPRS];
    uint8_t memory[VECTOR_MEMORY];

    struct ending expected;
    bool expects_pc, expects_fault_address;
    char problem[160]; /* why it could not be read */
};

/* Reads one line of JSON. Whatever the outcome, call vector_release() after. */
bool vector_read(struct vector *vector, const char *line, size_t length);
void vector_release(struct vector *vector);

#endif
