# SPDX-License-Identifier: MIT
# A print, a breakpoint, a post-commit trap and a page fault. a0 is an array of int64.
    BSTART.SYS
    addi zero, 8, ->x0                  # PE0 prints
    addi zero, 257, ->x1                # a scalar:
    subi zero, 7, ->x2                  # this one,
    addi zero, 16, ->x3                 # as S64.
    acrc 1

    BSTART.SYS
    ebreak 3
    addi a1, 1, ->a1

    BSTART.STD
    B.CATR trap

    BSTART.STD
    sdi a1, [a2]
    BSTOP
