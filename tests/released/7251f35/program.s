# SPDX-License-Identifier: MIT
# The source of the files beside it, which this release made and which are never replaced.
# It ran on four PEs as block 3 of 5. a0 pointed at the bytes 0 to 127, and a2 was 0x1230 + the PE.
    BSTART.STD                          # Never run: the entry point is not the first byte.
    addi zero, 1, ->a5

_start:
    BSTART.STD
    addi zero, 64, ->a3
    addi a2, 1, ->a4

    BSTART.TLOAD U8
    C.B.DIMI 64, ->LB0
    C.B.DIMI 2, ->LB1
    B.IOR a0, a3
    B.IOT mask=1111, last, ->T<128B>

    BSTART.TLOAD U8
    C.B.DIMI 64, ->LB0
    C.B.DIMI 2, ->LB1
    C.B.DIMI 64, ->LB2
    B.IOR a0, a3
    B.IOS mask=1111, ->S3<128B>

    BSTART.VEC TADD, U8
    C.B.DIMI 64, ->LB0
    C.B.DIMI 2, ->LB1
    B.IOT T#1, T#1, mask=1111, last, ->U<128B>

spin:
    BSTART.STD COND, spin               # The core dump is of this loop, with a6 = 1.
    setc.ne a6, zero

    BSTART.STD
    B.CATR trap                         # The saved state is of this trap, with a6 = 0.

    BSTART.TSTORE U8
    B.IOR a1, a3
    B.IOT U#1, mask=1111, last
    BSTOP
