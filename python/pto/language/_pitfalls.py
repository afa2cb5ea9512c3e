# SPDX-License-Identifier: MIT
"""Finds the Python that tracing cannot see, and that would give a wrong result with no error.

A loop's body is traced once, so in `total = total + x` every pass would read the first `total`.
And a `return` inside `with pl.when():` would end the trace, whatever the condition.
"""

import ast
import dis
import functools
import linecache
import re
from collections.abc import Iterator
from types import FrameType

from .._errors import ProgramError

# Python 3.13 fuses two accesses in one instruction, such as STORE_FAST_LOAD_FAST.
_ACCESS = re.compile(r"(LOAD|STORE)_(?:FAST(?!_AND_CLEAR)|DEREF)")


def _accesses(frame: FrameType) -> Iterator[tuple[str, str]]:
    """The loads and stores of variables in the `for` loop at which the frame stands."""
    end = None
    for instruction in dis.get_instructions(frame.f_code):
        if end is None:
            if instruction.offset >= frame.f_lasti and instruction.opname != "EXTENDED_ARG":
                end = instruction.argval if instruction.opname == "FOR_ITER" else 0
        elif instruction.offset < end:
            names = instruction.argval
            yield from zip(_ACCESS.findall(instruction.opname),
                           names if isinstance(names, tuple) else [names])


class Rebinding:
    """Made as a loop begins, in the frame that has the `for`."""

    def __init__(self, frame: FrameType) -> None:
        self._frame = frame
        self._before = dict(frame.f_locals)
        self._first: dict[str, str] = {}
        for access, name in _accesses(frame):
            self._first.setdefault(name, access)

    def check(self, condition: object = None) -> None:
        """Raises if the body has rebound a name that it, or the loop's condition, reads first."""
        read = {name for name, access in self._first.items() if access == "LOAD"}
        read.update(getattr(getattr(condition, "__code__", None), "co_freevars", ()))
        after = self._frame.f_locals
        for name, before in self._before.items():
            if name in read and after.get(name) is not before:
                raise ProgramError(
                    f"{self._frame.f_code.co_filename}:{self._frame.f_lineno}: this loop reads "
                    f"`{name}` and then assigns to it, which its next pass would not see; make it "
                    f"a pl.Var, and assign to `{name}.value`")


def _exits(node: ast.AST, kinds: tuple[type[ast.stmt], ...]) -> Iterator[ast.stmt]:
    """The statements of these kinds that would leave a node."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and isinstance(child, kinds):
            yield child
        elif isinstance(child, (ast.For, ast.While)):
            yield from _exits(child, (ast.Return,))
        elif not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from _exits(child, kinds)


@functools.lru_cache(maxsize=16)
def _early_exits(source: str) -> dict[int, ast.stmt]:
    """By each line of a `with` statement's head, the first statement that leaves its body."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # The file has changed since it was imported.
        return {}
    return {line: statement for node in ast.walk(tree) if isinstance(node, ast.With)
            for statement in list(_exits(node, (ast.Return, ast.Break, ast.Continue)))[:1]
            for line in range(node.lineno, node.items[-1].context_expr.lineno + 1)}


def check_no_early_exit(frame: FrameType) -> None:
    """For the `with` at which a frame stands, if its source can be had."""
    file = frame.f_code.co_filename
    statement = _early_exits("".join(linecache.getlines(file, frame.f_globals))).get(frame.f_lineno)
    if statement:
        raise ProgramError(f"{file}:{statement.lineno}: `{type(statement).__name__.lower()}` "
                           "cannot leave a condition that runs on the device; put what follows it "
                           "under pl.otherwise()")
