# SPDX-License-Identifier: MIT
"""NumPy's indexing. Slices give views; arrays of indices gather and scatter rows."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import numpy as np

from . import _array, _creation, _dtypes, _elements, _fuse, _layout, _shapes, _steps
from ._elements import Operand
from ._functions import clip, where
from ._libpto import lib

if TYPE_CHECKING:
    from ._array import Array


class _Selection(NamedTuple):
    view: Array
    indices: dict[int, Any]  # by the view's axis: an array, on the device or the host
    place: int  # where the indices' dimensions go in the result


def _entries(key: object) -> list[Any]:
    """Each is None, Ellipsis, a slice, an int, or an array of integers."""
    entries: list[Any] = []
    for entry in key if isinstance(key, tuple) else (key,):
        if entry is None or entry is Ellipsis or isinstance(entry, slice) or type(entry) is int:
            entries.append(entry)
            continue
        if not isinstance(entry, _array.Array):
            is_list = isinstance(entry, (list, tuple))
            entry = np.asarray(entry)
            entry = entry.astype(np.int64) if is_list and not entry.size else entry
        kind = entry.dtype.kind
        if kind == "b" and isinstance(entry, _array.Array):
            raise NotImplementedError("the shape of x[mask] depends on the mask's values; use "
                                      "pto.where(), or bring the mask over with np.asarray()")
        if kind not in "iu" and not (kind == "b" and entry.ndim):
            raise IndexError("only integers, slices, Ellipsis, None and arrays of integers or "
                             "bools are valid indices")
        entries.append(int(entry) if isinstance(entry, np.ndarray) and not entry.ndim else entry)
    return entries


def _axes_of(entry: Any) -> int:
    if entry is None or entry is Ellipsis:
        return 0
    return entry.ndim if isinstance(entry, np.ndarray) and entry.dtype.kind == "b" else 1


def _check_bounds(least: int, greatest: int, axis: int, size: int) -> None:
    if least < -size or greatest >= size:
        raise IndexError(f"index {least if least < -size else greatest} is out of bounds for axis "
                         f"{axis} with size {size}")


def _slice_blocks(x: Array, entry: Any) -> tuple[int, int]:
    """The first block and the elements of a slice along quantised rows."""
    block = x.dtype._block
    taken = range(x.shape[-1])[entry] if isinstance(entry, slice) else None
    if taken is None or taken.step != 1 or taken.start % block or len(taken) % block:
        raise IndexError(f"a row of {x.dtype} can be sliced only between blocks of {block}")
    return taken.start // block, len(taken)


def _select(x: Array, key: object) -> _Selection:
    entries = _entries(key)
    skipped = x.ndim - sum(map(_axes_of, entries))
    if skipped < 0:
        raise IndexError(f"too many indices for an array of {x.ndim} dimensions")
    ellipses = sum(entry is Ellipsis for entry in entries)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis")
    shape: list[int] = []
    strides: list[int] = []
    indices: dict[int, Any] = {}
    picks: list[tuple[int, int]] = []  # of each int or array: its place in the key and in the view
    axis = offset = 0
    for number, entry in enumerate(entries if ellipses else [*entries, Ellipsis]):
        count = skipped if entry is Ellipsis else _axes_of(entry)
        sizes, steps = x.shape[axis:axis + count], x.strides[axis:axis + count]
        if entry is None:
            sizes, steps = (1,), (0,)
            if axis == x.ndim:
                x._check_plain("a new last axis")
        elif entry is Ellipsis:
            pass
        elif x.dtype._block > 1 and axis + count == x.ndim:
            first, length = _slice_blocks(x, entry)
            offset, sizes = offset + first * steps[0], (length,)
        elif isinstance(entry, slice):
            taken = range(sizes[0])[entry]
            offset += taken.start * steps[0] if taken else 0
            sizes, steps = (len(taken),), (steps[0] * (taken.step if len(taken) > 1 else 1),)
        elif isinstance(entry, int):
            _check_bounds(entry, entry, axis, sizes[0])
            picks.append((number, len(shape)))
            offset, sizes, steps = offset + entry % sizes[0] * steps[0], (), ()
        else:
            picks.append((number, len(shape)))
            indices.update(enumerate(_index_arrays(entry, axis, sizes), len(shape)))
        shape += sizes
        strides += steps
        axis += count
    together = bool(picks) and picks[-1][0] - picks[0][0] == len(picks) - 1
    return _Selection(x._view(tuple(shape), tuple(strides), offset), indices,
                      picks[0][1] if together else 0)


def _index_arrays(entry: Any, axis: int, sizes: _layout.Shape) -> tuple[Any, ...]:
    """What the host holds is checked at once."""
    if isinstance(entry, np.ndarray) and entry.dtype.kind == "b":
        if entry.shape != sizes:
            raise IndexError(f"a mask of shape {entry.shape} does not match the sizes {sizes}")
        return entry.nonzero()
    if isinstance(entry, np.ndarray) and entry.size:
        _check_bounds(int(entry.min()), int(entry.max()), axis, sizes[0])
    return (entry,)


@_fuse.fuse
def _from_start(index: Array, size: int) -> Array:
    """An index that is out of range stays as it is, for the device to report."""
    return where((index < 0) & (index >= -size), index + size, index)


@_fuse.fuse
def _nest(outer: Array, count: int, index: Array, size: int) -> Array:
    """An outer index that is out of range is held just outside, so that no product wraps."""
    return where((index >= 0) & (index < size), clip(outer, -1, count) * size + index, -1)


def _as_rows(selection: _Selection) -> tuple[Array, Array, _layout.Shape]:
    """The view with its indexed axes first, the number of each row to take, and a row's shape."""
    view, indices, _ = selection
    try:
        _layout.broadcast(*(index.shape for index in indices.values()))
    except ValueError as error:
        raise IndexError(f"the arrays of indices do not match: {error}") from None
    rows, count = None, 1
    for axis, given in indices.items():
        size = view.shape[axis]
        index = _from_start(_creation.on(view.device, given, _dtypes.int64), size)
        rows = index if rows is None else _nest(rows, count, index, size)
        count *= size
    assert rows is not None
    moved = _shapes.moveaxis(view, tuple(indices), range(len(indices)))
    return moved, rows, moved.shape[len(indices):]


