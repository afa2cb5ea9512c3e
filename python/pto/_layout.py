# SPDX-License-Identifier: MIT
"""Arithmetic on shapes, strides and axes. Strides are in bytes."""

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex, TypeAlias

import numpy as np

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

MOST_DIMENSIONS = 32  # as in NumPy 1

AxisError = getattr(np, "exceptions", np).AxisError


def integers(given: ShapeLike) -> Shape:
    if isinstance(given, Iterable) and getattr(given, "ndim", None) != 0:
        return tuple(map(operator.index, given))
    return (operator.index(given),)  # type: ignore[arg-type]


def as_shape(given: ShapeLike) -> Shape:
    shape = integers(given)
    if min(shape, default=0) < 0:
        raise ValueError(f"the shape {shape} has a negative size")
    return shape


def axis_index(axis: SupportsIndex, ndim: int) -> int:
    index = operator.index(axis)
    if not -ndim <= index < ndim:
        raise AxisError(index, ndim)
    return index % ndim


def axis_indices(axes: ShapeLike | None, ndim: int) -> Shape:
    """None is every axis."""
    if axes is None:
        return tuple(range(ndim))
    indices = tuple(axis_index(axis, ndim) for axis in integers(axes))
    if len(set(indices)) < len(indices):
        raise ValueError(f"the axes {axes} name one twice")
    return indices


def in_blocks(shape: Shape, block: int) -> Shape:
    """The shape that strides step through, where a row keeps its elements in blocks."""
    return shape if block == 1 else (*shape[:-1], shape[-1] // block)


@functools.lru_cache(maxsize=4096)
def dense(shape: Shape, itemsize: int, block: int = 1) -> tuple[Shape, int]:
    """The strides and the bytes of an array with no gaps, whose rows have `block`s of elements."""
    if len(shape) > MOST_DIMENSIONS:
        raise ValueError(f"an array has at most {MOST_DIMENSIONS} dimensions, not {len(shape)}")
    if block > 1:
        if not shape or shape[-1] % block:
            raise ValueError(f"the shape is {shape}, and a row must have whole blocks of {block}")
        shape = in_blocks(shape, block)
    strides = [itemsize]
    for size in reversed(shape):
        strides.append(strides[-1] * max(size, 1))
    if strides[-1] >> 63:
        raise ValueError(f"an array of shape {shape} would have 2**63 bytes or more")
    return tuple(reversed(strides[:-1])), math.prod(shape) * itemsize


@functools.lru_cache(maxsize=4096)
def broadcast(*shapes: Shape) -> Shape:
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, len(result) - len(shape)):
            if result[axis] == 1:
                result[axis] = size
            elif size not in (1, result[axis]):
                raise ValueError("operands could not be broadcast together with shapes "
                                 + " ".join(map(str, shapes)))
    return tuple(result)


def stretch(shape: Shape, strides: Shape, target: Shape) -> Shape:
    """The strides with which an array has the shape `target`."""
    extra = len(target) - len(shape)
    if extra < 0 or any(size not in (1, wanted) for size, wanted in zip(shape, target[extra:])):
        raise ValueError(f"could not broadcast an array from shape {shape} into shape {target}")
    return (0,) * extra + tuple(0 if size == 1 else step for size, step in zip(shape, strides))


def fold(shape: Shape, strides: Sequence[Shape]) -> tuple[Shape, list[Shape]]:
    """The fewest dimensions that walk several arrays of one shape in the same order."""
    sizes: list[int] = []
    steps: list[Shape] = []
    for size, inner in zip(shape, zip(*strides)):
        if size == 1:
            continue
        if sizes and all(one == other * size for one, other in zip(steps[-1], inner)):
            sizes[-1] *= size
            steps[-1] = inner
        else:
            sizes.append(size)
            steps.append(inner)
    return tuple(sizes), [tuple(step[i] for step in steps) for i in range(len(strides))]


def restride(shape: Shape, strides: Shape, target: Shape, itemsize: int) -> Shape | None:
    """The strides that show the same elements with the shape `target`, if there are any."""
    if 0 in shape:
        return dense(target, itemsize)[0]
    sizes, (steps,) = fold(shape, [strides])
    runs = list(zip(sizes, steps))
    left, step, result = 1, itemsize, []
    for size in reversed(target):
        if left == 1 and size > 1:
            left, step = runs.pop()
        if left % size:
            return None
        result.append(step)
        left, step = left // size, step * size
    return tuple(reversed(result))


def extent(shape: Shape, strides: Shape, itemsize: int) -> tuple[int, int]:
    """The first byte of an array and the one past its last, from its first element."""
    if 0 in shape:
        return 0, 0
    reaches = [(size - 1) * step for size, step in zip(shape, strides)]
    return sum(min(reach, 0) for reach in reaches), sum(max(0, r) for r in reaches) + itemsize
