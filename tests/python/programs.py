# SPDX-License-Identifier: MIT
"""Small programs in assembly."""

from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
ADD = (TOP / "examples/add.s").read_text()

# Ends once the word at a0 is not zero.
GATE = "again: BSTART.STD COND, again; ldi [a0], ->a1; setc.eq a1, zero; C.BSTOP"

# Traps after a commit, and then stores a1 at a0.
ASK = "BSTART.STD; B.CATR trap; C.BSTOP; BSTART.STD; sdi a1, [a0]; C.BSTOP"
