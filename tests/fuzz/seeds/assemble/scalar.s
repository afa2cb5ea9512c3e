.equ N, (0x10 | 0b1) * ~3 % 7 >> 1 /* a comment */
add t#1, u#2.neg<<N & 1, ->u; sd a0, [a1, a2.uw<<3]; setc.lti a0, 1<<12; bxu a0, 8, 4, ->r24
lr.w.aqrlf [a0], ->t; fcvtz.fs2ub a0, ->a1; hl.qmt.es a0, ->a1; ssrget THREAD_ID, ->a0
.asciz "a\x7f\n\101", ""; .zero 3, 1; .p2align 2; .section .text
1:  .cfi_startproc; j 1f; addi fp(s0), 1, ->fp
1:  j 1b; .p2align 3,,6
