# SPDX-License-Identifier: MIT
# Something of everything, for four PEs. a0 is an array of 8 int64, and a1 one of 4x8 float32.
    BSTART.SYS
    ssrget THREAD_ID, ->a2
    slli a2, 5, ->t
    add a1, t#1, ->a3

count:
    BSTART.STD
    B.CATR atomic
    ldi [a0], ->t
    addi t#1, 1, ->t
    sdi t#1, [a0]

    BSTART.SFU TCI, S32                 # The PE's number, and the seven after it.
    C.B.DIMI 8, ->LB0
    B.IOR a2
    B.IOT mask=1111, last, ->T<128B>

    BSTART.VEC TCVT, S32
    B.DATR FP32
    C.B.DIMI 8, ->LB0
    B.IOT T#1, mask=1111, last, ->T<128B>

    BSTART.SFU TRECIP, FP32             # PE0 divides by zero.
    B.CATR far
    C.B.DIMI 8, ->LB0
    B.IOT T#1, mask=1111, last, ->U<128B>

share:
    BSTART.TMOV.L2S.PUBLISH FP32
    B.IOT U#1, mask=1111, last
    B.IOS mask=1111, ->S3<128B>

    BSTART.VEC TSUB, FP32
    C.B.DIMI 8, ->LB0
    B.IOT U#1, U#1, mask=1100, last, ->M<128B>

    BSTART.CALL store, back, ->ra
    BSTOP
back:
    BSTART.STD DIRECT, end
    BSTOP

store:
    FENTRY [ra ~ s0], sp!, 16
    BSTART.TSTORE FP32
    B.IOR a3, zero
    B.IOT T#1, mask=1111, last
    FRET.STK [ra ~ s0], sp!, 16
end:
