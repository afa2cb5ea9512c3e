# SPDX-License-Identifier: MIT
"""New arrays."""

from typing import Any

import numpy as np

from . import _dtypes, _layout
from ._array import Array, new
from ._device import Device, resolve
from ._dtypes import DTypeLike
from ._layout import ShapeLike
from ._libpto import ffi, lib
from ._queue import GIVEN


def asarray(source: Any, /, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    if isinstance(source, Array):
        return source
    device, host = resolve(device), np.asarray(source)
    wanted = _dtypes.dtype(host.dtype if dtype is None else dtype)
    strides, size = _layout.dense(host.shape, wanted._bytes)
    storage = device._pool.allocate_idle(size)
    made = Array(device, storage, wanted, host.shape, strides, storage.offset)
    made._host()[...] = host
    return made


def empty(shape: ShapeLike, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    made = new(resolve(device), _layout.as_shape(shape), _dtypes.dtype(dtype))
    made._storage.born = GIVEN
    return made


def zeros(shape: ShapeLike, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    made = empty(shape, dtype, device=device)
    made._device._queue.submit(lib.pto_fill, [made._storage], ffi.addressof(made._tensor()), 0)
    return made
