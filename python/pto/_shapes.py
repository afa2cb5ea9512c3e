# SPDX-License-Identifier: MIT
"""Other shapes for the same elements: views where NumPy gives them, and otherwise copies."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from . import _creation, _elements, _layout, _steps
from ._elements import Operand
from ._layout import ShapeLike
from ._libpto import lib

if TYPE_CHECKING:
    from ._array import Array


def reshape(x: Operand, /, shape: ShapeLike, *, copy: bool | None = None) -> Array:
    """A view if the strides allow one, and otherwise a copy. One size may be -1."""
    array, target = _creation.asarray(x), _layout.integers(shape)
    known = math.prod(size for size in target if size != -1)
    if target.count(-1) == 1 and known and not array.size % known:
        target = tuple(array.size // known if size == -1 else size for size in target)
    if min(target, default=0) < 0 or math.prod(target) != array.size:
        raise ValueError(f"cannot reshape an array of size {array.size} into shape {target}")
    dtype = array.dtype
    dense = _layout.dense(target, dtype._bytes, dtype._block)[0]
    strides = None if copy else _layout.restride(
        _layout.in_blocks(array.shape, dtype._block), array.strides,
        _layout.in_blocks(target, dtype._block), dtype._bytes)
    if strides is not None:
        return array._view(target, strides)
    if copy is False:
        raise ValueError(f"the strides of the array allow no view of shape {target}")
    return array.copy()._view(target, dense)


def ravel(x: Operand, /) -> Array:
    return reshape(_creation.ascontiguousarray(x), -1)


def transpose(x: Operand, /, axes: ShapeLike | None = None) -> Array:
    array = _creation.asarray(x)
    order = _layout.axis_indices(axes, array.ndim)[::-1 if axes is None else 1]
    if len(order) != array.ndim:
        raise ValueError(f"the axes {axes} do not match an array of {array.ndim} dimensions")
    if order[-1:] != (array.ndim - 1,):
        array._check_plain("a transposition of its rows")
    return array._view(tuple(array.shape[axis] for axis in order),
                       tuple(array.strides[axis] for axis in order))


def swapaxes(x: Operand, /, axis1: SupportsIndex, axis2: SupportsIndex) -> Array:
    array = _creation.asarray(x)
    one, other = _layout.axis_index(axis1, array.ndim), _layout.axis_index(axis2, array.ndim)
    return transpose(array, [{one: other, other: one}.get(i, i) for i in range(array.ndim)])


def moveaxis(x: Operand, /, source: ShapeLike, destination: ShapeLike) -> Array:
    array = _creation.asarray(x)
    moved, places = (_layout.axis_indices(axes, array.ndim) for axes in (source, destination))
    if len(moved) != len(places):
        raise ValueError("source and destination must have the same number of axes")
    order = [axis for axis in range(array.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved)):
        order.insert(place, axis)
    return transpose(array, order)


def squeeze(x: Operand, /, axis: ShapeLike | None = None) -> Array:
    array = _creation.asarray(x)
    axes = _layout.axis_indices(axis, array.ndim)
    if axis is not None and any(array.shape[i] != 1 for i in axes):
        raise ValueError(f"cannot squeeze axis {axis} of shape {array.shape}: its size is not 1")
    return reshape(array, [n for i, n in enumerate(array.shape) if i not in axes or n != 1])


def expand_dims(x: Operand, /, axis: ShapeLike) -> Array:
    array = _creation.asarray(x)
    shape = list(array.shape)
    for index in sorted(_layout.axis_indices(axis, array.ndim + len(_layout.integers(axis)))):
        shape.insert(index, 1)
    return reshape(array, shape)


def broadcast_to(x: Operand, /, shape: ShapeLike) -> Array:
    """A view, which the device refuses to write if it repeats an element."""
    array, target = _creation.asarray(x), _layout.as_shape(shape)
    return array._view(target, _layout.stretch(array.shape, array.strides, target))


def flip(x: Operand, /, axis: ShapeLike | None = None) -> Array:
    array = _creation.asarray(x)
    axes = _layout.axis_indices(axis, array.ndim)
    return array[tuple(slice(None, None, -1 if i in axes else 1) for i in range(array.ndim))]


def _all_arrays(arrays: Sequence[Operand]) -> list[Array]:
    if not len(arrays):
        raise ValueError("there must be at least one array to join")
    device = _elements.device_of(*arrays)
    return [_creation.on(device, x) for x in arrays]


def _along(array: Array, axis: int, start: int, stop: int | None) -> Array:
    return array[(slice(None),) * axis + (slice(start, stop),)]


def concatenate(arrays: Sequence[Operand], /, axis: SupportsIndex | None = 0) -> Array:
    parts = [ravel(x) if axis is None else x for x in _all_arrays(arrays)]
    first = parts[0]
    index = _layout.axis_index(0 if axis is None else axis, first.ndim)
    before, after = first.shape[:index], first.shape[index + 1:]
    for x in parts:
        if x.ndim != first.ndim or (x.shape[:index], x.shape[index + 1:]) != (before, after):
            raise ValueError(f"cannot join the shapes {first.shape} and {x.shape} on axis {index}")
    ends = list(itertools.accumulate(x.shape[index] for x in parts))
    alike = all(x.dtype is first.dtype for x in parts)
    out = first._new((*before, ends[-1], *after),
                     first.dtype if alike else _elements.result_type(*parts))
    for x, end in zip(parts, ends):
        _elements.assign(_along(out, index, end - x.shape[index], end), x)
    return out


def stack(arrays: Sequence[Operand], /, axis: SupportsIndex = 0) -> Array:
    return concatenate([expand_dims(x, axis) for x in _all_arrays(arrays)], axis)


def split(x: Operand, /, indices_or_sections: ShapeLike, axis: SupportsIndex = 0) -> list[Array]:
    """Views of so many equal parts, or of the parts between some indices."""
    array, cuts = _creation.asarray(x), _layout.integers(indices_or_sections)
    index = _layout.axis_index(axis, array.ndim)
    if not np.ndim(indices_or_sections):  # type: ignore[arg-type]
        if cuts[0] < 1 or array.shape[index] % cuts[0]:
            raise ValueError(f"a size of {array.shape[index]} has no {cuts[0]} equal parts")
        cuts = tuple(array.shape[index] // cuts[0] * i for i in range(1, cuts[0]))
    return [_along(array, index, start, stop) for start, stop in zip((0, *cuts), (*cuts, None))]


def tile(x: Operand, /, reps: ShapeLike) -> Array:
    counts = _layout.as_shape(reps)
    array = _creation.asarray(x)._with_rank(len(counts))
    counts = (1,) * (array.ndim - len(counts)) + counts
    out = array._new(tuple(map(operator.mul, array.shape, counts)))
    _steps.queue(lib.pto_repeat, "repeat", {"out": out, "x": array})
    return out


def repeat(x: Operand, /, repeats: SupportsIndex, axis: SupportsIndex | None = None) -> Array:
    """Each element so many times."""
    array = ravel(x) if axis is None else _creation.asarray(x)
    index, count = _layout.axis_index(axis or 0, array.ndim), operator.index(repeats)
    before, size, after = array.shape[:index], array.shape[index], array.shape[index + 1:]
    spread = broadcast_to(expand_dims(array, index + 1), (*before, size, count, *after))
    return reshape(spread, (*before, size * count, *after), copy=True)


def pad(x: Operand, /, pad_width: Any, mode: str = "constant", *,
        constant_values: float = 0) -> Array:
    """The array within a border of one value."""
    array, widths = _creation.asarray(x), np.asarray(pad_width)
    if mode != "constant":
        raise NotImplementedError(f"the device pads with a constant, and has no mode {mode!r}")
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad_width is {pad_width!r}, and must hold integers")
    pairs = np.broadcast_to(widths, (array.ndim, 2)).tolist()
    before, after = (_layout.as_shape([pair[side] for pair in pairs]) for side in (0, 1))
    out = array._new(tuple(map(sum, zip(before, array.shape, after))))
    value = _elements.scalar(constant_values, array.dtype)
    if array.ndim <= _steps.RANK_MAX and value == float(value):
        _steps.queue(lib.pto_pad, "pad", {"out": out, "x": array}, before=before, value=value)
    else:
        out[...] = value
        out[tuple(slice(start, start + size) for start, size in zip(before, array.shape))] = array
    return out
