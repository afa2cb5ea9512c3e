# SPDX-License-Identifier: MIT
"""Reductions and sorting. libpto works on rows, so the chosen axes are first made the last."""

from __future__ import annotations

import builtins
import functools
import math
import operator
from typing import TYPE_CHECKING, NamedTuple, SupportsIndex

from . import _creation, _dtypes, _elements, _functions, _fuse, _layout, _shapes, _steps
from ._dtypes import DType, DTypeLike, bool_, float32, float64, int64
from ._elements import Operand, deliver
from ._layout import Shape, ShapeLike
from ._libpto import lib

if TYPE_CHECKING:
    from ._array import Array


class _Rows(NamedTuple):
    """How an array is reduced along some axes."""

    order: Shape  # the axes, with those last
    shape: Shape  # in that order, with those as one
    strides: Shape | None  # for that shape, if it needs no copy
    result: Shape


@functools.lru_cache(maxsize=1024)
def _rows(shape: Shape, strides: Shape, itemsize: int, axis: int | Shape | None,
          keepdims: bool) -> _Rows:
    axes = sorted(_layout.axis_indices(axis, len(shape)))
    others = [i for i in range(len(shape)) if i not in axes]
    kept, order = tuple(shape[i] for i in others), (*others, *axes)
    rows = (*kept, math.prod(shape[i] for i in axes))
    steps = _layout.restride(tuple(shape[i] for i in order), tuple(strides[i] for i in order), rows,
                             itemsize)
    return _Rows(order, rows, steps,
                 tuple(1 if i in axes else n for i, n in enumerate(shape)) if keepdims else kept)


def _reduce(reduction: int, x: Array, axis: ShapeLike | None, keepdims: bool, dtype: DType,
            flags: int = 0) -> Array:
    x._check_plain("a reduction")
    if x._dtype._numpy is None and x._dtype is not _dtypes.bfloat16:
        x = x.astype(float32)
    axes = axis if axis is None or type(axis) is int else _layout.integers(axis)
    rows = _rows(x._shape, x._strides, x._dtype._bytes, axes, bool(keepdims))
    if rows.strides is None:
        x = x.transpose(rows.order).reshape(rows.shape)
    elif (rows.shape, rows.strides) != (x._shape, x._strides):
        x = x._view(rows.shape, rows.strides)
    out, column = x._new(rows.result, dtype), (*rows.shape[:-1], 1)
    _steps.queue(lib.pto_reduce, "reduce",
                 {"out": out._view(column, _layout.dense(column, dtype._bytes)[0]), "x": x}, kept=1,
                 reduction=reduction, flags=flags)
    return out


def _total(reduction: int, x: Operand, axis: ShapeLike | None, dtype: DTypeLike,
           keepdims: bool) -> Array:
    array = _creation.asarray(x, dtype)
    wide = array._dtype
    if wide._kind != "f" and (dtype is None or wide is bool_):
        wide = _dtypes.uint64 if wide._kind == "u" else int64
    return _creation.asarray(_reduce(reduction, array, axis, keepdims, wide), dtype)


def sum(x: Operand, /, axis: ShapeLike | None = None, dtype: DTypeLike = None,
        out: Array | None = None, keepdims: bool = False) -> Array:
    return deliver(_total(lib.PTO_REDUCE_SUM, x, axis, dtype, keepdims), out)


def prod(x: Operand, /, axis: ShapeLike | None = None, dtype: DTypeLike = None,
         out: Array | None = None, keepdims: bool = False) -> Array:
    return deliver(_total(lib.PTO_REDUCE_PRODUCT, x, axis, dtype, keepdims), out)


def _as_floats(x: Operand, dtype: DTypeLike) -> Array:
    array = _creation.asarray(x, dtype)
    return array if array.dtype.kind == "f" else array.astype(float64)


def mean(x: Operand, /, axis: ShapeLike | None = None, dtype: DTypeLike = None,
         out: Array | None = None, keepdims: bool = False) -> Array:
    array = _as_floats(x, dtype)
    result = _reduce(lib.PTO_REDUCE_MEAN, array, axis, keepdims, array.dtype)
    return deliver(_creation.asarray(result, dtype), out)


def _variance(array: Array, axis: ShapeLike | None, ddof: float, keepdims: bool) -> Array:
    wide = _creation.asarray(array, _dtypes.promote(array.dtype, float32))
    squares = _functions.square(wide - mean(wide, axis, keepdims=True))
    count = math.prod(array.shape[i] for i in _layout.axis_indices(axis, array.ndim))
    return sum(squares, axis, keepdims=keepdims) / float(builtins.max(count - ddof, 0))


def var(x: Operand, /, axis: ShapeLike | None = None, dtype: DTypeLike = None,
        out: Array | None = None, ddof: float = 0, keepdims: bool = False) -> Array:
    array = _as_floats(x, dtype)
    return deliver(_creation.asarray(_variance(array, axis, ddof, keepdims), array.dtype), out)


def std(x: Operand, /, axis: ShapeLike | None = None, dtype: DTypeLike = None,
        out: Array | None = None, ddof: float = 0, keepdims: bool = False) -> Array:
    array = _as_floats(x, dtype)
    root = _functions.sqrt(_variance(array, axis, ddof, keepdims))
    return deliver(_creation.asarray(root, array.dtype), out)


