/* SPDX-License-Identifier: MIT */
/* Writes a program of tile blocks, runs it on PE0, and shows what it left on the T hand. */
#ifndef TESTS_TILES_SCRIPT_H
#define TESTS_TILES_SCRIPT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "isa/operation.h"
#include "tests/core/rig.h"
#include "tests/count.h"

/* Loaded values lie from here up, so that a test has the memory below to itself. */
#define SCRIPT_VALUES 0x4000

/* As a dimension: an LB that is set to zero. */
#define SCRIPT_ZERO 0x10000

/* One block. Its sources are the newest tiles on T, oldest first, and its results go to T. */
struct block {
    enum isa_operation_id op;
    enum isa_dtype type;
    unsigned rows, columns, width; /* LB1, LB0 and LB2; 0 omits the B.DIM */
    unsigned size, second_size;    /* the results' TSizes in bytes */
    const char *datr;              /* B.DATR's operands; NULL omits it */
    unsigned gprs;                 /* 0 omits B.IOR */
    uint64_t gpr[2];
    const char *bindings; /* in place of the usual B.IOTs */
};

struct script {
    struct rig *rig;
    char text[8192];
    size_t length;
    unsigned next_gpr;
    uint64_t next_address;
};

/* A cmocka fixture whose state is a struct script. */
int script_setup(void **state);
int script_teardown(void **state);
#define SCRIPT_TEST(test) cmocka_unit_test_setup_teardown(test, script_setup, script_teardown)

const char *script_engine_name(enum isa_engine engine);

void script_add(struct script *script, struct block block);

/* Adds a TLOAD, whatever `block.op` is, of valid rows that each begin at a byte. NULL gives zeros.
 */
void script_load(struct script *script, struct block block, const void *values);

/* Runs the program, and begins the next one. */
enum isa_rule script_run(struct script *script);

/* The tile at T#age, its payload's element `index`, and an element of a row-major T#1. */
const struct core_tile *script_tile(const struct script *script, unsigned age);
uint64_t script_payload(const struct script *script, unsigned age, size_t index);
uint64_t script_result(const struct script *script, unsigned row, unsigned column);

#endif
