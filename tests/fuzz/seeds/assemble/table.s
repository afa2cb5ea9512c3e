    ld.pcr [table], ->a0
    addtpc %tpcrel_hi(table), ->a1      # these two give the address
    addi a1, %tpcrel_lo(table), ->a1
    C.BSTOP
    .balign 8
table:
    .8byte 42
