# SPDX-License-Identifier: MIT
"""The low level: assemble, validate, submit, wait and read state."""

from ._context import Context, Job, Result, Trap
from ._program import Diagnostic, Program, assemble, load
from ._state import State, Tile

__all__ = ["Context", "Diagnostic", "Job", "Program", "Result", "State", "Tile", "Trap", "assemble",
           "load"]
