# SPDX-License-Identifier: MIT
"""DLPack. The host and the device share their memory, so an array travels as a CPU's tensor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _array, _creation, _dtypes, _layout, _protocols
from ._device import Device, resolve
from ._memory import host_view

if TYPE_CHECKING:
    from ._array import Array

CPU = (1, 0)
_VERSION = (1, 1)

# Each type's DLDataTypeCode.
_CODES = {
    **dict.fromkeys((_dtypes.int8, _dtypes.int16, _dtypes.int32, _dtypes.int64), 0),
    **dict.fromkeys((_dtypes.uint8, _dtypes.uint16, _dtypes.uint32, _dtypes.uint64), 1),
    **dict.fromkeys((_dtypes.float16, _dtypes.float32, _dtypes.float64), 2),
    _dtypes.bfloat16: 4,
    _dtypes.bool_: 6,
    _dtypes.float8_e4m3fn: 10,
    _dtypes.float8_e5m2: 12,
    _dtypes.float8_e8m0fnu: 14,
}
_TYPES = {(code, 8 * dtype.itemsize, 1): dtype for dtype, code in _CODES.items()}


def export(x: Array, /, *, stream: object = None, max_version: tuple[int, int] | None = None,
           dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> object:
    """Waits for the array, and gives a capsule that keeps its memory alive."""
    versioned = max_version is not None and max_version[0] >= _VERSION[0]
    if stream not in (None, -1):
        raise ValueError(f"stream is {stream!r}, and for the host's memory must be None")
    if dl_device is not None and tuple(dl_device) != CPU:
        raise BufferError(f"the array is in the host's memory, and cannot move to {dl_device}")
    if x.dtype not in _CODES:
        raise BufferError(f"DLPack has no {x.dtype}; convert with astype(), or use view()")
    if copy:
        x = x.copy()
    if any(step % x.itemsize for size, step in zip(x.shape, x.strides) if size > 1):
        raise BufferError(f"DLPack's strides count whole elements, and the array's are {x.strides} "
                          "bytes; take a copy()")
    if x._storage.read_only and not versioned:
        raise BufferError("the array is read-only, which DLPack can say only from version 1.0")
    x._acquire()
    strides = (step // x.itemsize for step in x.strides)
    return _protocols.wrap(x._storage, x._host_address(), _CODES[x.dtype], 8 * x.itemsize,
                           (*x.shape, *strides), versioned, x._storage.read_only, bool(copy))


def from_dlpack(source: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """An array in the memory of another library's, such as a PyTorch tensor on the CPU.

    If the device cannot use that memory in place it is copied, or with copy=False a ValueError.
    """
    if isinstance(source, _array.Array):
        return _creation.asarray(source, device=device, copy=copy)
    if not hasattr(source, "__dlpack__"):
        raise TypeError(f"a {type(source).__name__} has no __dlpack__(); use asarray()")
    try:
        capsule = source.__dlpack__(max_version=_VERSION)
    except TypeError:
        capsule = source.__dlpack__()
    owner, address, place, element, shape, steps, read_only = _protocols.unwrap(capsule)
    if place != CPU[0]:
        raise BufferError(f"the tensor is on a device of DLPack's type {place}; move it to the CPU")
    if element not in _TYPES:
        raise TypeError(f"the device has no type with DLPack's (code, bits, lanes) of {element}")
    dtype = _TYPES[element]
    strides = (_layout.dense(shape, dtype.itemsize)[0] if steps is None
               else tuple(step * dtype.itemsize for step in steps))
    host = host_view(owner, address, dtype._carrier().dtype.str, shape, strides,
                     read_only)
    return _creation.from_host(resolve(device), host, dtype, copy)
