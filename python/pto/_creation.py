# SPDX-License-Identifier: MIT
"""New arrays, and arrays from the host's memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from . import _array, _dlpack, _dtypes, _elements, _layout
from ._device import Device, resolve
from ._dtypes import DType, DTypeLike
from ._errors import create
from ._layout import ShapeLike
from ._libpto import ffi, lib
from ._memory import Borrowed
from ._queue import GIVEN

if TYPE_CHECKING:
    from ._array import Array


def asarray(source: Any, /, dtype: DTypeLike = None, *, device: Device | None = None,
            copy: bool | None = None) -> Array:
    """An array on the device, from another or from anything that np.asarray() takes.

    The host's memory is copied, unless it is a read-only np.memmap. With copy=False the device
    uses it in place, or else that is a ValueError.
    """
    if type(source) is _array.Array and dtype is None and device is None and not copy:
        return source
    wanted = None if dtype is None else _dtypes.dtype(dtype)
    if isinstance(source, _array.Array):
        array = source
        if device is not None and device is not source._device:
            if copy is False:
                raise ValueError("the array is on another device, so it needs a copy")
            array = from_host(resolve(device), source._bits()._host(), source._dtype, True)
    else:
        array = _from_object(resolve(device), source, wanted, copy)
    if wanted is not None and wanted is not array._dtype:
        if copy is False:
            raise ValueError(f"the array is {array._dtype}, so {wanted} needs a copy")
        return array.astype(wanted)
    return array.copy() if copy and array is source else array


def _from_object(device: Device, source: Any, wanted: DType | None, copy: bool | None) -> Array:
    try:
        host = np.asarray(source, None if copy is False or wanted is None else wanted._numpy)
    except TypeError:
        if not hasattr(source, "__dlpack__"):
            raise
        # Another library's tensor may have a type that NumPy lacks.
        return _dlpack.from_dlpack(source, device=device, copy=copy is not False)
    if copy is False and host is not source and host.flags.owndata:
        raise ValueError(f"a {type(source).__name__} has no memory to share, so it needs a copy")
    is_mapped = isinstance(source, np.memmap) and not host.flags.writeable
    return from_host(device, host, _dtypes.dtype(host.dtype),
                     copy if is_mapped or copy is False else True)


def from_host(device: Device, host: npt.NDArray[Any], dtype: DType, copy: bool | None) -> Array:
    """An array of the same bits. With copy=None it shares the host's memory if it can."""
    if not copy and host.size:
        try:
            return _borrow(device, host, dtype)
        except (ValueError, OSError, MemoryError, NotImplementedError) as error:
            if copy is False:
                raise ValueError(f"the device cannot use the memory in place: {error}") from error
    if dtype._numpy is None:
        host = host.view(f"u{host.itemsize}")
    strides, size = _layout.dense(host.shape, host.itemsize)
    storage = device._pool.allocate_idle(size)
    bits = _array.Array(device, storage, _dtypes.dtype(host.dtype), host.shape, strides,
                        storage.offset)
    bits._host()[...] = host
    return bits if bits._dtype is dtype else bits.view(dtype)


def _borrow(device: Device, host: npt.NDArray[Any], dtype: DType) -> Array:
    if not host.dtype.isnative or not host.flags.aligned:
        raise ValueError(f"its elements are {'unaligned' if host.dtype.isnative else 'swapped'}")
    address, read_only = host.__array_interface__["data"]
    start, end = _layout.extent(host.shape, host.strides, host.itemsize)
    wrapped = create("buffer", lib.pto_buffer_wrap, device._handle,
                     ffi.cast("void *", address + start), end - start,
                     lib.PTO_BUFFER_READ_ONLY if read_only else 0)
    # The destructor holds the owner, which so outlives the device's mapping.
    buffer = ffi.gc(wrapped, lambda inner, owner=host, release=ffi.release: release(inner))
    storage = Borrowed(device._pool, (buffer, 0, 0), end - start, GIVEN)
    storage.read_only = read_only
    return _array.Array(device, storage, dtype, host.shape, host.strides, -start)


def on(device: Device, source: Any, dtype: DTypeLike = None) -> Array:
    """An operand beside others: the host's data is copied over, and another device's refused."""
    if isinstance(source, _array.Array):
        source._check_device(device)
    return asarray(source, dtype, device=device)


def indices_on(device: Device, source: Any) -> Array:
    """The same, in a type that libpto takes for indices."""
    indices = on(device, source)
    if indices.dtype.kind not in "iu":
        raise TypeError(f"the indices are {indices.dtype}, and must be integers")
    return indices if indices.dtype is _dtypes.int32 else asarray(indices, _dtypes.int64)


def array(source: Any, /, dtype: DTypeLike = None, *, device: Device | None = None,
          copy: bool | None = True) -> Array:
    """As asarray(), but by default always a copy."""
    return asarray(source, dtype, device=device, copy=copy)


def copy(x: Any, /) -> Array:
    return asarray(x, copy=True)


def ascontiguousarray(x: Any, /, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    made = asarray(x, dtype, device=device)
    return made if made._is_dense() else made.copy()


def empty(shape: ShapeLike, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    made = _array.new(resolve(device), _layout.as_shape(shape), _dtypes.dtype(dtype))
    made._storage.born = GIVEN
    return made


def full(shape: ShapeLike, fill_value: Any, dtype: DTypeLike = None, *,
         device: Device | None = None) -> Array:
    device = _elements.device_of(fill_value) if device is None else resolve(device)
    if dtype is None:
        dtype = getattr(fill_value, "dtype", None) or np.asarray(fill_value).dtype
    made = _array.new(device, _layout.as_shape(shape), _dtypes.dtype(dtype))
    return _elements.assign(made, fill_value)


def zeros(shape: ShapeLike, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    return full(shape, 0, _dtypes.dtype(dtype), device=device)


def ones(shape: ShapeLike, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    return full(shape, 1, _dtypes.dtype(dtype), device=device)


def _like(x: Any, dtype: DTypeLike, device: Device | None) -> dict[str, Any]:
    model: Any = x if isinstance(x, _array.Array) else np.asarray(x)
    return {"shape": model.shape, "dtype": model.dtype if dtype is None else dtype,
            "device": device or _elements.device_of(x)}


def empty_like(x: Any, /, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    return empty(**_like(x, dtype, device))


def full_like(x: Any, /, fill_value: Any, dtype: DTypeLike = None, *,
              device: Device | None = None) -> Array:
    return full(fill_value=fill_value, **_like(x, dtype, device))


def zeros_like(x: Any, /, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    return zeros(**_like(x, dtype, device))


def ones_like(x: Any, /, dtype: DTypeLike = None, *, device: Device | None = None) -> Array:
    return ones(**_like(x, dtype, device))


def arange(start: float, /, stop: float | None = None, step: float = 1, dtype: DTypeLike = None, *,
           device: Device | None = None) -> Array:
    """NumPy's, copied to the device, as are linspace() and eye()."""
    bounds = (0, start) if stop is None else (start, stop)
    return asarray(np.arange(*bounds, step), dtype, device=device)


def linspace(start: float, stop: float, /, num: int = 50, endpoint: bool = True, *,
             dtype: DTypeLike = None, device: Device | None = None) -> Array:
    return asarray(np.linspace(start, stop, num, endpoint), dtype, device=device)


def eye(n: int, m: int | None = None, /, k: int = 0, dtype: DTypeLike = None, *,
        device: Device | None = None) -> Array:
    return asarray(np.eye(n, m, k, np.uint8), _dtypes.dtype(dtype), device=device)