def _extreme(reduction: int, x: Operand, axis: ShapeLike | None, keepdims: bool,
             flags: int = lib.PTO_REDUCE_NAN_WINS) -> Array:
    array = _creation.asarray(x)
    return _reduce(reduction, array, axis, keepdims, array.dtype, flags)


def min(x: Operand, /, axis: ShapeLike | None = None, out: Array | None = None,
        keepdims: bool = False) -> Array:
    return deliver(_extreme(lib.PTO_REDUCE_MIN, x, axis, keepdims), out)


def max(x: Operand, /, axis: ShapeLike | None = None, out: Array | None = None,
        keepdims: bool = False) -> Array:
    return deliver(_extreme(lib.PTO_REDUCE_MAX, x, axis, keepdims), out)


def nanmin(x: Operand, /, axis: ShapeLike | None = None, out: Array | None = None,
           keepdims: bool = False) -> Array:
    return deliver(_extreme(lib.PTO_REDUCE_MIN, x, axis, keepdims, 0), out)


def nanmax(x: Operand, /, axis: ShapeLike | None = None, out: Array | None = None,
           keepdims: bool = False) -> Array:
    return deliver(_extreme(lib.PTO_REDUCE_MAX, x, axis, keepdims, 0), out)


@_fuse.fuse
def _is_extreme(x: Array, extreme: Array) -> Array:
    return (x == extreme) | (x != x)


def _position(greatest: bool, x: Operand, axis: SupportsIndex | None, keepdims: bool) -> Array:
    array = _creation.asarray(x)
    axis = None if axis is None else operator.index(axis)
    # libpto's search skips NaNs, which in NumPy win, and takes at most 32 bits.
    if array.dtype.kind == "f" or array.itemsize > 4:
        array = _is_extreme(array, (max if greatest else min)(array, axis, keepdims=True))
        greatest = True
    return _reduce(lib.PTO_REDUCE_ARGMAX if greatest else lib.PTO_REDUCE_ARGMIN, array, axis,
                   keepdims, int64)


def argmin(x: Operand, /, axis: SupportsIndex | None = None, out: Array | None = None, *,
           keepdims: bool = False) -> Array:
    return deliver(_position(False, x, axis, keepdims), out)


def argmax(x: Operand, /, axis: SupportsIndex | None = None, out: Array | None = None, *,
           keepdims: bool = False) -> Array:
    return deliver(_position(True, x, axis, keepdims), out)


def count_nonzero(x: Operand, /, axis: ShapeLike | None = None, *,
                  keepdims: bool = False) -> Array:
    return sum(_creation.asarray(x, bool_), axis, keepdims=keepdims)


def any(x: Operand, /, axis: ShapeLike | None = None, out: Array | None = None,
        keepdims: bool = False) -> Array:
    return deliver(count_nonzero(x, axis, keepdims=keepdims) != 0, out)


def all(x: Operand, /, axis: ShapeLike | None = None, out: Array | None = None,
        keepdims: bool = False) -> Array:
    return deliver(sum(_functions.logical_not(x), axis, keepdims=keepdims) == 0, out)


def array_equal(x: Operand, y: Operand, /) -> bool:
    """This waits for its answer."""
    one, other = (_creation.on(_elements.device_of(x, y), z) for z in (x, y))
    return one.shape == other.shape and bool(all(one == other))


def allclose(x: Operand, y: Operand, /, rtol: float = 1e-5, atol: float = 1e-8,
             equal_nan: bool = False) -> bool:
    """This waits for its answer."""
    return bool(all(_functions.isclose(x, y, rtol, atol, equal_nan)))


def _order(x: Operand, axis: SupportsIndex | None, count: int | None,
           descending: bool) -> tuple[Array, Array]:
    array = _shapes.ravel(x) if axis is None else _creation.asarray(x)
    array._check_plain("sorting")
    if array.itemsize > 4:
        raise TypeError(f"the device sorts elements of at most 32 bits; convert the {array.dtype} "
                        "array with astype()")
    index = _layout.axis_index(axis or 0, array.ndim)
    length = array.shape[index]
    if count is not None and not 0 <= count <= length:
        raise ValueError(f"k is {count}, and must be from 0 to {length}")
    shape = (*array.shape[:index], length if count is None else count, *array.shape[index + 1:])
    values, indices = array._new(shape), array._new(shape, int64)
    operands = {"out": indices, "x": array, "values": values}
    _steps.queue(lib.pto_argsort, "argsort",
                 {name: y.swapaxes(index, -1) for name, y in operands.items()}, kept=1,
                 flags=lib.PTO_SORT_DESCENDING if descending else 0)
    return values, indices


def sort(x: Operand, /, axis: SupportsIndex | None = -1, kind: str | None = None, *,
         descending: bool = False) -> Array:
    """The sort is stable, whatever `kind` says, and NaNs come last in either direction."""
    return _order(x, axis, None, descending)[0]


def argsort(x: Operand, /, axis: SupportsIndex | None = -1, kind: str | None = None, *,
            descending: bool = False) -> Array:
    """The indices that sort() takes its elements from."""
    return _order(x, axis, None, descending)[1]


def topk(x: Operand, /, k: SupportsIndex, axis: SupportsIndex = -1, *,
         largest: bool = True) -> tuple[Array, Array]:
    """The first k elements in order, and their indices."""
    return _order(x, axis, operator.index(k), largest)
