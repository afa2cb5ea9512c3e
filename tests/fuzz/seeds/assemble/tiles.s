# Doubles a1 tiles of 16 x 16 FP32 numbers, in place, from the address in a0.
ROWS = 16
ROW_BYTES = 16 * 4

_start:
    C.BSTART.STD FALL
    addi zero, ROW_BYTES, ->a2
next:
    BSTART.TLOAD FP32
    C.B.DIMI 16, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOR a0, a2
    B.IOT mask=1111, last, ->T<1KB>

    BSTART.VEC TADD, FP32
    C.B.DIMI 16, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOT T#1, T#1, mask=1111, last, ->U<1KB>

    BSTART.TSTORE FP32
    B.IOR a0, a2
    B.IOT U#1, mask=1111, last

    C.BSTART COND, next
    addi a0, ROWS * ROW_BYTES, ->a0
    subi a1, 1, ->a1
    setc.ne a1, zero
    C.BSTOP
