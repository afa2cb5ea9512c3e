# SPDX-License-Identifier: MIT
# Counts the Collatz steps from a0 down to 1, and shows each one with a post-commit trap.
#
#   pto run --resume examples/collatz.s 6 out:steps.npy:int64:1
#
# Each trap prints the registers: watch a0, and the count in a2. From 0 it never gets there.

next:
    BSTART.STD COND, done
    setc.eqi a0, 1

    BSTART.STD COND, even
    andi a0, 1, ->t
    setc.eq t#1, zero

    BSTART.STD DIRECT, count
    add a0, a0<<1, ->t
    addi t#1, 1, ->a0

even:
    BSTART.STD
    srli a0, 1, ->a0

count:
    BSTART.STD DIRECT, next
    B.CATR trap                         # The block commits, and only then does the host see it.
    addi a2, 1, ->a2

done:
    BSTART.STD
    sdi a2, [a1]
    BSTOP
