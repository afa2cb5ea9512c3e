# SPDX-License-Identifier: MIT
# Adds two 16x16 FP32 matrices.
#
#   python3 -c 'import numpy as np; np.save("a.npy", np.ones((16, 16), "float32"))'
#   pto run examples/add.s a.npy a.npy out:sum.npy:float32:16x16
#
# The arrays' addresses arrive in a0, a1 and a2.

SIDE = 16

    BSTART.STD                          # A scalar block, which the next BSTART commits.
    addi zero, SIDE * 4, ->a3           # The bytes from one row to the next.

    BSTART.TLOAD FP32                   # A tile block is a header that describes one operation:
    C.B.DIMI SIDE, ->LB0                # the columns,
    C.B.DIMI SIDE, ->LB1                # the rows,
    B.IOR a0, a3                        # the base and the stride,
    B.IOT mask=1111, last, ->T<1KB>     # and the hand and size of the result.

    BSTART.TLOAD FP32
    C.B.DIMI SIDE, ->LB0
    C.B.DIMI SIDE, ->LB1
    B.IOR a1, a3
    B.IOT mask=1111, last, ->T<1KB>

    BSTART.VEC TADD, FP32               # A source is named by age: T#1 is the newest of hand T.
    C.B.DIMI SIDE, ->LB0
    C.B.DIMI SIDE, ->LB1
    B.IOT T#2, T#1, mask=1111, last, ->T<1KB>

    BSTART.TSTORE FP32                  # With no dimensions, it stores all of its source.
    B.IOR a2, a3
    B.IOT T#1, mask=1111, last
    BSTOP                               # The program ends at the end of its code.
