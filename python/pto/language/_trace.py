# SPDX-License-Identifier: MIT
"""The state of one run of a kernel's function, in which each operation calls libpto's builder.

No scalar stays in a register. Each has a place in the grid's frame or on the PE's stack, and an
operation fetches its operands into fixed GPRs. The builder places tiles itself.
"""

import contextvars
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

from .._errors import ProgramError, check_program, create
from .._libpto import lib

A0, A1, A2, A3, A4, A5, A6, A7 = range(lib.PTO_GPR_A0, lib.PTO_GPR_A7 + 1)
ZERO = lib.pto_imm(0)

_STACK_BYTES = 64 << 10  # a context's default
_WORD = 8

active: contextvars.ContextVar["Trace"] = contextvars.ContextVar("pto.language")


class Place(NamedTuple):
    """A GPR plus an offset, which cffi takes as a pto_scalar."""

    gpr: int
    offset: int = 0


class Check(NamedTuple):
    """What to raise if an assertion of the program fails."""

    error: type[Exception]
    message: str


@dataclass(eq=False)
class Scope:
    """The kernel's body, or that of a loop or a condition. Its values end with it."""

    name: str
    where: str
    stack: int  # bytes in use as it began
    carried: list[Any] = field(default_factory=list)
    open: bool = True


def user_frame() -> FrameType:
    """The innermost frame of the kernel's own code."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__ or (
            frame.f_back and frame.f_globals.get("__name__") == "contextlib"):
        frame = frame.f_back
    return frame


def current() -> "Trace":
    try:
        return active.get()
    except LookupError:
        raise RuntimeError("pto.language works only inside a function that @pto.kernel "
                           "decorates") from None


class Trace:
    def __init__(self, pes: int, keep_shared: bool, file: str, line: int) -> None:
        self.pes = pes
        self.keep_shared = keep_shared
        self.checks: list[Check] = []  # one for each ASSERT, in order
        self.traps: list[Any] = []
        self.written: set[int] = set()  # the tensors that it stores to
        self.uses_shared = False
        self.last_condition: Any = None  # for otherwise()
        self.builder = create("builder", lib.pto_builder_new)
        self._stack: int = lib.PTO_GRID_STACK
        self._position = self._definition = file, line
        self.scopes = [Scope("kernel", self.where, self._stack)]
        self.piece = self.reserve()
        self.spare = self.reserve()  # for a value that one operation passes through memory

        lib.pto_source_position(self.builder, os.fsencode(file), line)
        lib.pto_grid_begin(self.builder, self.pe_mask)
        lib.pto_scalar_store(self.builder, lib.PTO_U64, Place(A0), self.piece)

    @property
    def pe_mask(self) -> int:
        return int(lib.PTO_ALL_PES if self.pes > 1 else lib.pto_pe(0))

    @property
    def where(self) -> str:
        """The file and line of the last call."""
        return "%s:%d" % self._position

    def _move_to(self, file: str, line: int) -> None:
        if (file, line) != self._position:
            self._position = file, line
            lib.pto_source_position(self.builder, os.fsencode(file), line)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls the builder on behalf of the user's line, and raises its error there."""
        frame = user_frame()
        self._move_to(frame.f_code.co_filename, frame.f_lineno)
        result = function(self.builder, *arguments)
        check_program(lib.pto_builder_get_error(self.builder))
        return result

    def reserve(self, size: int = _WORD) -> Place:
        """Memory on the stack, until the innermost scope ends."""
        self._stack += -(-size // _WORD) * _WORD
        if self._stack > _STACK_BYTES:
            raise ProgramError(f"{self.where}: the kernel's scalars have filled its stack of "
                               f"{_STACK_BYTES >> 10} KiB; use pl.range() for a long loop")
        return Place(lib.PTO_GPR_SP, -self._stack)

    def fetch(self, gpr: int, place: Place) -> Place:
        self.call(lib.pto_scalar_load, gpr, lib.PTO_S64, place)
        return Place(gpr)

    def alu(self, operation: int, gpr: int, x: object, y: object) -> Place:
        self.call(lib.pto_alu, operation, gpr, x, y)
        return Place(gpr)

    def require(self, x: object, how: int, y: object, error: type[Exception], message: str) -> None:
        """Has the kernel fail with this error unless the comparison holds."""
        self.call(lib.pto_assert, x, how, y)
        self.checks.append(Check(error, f"{self.where}: {message}"))

    def enter(self, name: str, carried: list[Any]) -> Scope:
        self.last_condition = None
        self.scopes.append(Scope(name, self.where, self._stack, carried))
        return self.scopes[-1]

    def check_innermost(self, scope: Scope) -> None:
        """A Python `break` abandons a loop's iterator, and so leaves its scope open."""
        inner = self.scopes[-1]
        if inner is not scope:
            raise ProgramError(f"{inner.where}: `break` or `return` cannot leave this {inner.name}"
                               ", which runs on the device; use pl.while_() or pl.when()")

    def leave(self, scope: Scope) -> None:
        self.scopes.pop().open = False
        self.last_condition = None
        self._stack = scope.stack

    def finish(self) -> Any:
        """Gives the `struct pto_program *`."""
        self.check_innermost(self.scopes[0])
        self._move_to(*self._definition)
        lib.pto_grid_end(self.builder)
        try:
            return create("program", lib.pto_builder_finish, self.builder)
        except OSError as error:  # ENOSPC: the hands cannot hold its tiles
            raise ProgramError(error.strerror) from None
        finally:
            del self.builder


class Traced:
    """A value that exists only once the kernel runs."""

    __slots__ = ("_owner", "_scope")
    __array_ufunc__ = None  # NumPy's scalars then leave an operator to this side.

    def __init__(self) -> None:
        self._owner = current()
        self._scope = self._owner.scopes[-1]

    def _use(self) -> Trace:
        """The trace, if this value may be read here."""
        if current() is not self._owner:
            raise ProgramError(f"{self!r} belongs to another kernel")
        if not self._scope.open:
            raise ProgramError(f"{self!r} was made in the {self._scope.name} at "
                               f"{self._scope.where}, which has ended; keep it in a pl.Var")
        return self._owner

    def _unknown(self, advice: str) -> TypeError:
        return TypeError(f"{self!r} has no value until the kernel runs, so {advice}")

    def __bool__(self) -> bool:
        raise self._unknown("Python's `if`, `while`, `and`, `or`, `not`, min() and max() cannot "
                            "test it; use pl.when(), pl.where(), pl.while_(), &, |, ~, "
                            "pl.minimum() or pl.maximum()")

    def __array__(self, *arguments: object, **keywords: object) -> Any:
        raise self._unknown("NumPy's and pto's functions cannot take it; use pto.language's")

    def __index__(self) -> int:
        raise self._unknown("it cannot be a Python number; use pl.range() for a loop, and a "
                            "keyword-only parameter for a constant")
