/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: programs, as halfwords
 */

#include "qemu/osdep.h"
#include "pto-card.h"

static const uint16_t copy_code[] = {
    0x1001, 0x0000,         /* BSTART.STD FALL */
    0x3f99, 0x0001,         /* ldi [a0, 0], ->t */
    0x3059, 0x003c,         /* sdi t#1, [a1, 0] */
    0x0001, 0x0000,         /* BSTOP */
};
const Program copy_program = { copy_code, sizeof(copy_code) };

static const uint16_t endless_code[] = {
    0x2001, 0x0000,         /* BSTART.STD DIRECT, .+0 */
    0xbf99, 0x0001,         /* ldi [a1, 0], ->t */
    0x0f95, 0x001c,         /* addi t#1, 1, ->t */
    0x3059, 0x003c,         /* sdi t#1, [a1, 0] */
    0x0001, 0x0000,         /* BSTOP */
};
const Program endless_program = { endless_code, sizeof(endless_code) };

static const uint16_t trap_code[] = {
    0x1001, 0x0000,         /* BSTART.STD FALL */
    0x0023, 0x0008,         /* B.CATR trap */
    0x0001, 0x0000,         /* BSTOP */
    0x1001, 0x0000,         /* BSTART.STD FALL */
    0x3059, 0x0032,         /* sdi a2, [a1, 0] */
    0x0001, 0x0000,         /* BSTOP */
};
const Program trap_program = { trap_code, sizeof(trap_code) };

static const uint16_t far_count_code[] = {
    0x3001, 0x0000,         /* BSTART.STD COND, .+0 */
    0x0023, 0x0004,         /* B.CATR far */
    0xbf99, 0x0001,         /* ldi [a1, 0], ->t */
    0x0f95, 0x001c,         /* addi t#1, 1, ->t */
    0x3059, 0x003c,         /* sdi t#1, [a1, 0] */
    0x1215, 0x0012,         /* subi a2, 1, ->a2 */
    0x1065, 0x0002,         /* setc.ne a2, zero */
    0x0001, 0x0000,         /* BSTOP */
};
const Program far_count_program = { far_count_code, sizeof(far_count_code) };

static const uint16_t load_shared_code[] = {
    0x1181, 0x8801,         /* BSTART.TLOAD S32 */
    0x103c,                 /* C.B.DIMI 64, ->LB0 */
    0x483c,                 /* C.B.DIMI 32, ->LB1 */
    0x903c,                 /* C.B.DIMI 64, ->LB2 */
    0x0013, 0x0041,         /* B.IOR a0, a2 */
    0x9e13, 0x0077,         /* B.IOS mask=1111, ->S7<8KB> */
    0x0001, 0x0000,         /* BSTOP */
};
const Program load_shared_program = {
    load_shared_code, sizeof(load_shared_code)
};

static const uint16_t store_shared_code[] = {
    0x1181, 0x8811,         /* BSTART.TSTORE S32 */
    0x103c,                 /* C.B.DIMI 64, ->LB0 */
    0x483c,                 /* C.B.DIMI 32, ->LB1 */
    0x903c,                 /* C.B.DIMI 64, ->LB2 */
    0x8013, 0x0041,         /* B.IOR a1, a2 */
    0x9013, 0x0077,         /* B.IOS S7, mask=1111 */
    0x0001, 0x0000,         /* BSTOP */
};
const Program store_shared_program = {
    store_shared_code, sizeof(store_shared_code)
};
