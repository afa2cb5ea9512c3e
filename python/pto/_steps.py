# SPDX-License-Identifier: MIT
"""From arrays of any number of dimensions to libpto's operations, whose tensors have four."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _layout
from ._errors import struct
from ._libpto import lib
from ._queue import caller

if TYPE_CHECKING:
    from ._array import Array

RANK_MAX: int = lib.PTO_RANK_MAX


def pieces(arrays: Sequence[Array], kept: int) -> Iterator[Sequence[Array]]:
    """Views of at most four dimensions that together cover the arrays, which broadcast.

    The last `kept` dimensions of each stay as they are. The others are folded, and any that are
    still too many take a piece for each index.
    """
    if arrays[0].ndim <= RANK_MAX:
        yield arrays
        return
    outer = arrays[0].shape[:arrays[0].ndim - kept]
    if 0 in outer:
        outer, arrays = (0,), [x._view((0, *x.shape[max(x.ndim - kept, 0):]),
                                       (0, *x.strides[max(x.ndim - kept, 0):])) for x in arrays]
    arrays = [x._with_rank(len(outer) + kept) for x in arrays]
    cut = len(outer)
    sizes, strides = _layout.fold(
        outer, [_layout.stretch(x.shape[:cut], x.strides[:cut], outer) for x in arrays])
    by_size = sorted(range(len(sizes)), key=sizes.__getitem__)
    looped = by_size[:max(len(sizes) + kept - RANK_MAX, 0)]
    whole = sorted(by_size[len(looped):])
    for index in itertools.product(*(range(sizes[axis]) for axis in looped)):
        yield [x._view((*(sizes[axis] for axis in whole), *x.shape[cut:]),
                       (*(steps[axis] for axis in whole), *x.strides[cut:]),
                       sum(map(operator.mul, index, (steps[axis] for axis in looped))))
               for x, steps in zip(arrays, strides)]


def queue(function: Callable[..., int], params: str, operands: Mapping[str, Array | None], *,
          kept: int | None = None, may_fail: bool = False, **fields: Any) -> None:
    """Queues function(stream, struct pto_PARAMS_params). The first operand is the output.

    With `kept`, the operation treats all dimensions alike but that many. One that `may_fail` on
    the device is labelled with the line that asked for it.
    """
    names, arrays, storages = [], [], []
    for name, array in operands.items():
        if array is not None:
            names.append(name)
            arrays.append(array)
            storages.append(array._storage)
            array._check_device(arrays[0]._device)
    steps = arrays[0]._device._queue
    is_whole = kept is None or len(arrays[0]._shape) <= RANK_MAX
    for piece in (arrays,) if is_whole else pieces(arrays, kept or 0):
        for name, array in zip(names, piece):
            fields[name] = array._tensor()
        made = struct(f"{params}_params", **fields)
        if may_fail:
            steps.submit_labelled(caller(), function, storages, made)
        else:
            steps.submit(function, storages, made)