def _table_shape(moved: Array, row: _layout.Shape) -> tuple[int, int]:
    return math.prod(moved.shape[:moved.ndim - len(row)]), math.prod(row)


def get(x: Array, key: object) -> Array:
    selection = _select(x, key)
    if not selection.indices:
        return selection.view
    moved, rows, row = _as_rows(selection)
    table = moved.reshape(_table_shape(moved, row))
    out = x._new((rows.size, table.shape[1]))
    _steps.queue(lib.pto_gather_rows, "rows",
                 {"out": out, "x": table, "indices": rows.reshape(-1)}, may_fail=True)
    return _shapes.moveaxis(out.reshape(rows.shape + row), range(rows.ndim),
                            range(selection.place, selection.place + rows.ndim))


def put(x: Array, key: object, value: Any) -> None:
    x._check_writable()
    if isinstance(key, _array.Array) and key.dtype.kind == "b":
        _put_masked(x, key, value)
        return
    selection = _select(x, key)
    if not selection.indices:
        _elements.assign(selection.view, value)
        return
    moved, rows, row = _as_rows(selection)
    table = moved.reshape(_table_shape(moved, row))
    source = x._new(rows.shape + row)
    _elements.assign(_shapes.moveaxis(source, range(rows.ndim),
                                      range(selection.place, selection.place + rows.ndim)), value)
    _steps.queue(lib.pto_scatter_rows, "rows",
                 {"out": table, "x": source.reshape(rows.size, table.shape[1]),
                  "indices": rows.reshape(-1)}, may_fail=True)
    if table._storage is not x._storage:
        _elements.assign(moved, table.reshape(moved.shape))


def _put_masked(x: Array, mask: Array, value: Any) -> None:
    if mask.shape != x.shape[:mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not match the shape {x.shape}")
    row = x.shape[mask.ndim:]
    if np.ndim(value) > len(row) and np.shape(value)[-len(row) - 1] != 1:
        raise NotImplementedError("x[mask] = value takes one value for all that the mask selects; "
                                  "use pto.where(), or bring the mask over with np.asarray()")
    chosen = _elements.assign(x._new(row), value)
    _elements.assign(x, where(mask.reshape(mask.shape + (1,) * len(row)), chosen, x))


def _holds_bools(indices: Any) -> bool:
    if isinstance(indices, _array.Array):
        return indices.dtype is _dtypes.bool_
    return np.asarray(indices).dtype.kind == "b"


def take(x: Operand, /, indices: Operand, axis: SupportsIndex | None = None) -> Array:
    array = _creation.on(_elements.device_of(x, indices), x)
    array = _shapes.ravel(array) if axis is None else array
    if _holds_bools(indices):  # which here are 0 and 1, and no mask
        indices = _creation.on(array.device, indices, _dtypes.int64)
    taken = array[(slice(None),) * _layout.axis_index(axis or 0, array.ndim) + (indices,)]
    return taken.copy() if taken._storage is array._storage else taken


def take_along_axis(x: Operand, /, indices: Operand, axis: SupportsIndex = -1) -> Array:
    array = _creation.on(_elements.device_of(x, indices), x)
    chosen = _layout.axis_index(operator.index(axis), array.ndim)
    if np.ndim(indices) != array.ndim:
        raise ValueError("the array and its indices must have the same number of dimensions")
    if _holds_bools(indices):
        raise IndexError("the indices are bools, and must be integers")
    grids = np.ix_(*(np.arange(0 if i == chosen else size) for i, size in enumerate(array.shape)))
    return array[tuple(indices if i == chosen else grid for i, grid in enumerate(grids))]
