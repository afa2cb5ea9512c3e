# SPDX-License-Identifier: MIT
# The softmax of each row of an FP32 matrix of 64 columns, on four PEs, with a timeline.
#
#   python3 -c 'import numpy as np; np.save("x.npy", np.random.randn(256, 64).astype("float32"))'
#   pto run --pes 4 --trace softmax.json examples/softmax.s x.npy out:y.npy:float32:256x64 256
#
# a0 is the input, a1 the output and a2 the number of rows, a multiple of 64.
# In each round, every PE takes a strip of 16 rows.

COLUMNS = 64
ROWS = 16
ROW_BYTES = COLUMNS * 4
STRIP_SHIFT = 12                        # A strip is 4 KiB.

    BSTART.SYS                          # All PEs run this code, and their number tells them apart.
    ssrget THREAD_ID, ->t
    slli t#1, STRIP_SHIFT, ->t
    add a0, t#1, ->a0
    add a1, t#1, ->a1
    addi zero, ROW_BYTES, ->a3
    addi zero, 4, ->t
    slli t#1, STRIP_SHIFT, ->a4         # The step to this PE's next strip.

strip:
    BSTART.TLOAD FP32
    C.B.DIMI COLUMNS, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOR a0, a3
    B.IOT mask=1111, last, ->T<4KB>

    B.HINT TRACE.begin                  # The arithmetic is one region of the timeline.

    BSTART.SFU TROWMAX, FP32            # Hand U has the columns of one number a row.
    C.B.DIMI COLUMNS, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOT T#1, mask=1111, last, ->U<128B>

    BSTART.SFU TROWEXPANDEXPDIF, FP32   # exp(x - max), which cannot overflow.
    C.B.DIMI COLUMNS, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOT T#1, U#1, mask=1111, last, ->T<4KB>

    BSTART.SFU TROWSUM, FP32
    C.B.DIMI COLUMNS, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOT T#1, mask=1111, last, ->U<128B>

    BSTART.SFU TROWEXPANDDIV, FP32
    C.B.DIMI COLUMNS, ->LB0
    C.B.DIMI ROWS, ->LB1
    B.IOT T#1, U#1, mask=1111, last, ->T<4KB>

    B.HINT TRACE.end

    BSTART.TSTORE FP32
    B.IOR a1, a3
    B.IOT T#1, mask=1111, last

    BSTART.STD COND, strip              # The branch is taken at the block's end, if setc holds.
    add a0, a4, ->a0
    add a1, a4, ->a1
    subi a2, 4 * ROWS, ->a2
    setc.lt zero, a2
    BSTOP
