/* SPDX-License-Identifier: MIT */
/* The setting that the block machine's tests share, and the pieces of their programs. */
#ifndef TESTS_CORE_SCENE_H
#define TESTS_CORE_SCENE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tests/core/snapshot.h"

enum {
    SP = 1,
    A0,
    A1,
    A2,
    A3,
    A4,
    A5,
    A6,
    A7,
    RA
};
enum {
    HAND_T,
    HAND_U,
    HAND_M,
    HAND_N
};

/*
 * Word n of the first page holds n. On PE p, a0 points at the 128 bytes from word 32p, a1 at the
 * next page plus as many bytes, and a2 is a row's 32 bytes. a3 points at an unmapped page.
 */
#define OUTPUT   0x1000
#define UNMAPPED 0x2000

/* A 4 x 8 tile of 32-bit elements fills 128 bytes. */
#define DIMS "C.B.DIMI 8, ->LB0\n C.B.DIMI 4, ->LB1\n C.B.DIMI 8, ->LB2\n"

#define LOAD_HEAD         "BSTART.TLOAD S32\n" DIMS "B.IOR [a0, a2]\n"
#define STORE_HEAD        "BSTART.TSTORE S32\n" DIMS "B.IOR [a1, a2]\n"
#define ADD_HEAD          "BSTART.VEC TADD, S32\n" DIMS
#define LOAD(mask, hand)  LOAD_HEAD "B.IOT mask=" mask ", last, ->" hand "<128B>\n BSTOP\n"
#define STORE(tile, mask) STORE_HEAD "B.IOT " tile ", mask=" mask ", last\n BSTOP\n"
#define DOUBLE_T1         "B.IOT t#1, t#1, mask=1111, last, ->t<128B>\n BSTOP\n"

#define LOAD_SHARED(id, mask) LOAD_HEAD "B.IOS mask=" mask ", ->" id "<128B>\n BSTOP\n"
#define STORE_SHARED(id)      STORE_HEAD "B.IOS " id ", mask=1111\n BSTOP\n"

#define CHECKPOINT "BSTART.STD\n B.CATR trap\n BSTOP\n"

/* cmocka's fixtures: `*state` is a rig, on a machine with one core or with two. */
int scene_setup(void **state);
int scene_setup_two_cores(void **state);
int scene_teardown(void **state);
void scene_prepare(struct rig *rig);

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_setup, scene_teardown)
#define TWO_CORES_TEST(test) \
    cmocka_unit_test_setup_teardown(test, scene_setup_two_cores, scene_teardown)

void scene_run(struct rig *rig, const char *source);

/*
 * Runs `before`, and then `block`, which must break `rule` at its label `bad` and change nothing.
 * A resume must meet the same fault.
 */
void scene_refuses(struct rig *rig, const char *before, const char *block, enum isa_rule rule);

/* Adds the source's commands to a header, as the core does. Returns the last one's verdict. */
enum isa_rule scene_header(struct rig *rig, const char *source, struct isa_header *header);

/* That `count` 32-bit words are first, first + step, and so on. */
void assert_words(const void *words, unsigned count, uint32_t first, uint32_t step);
void assert_poison(const uint8_t *bytes, size_t size);

#endif
