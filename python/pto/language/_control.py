# SPDX-License-Identifier: MIT
"""Loops, conditions and blocks that run on the device, and the variables that they change."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar, overload

from .. import _dtypes
from .._errors import ProgramError
from .._libpto import ffi, lib
from ._pitfalls import Rebinding, check_no_early_exit
from ._scalar import Index, Scalar, ScalarLike, keep, operand, select, truth, type_of
from ._tile import Tile, as_tile
from ._trace import A0, A1, ZERO, Scope, Trace, Traced, current, user_frame

_Value = TypeVar("_Value", Tile, Scalar)


class Var(Traced, Generic[_Value]):
    """A tile or a scalar that a loop or a condition changes, by assigning to `value`.

    It keeps its type and shape. Each loop and condition that changes a tile lists it in `carry`.
    """

    __slots__ = ("_held",)

    @overload
    def __init__(self: "Var[Tile]", value: Tile) -> None: ...
    @overload
    def __init__(self: "Var[Scalar]", value: ScalarLike) -> None: ...

    def __init__(self, value: Any) -> None:
        super().__init__()
        dtype = type_of(value)
        self._held: Any
        if dtype is None:
            self._held = _as_local(value)
        else:
            self._held = keep(operand(value, A0, dtype), dtype)

    @property
    def value(self) -> _Value:
        self._use()
        held: Any = self._held
        if isinstance(held, Scalar):
            held = keep(operand(held, A0, held.dtype), held.dtype)
        return held  # type: ignore[no-any-return]

    @value.setter
    def value(self, value: _Value) -> None:
        trace, held = self._use(), self._held
        if isinstance(held, Scalar):
            if held.dtype.kind == "b" and type_of(value) is not held.dtype:
                raise TypeError(f"{self!r} cannot take {value!r}")
            held._put(operand(value, A0, held.dtype))
            return
        tile = _as_local(value)
        if (tile.dtype, tile.shape) != (held.dtype, held.shape):
            raise TypeError(f"{self!r} cannot take {tile!r}")
        for scope in trace.scopes[trace.scopes.index(self._scope) + 1:]:
            if not any(var is self for var in scope.carried):
                raise ProgramError(f"the {scope.name} at {scope.where} changes {self!r}, and so "
                                   "must list it in `carry`")
        self._held = tile

    def __repr__(self) -> str:
        return f"<Var of {self._held!r}>"


def _as_local(value: object) -> Tile:
    tile = as_tile(value, "a Var that holds no scalar")
    return Tile(tile._local()) if tile._shared else tile


def _carried(carry: Iterable[Var[Any]]) -> list[Var[Tile]]:
    """The variables that hold tiles. One that holds a scalar is in memory, and needs nothing."""
    variables = list(carry)
    for var in variables:
        if not isinstance(var, Var):
            raise TypeError(f"`carry` lists each pl.Var, not {var!r}")
        var._use()
    return list({id(var): var for var in variables if isinstance(var._held, Tile)}.values())


def _begin(trace: Trace, name: str, begin: Any, test: tuple[Any, int, Any],
           carried: list[Var[Tile]]) -> Scope:
    tiles = ffi.new("pto_tile[]", [var._held._source() for var in carried])
    trace.call(begin, *test, tiles, len(tiles))
    scope = trace.enter(name, carried)
    for var, tile in zip(carried, tiles):
        var._held = Tile(tile)
    return scope


def _end(trace: Trace, scope: Scope, end: Any) -> None:
    trace.check_innermost(scope)
    tiles = ffi.new("pto_tile[]", [var._held._source() for var in scope.carried])
    trace.call(end, tiles, len(tiles))
    trace.leave(scope)
    for var, tile in zip(scope.carried, tiles):
        var._held = Tile(tile)


def range_(start: Index, stop: "Index | None" = None, step: Index = 1, /, *,
           carry: Iterable[Var[Any]] = ()) -> Iterator[Scalar]:
    """A loop on the device: `for i in pl.range(n)`. Its body is traced once.

    A step that is not a constant must be positive.
    """
    trace, carried = current(), _carried(carry)
    start, stop = (0, start) if stop is None else (start, stop)
    if isinstance(step, Scalar):
        trace.require(operand(step, A0), lib.PTO_GT, ZERO, ValueError, "the step is not positive")
    elif step == 0:
        raise ValueError("a loop's step cannot be zero")
    how = lib.PTO_GT if not isinstance(step, Scalar) and step < 0 else lib.PTO_LT
    counter = keep(operand(start, A0), _dtypes.int64)
    scope = _begin(trace, "loop", lib.pto_while_begin,
                   (operand(counter, A0), how, operand(stop, A1)), carried)
    rebinding = Rebinding(user_frame())
    yield Scalar(counter._place, counter.dtype)
    rebinding.check()
    counter._put(trace.alu(lib.PTO_ALU_ADD, A0, operand(counter, A0), operand(step, A1)))
    operand(stop, A1)  # The builder compares the same two GPRs again.
    _end(trace, scope, lib.pto_loop_end)


def while_(condition: Callable[[], ScalarLike], *,
           carry: Iterable[Var[Any]] = ()) -> Iterator[None]:
    """A loop that tests before each pass: `for _ in pl.while_(lambda: n.value > 1)`."""
    def test() -> tuple[Any, int, Any]:
        trace.call(lib.pto_set, A0, truth(condition()))
        return lib.pto_reg(A0), lib.PTO_NE, ZERO

    trace, carried = current(), _carried(carry)
    scope = _begin(trace, "loop", lib.pto_while_begin, test(), carried)
    rebinding = Rebinding(user_frame())
    yield None
    rebinding.check(condition)
    test()
    _end(trace, scope, lib.pto_loop_end)


@contextlib.contextmanager
def when(condition: ScalarLike, *, carry: Iterable[Var[Any]] = ()) -> Iterator[None]:
    """An `if` on the device: `with pl.when(i < n):`."""
    trace, carried = current(), _carried(carry)
    check_no_early_exit(user_frame())
    scope = _begin(trace, "condition", lib.pto_if_begin, (truth(condition), lib.PTO_NE, ZERO),
                   carried)
    yield
    _end(trace, scope, lib.pto_if_end)
    trace.last_condition = condition, carried


@contextlib.contextmanager
def otherwise() -> Iterator[None]:
    """The `else` of the when() just before it, with the same `carry`."""
    trace = current()
    if trace.last_condition is None:
        raise ProgramError("otherwise() must follow a when()")
    condition, carried = trace.last_condition
    with when(select(condition, False, True), carry=carried):
        yield
    trace.last_condition = None


@contextlib.contextmanager
def _block(attributes: int) -> Iterator[None]:
    trace = current()
    trace.call(lib.pto_block_begin, attributes)
    yield
    trace.call(lib.pto_block_end)


def atomic() -> contextlib.AbstractContextManager[None]:
    """Makes statements on scalars one transaction, of which no other PE or core sees a part."""
    return _block(lib.PTO_BLOCK_ATOMIC)


def far() -> contextlib.AbstractContextManager[None]:
    """As atomic(), and another core executes it."""
    return _block(lib.PTO_BLOCK_FAR)
