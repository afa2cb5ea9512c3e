# SPDX-License-Identifier: MIT
"""Functions that make and combine tiles, and Shared registers."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, overload

from .. import _dtypes
from .._dtypes import DTypeLike
from .._libpto import lib
from . import _scalar, _tile
from ._scalar import Index, Scalar, ScalarLike, operand
from ._tile import Mask, ShapeLike, Tile, TileLike, apply, as_tile, expand, full, tile_shape
from ._trace import A0, current

_Integer = TypeVar("_Integer", int, Scalar)


def cdiv(x: _Integer, y: int) -> _Integer:
    """x / y, rounded up: how many tiles of y cover x. It also works outside a kernel."""
    return (x + (y - 1)) // y


def zeros(shape: ShapeLike, dtype: DTypeLike = _dtypes.float32) -> Tile:
    return full(shape, 0, dtype)


def arange(count: int, *, start: Index = 0, dtype: DTypeLike = _dtypes.int32) -> Tile:
    """One row that counts up from `start`."""
    row = apply("tci", lib.PTO_S32, tile_shape(count)[1], operand(start, A0, _dtypes.int32), False)
    return row.astype(dtype)


def broadcast_to(x: Tile, shape: ShapeLike) -> Tile:
    wanted = tile_shape(shape)
    if any(size not in (1, full_size)
           for size, full_size in zip(as_tile(x, "broadcast_to()").shape, wanted)):
        raise ValueError(f"a tile of shape {x.shape} does not broadcast to {wanted}")
    return expand(x, wanted, x.dtype)


def _function(name: str, summary: str) -> Callable[[Tile], Tile]:
    def function(x: Tile) -> Tile:
        return apply(f"t{name}", as_tile(x, f"{name}()"))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{summary} of each element."
    return function


exp = _function("exp", "The exponential")
log = _function("log", "The natural logarithm")
sqrt = _function("sqrt", "The square root")
rsqrt = _function("rsqrt", "One over the square root")


def _either(name: str, x: Any, y: Any) -> Tile | Scalar:
    if isinstance(x, Tile) or isinstance(y, Tile):
        return _tile.compute(name, x, y)
    return _scalar.compute(name, x, y)


@overload
def maximum(x: ScalarLike, y: ScalarLike) -> Scalar: ...
@overload
def maximum(x: Tile, y: TileLike) -> Tile: ...
@overload
def maximum(x: ScalarLike, y: Tile) -> Tile: ...


def maximum(x: TileLike, y: TileLike) -> Tile | Scalar:
    """The greater. As in NumPy's fmax(), a number wins over a NaN."""
    return _either("maximum", x, y)


@overload
def minimum(x: ScalarLike, y: ScalarLike) -> Scalar: ...
@overload
def minimum(x: Tile, y: TileLike) -> Tile: ...
@overload
def minimum(x: ScalarLike, y: Tile) -> Tile: ...


def minimum(x: TileLike, y: TileLike) -> Tile | Scalar:
    """The lesser. As in NumPy's fmin(), a number wins over a NaN."""
    return _either("minimum", x, y)


@overload
def where(condition: ScalarLike, x: ScalarLike, y: ScalarLike) -> Scalar: ...
@overload
def where(condition: Mask, x: TileLike, y: TileLike) -> Tile: ...
@overload
def where(condition: ScalarLike, x: Tile, y: TileLike) -> Tile: ...
@overload
def where(condition: ScalarLike, x: ScalarLike, y: Tile) -> Tile: ...


def where(condition: "Mask | ScalarLike", x: TileLike, y: TileLike) -> Tile | Scalar:
    """x where the condition holds, and y elsewhere. A mask makes two scalars float32 or int32."""
    if isinstance(x, Tile) or isinstance(y, Tile):
        dtype = _tile.joint_type("where()", x, y)
    elif isinstance(condition, Mask):
        dtype = _dtypes.float32 if _scalar.common_type(x, y).kind == "f" else _dtypes.int32
    else:
        return _scalar.select(condition, x, y)
    shape = _tile.joint_shape(condition, x, y)
    if not isinstance(condition, Mask):
        condition = full(shape, _scalar.select(condition, 1, 0), _dtypes.uint8) != 0
    return condition._choose(expand(x, shape, dtype), expand(y, shape, dtype))


def _register_number(register: int) -> int:
    if not 0 <= operator.index(register) < lib.PTO_SHARED_REGISTERS:
        raise ValueError(f"the Shared registers are 0 to {lib.PTO_SHARED_REGISTERS - 1}, not "
                         f"{register}")
    return register


def share(register: int, x: Tile) -> Tile:
    """Writes this PE's lane of a Shared register, and gives a tile that reads that register.

    All the kernel's PEs meet wherever one is written or read.
    """
    trace, source = current(), as_tile(x, "share()")._local()
    trace.call(lib.pto_with, lib.PTO_WITH_SHARED, _register_number(register))
    return Tile(trace.call(lib.pto_tmov, source), shared=True)


def shared(register: int, shape: ShapeLike, dtype: DTypeLike = _dtypes.float32) -> Tile:
    """A Shared register that an earlier kernel wrote with this shape and type."""
    trace = current()
    if not trace.keep_shared:
        raise ValueError("shared() reads what an earlier kernel left, which needs "
                         "@pto.kernel(keep_shared=True)")
    return Tile(trace.call(lib.pto_shared, _register_number(register),
                           _tile.element_type(dtype)._code, *tile_shape(shape)), shared=True)
