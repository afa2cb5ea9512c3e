# SPDX-License-Identifier: MIT
"""The array: a strided view of a device's memory."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _layout
from ._device import Device
from ._dtypes import DType
from ._layout import Shape
from ._libpto import ffi, lib
from ._memory import Storage
from ._protocols import Exporter

_TENSOR = ffi.typeof("struct pto_tensor *")


class _HostMemory:
    """The base of a NumPy array that shows a device's memory."""

    def __init__(self, owner: object, interface: dict[str, object]) -> None:
        self._owner = owner
        self.__array_interface__ = dict(interface, version=3)


class Array(Exporter):
    """An array in a device's memory. Make one with asarray(), zeros() and the like."""

    __slots__ = ("_device", "_storage", "_dtype", "_shape", "_strides", "_offset", "_cached",
                 "_refusal", "__weakref__")

    def __init__(self, device: Device, storage: Storage, dtype: DType, shape: Shape,
                 strides: Shape, offset: int) -> None:
        self._device = device
        self._storage = storage
        self._dtype = dtype
        self._shape = shape
        self._strides = strides
        self._offset = offset
        self._cached: Any = None

    @property
    def device(self) -> Device:
        return self._device

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def strides(self) -> Shape:
        """In bytes."""
        return self._strides

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def itemsize(self) -> int:
        return self._dtype._bytes

    @property
    def address(self) -> int:
        """The device address of the first element."""
        return int(lib.pto_buffer_get_address(self._storage.buffer)) + self._offset

    def _tensor(self) -> Any:
        """The `struct pto_tensor`."""
        if self._cached is None:
            self._cached = ffi.new(_TENSOR, (
                self._storage.buffer, self._offset, self._dtype._code, len(self._shape),
                self._shape, self._strides))[0]
        return self._cached

    def _check_device(self, device: Device) -> None:
        if self._device is not device:
            raise ValueError(f"the arrays are on two open devices, {device} and {self._device}; "
                             "copy one with to_device()")

    def _check_writable(self) -> None:
        if self._storage.read_only:
            raise ValueError("the array is read-only")

    def _host(self) -> npt.NDArray[Any]:
        """Waits, and gives the same memory as a NumPy array."""
        if self._dtype._numpy is None:
            raise TypeError(f"NumPy has no {self._dtype}; convert with astype(pto.float32), or "
                            "take the bits with view()")
        self._device._queue.acquire(self._storage)
        return np.asarray(_HostMemory(self._storage, {
            "data": (self._storage.host_base + self._offset, self._storage.read_only),
            "typestr": self._dtype._numpy.str, "shape": self._shape, "strides": self._strides}))

    def _buffer_source(self) -> npt.NDArray[Any]:
        # NumPy swallows what the buffer protocol raises, and goes on to __array__().
        self._refusal: BaseException | None = None
        try:
            return self._host()
        except BaseException as error:
            self._refusal = error
            raise

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if refusal := getattr(self, "_refusal", None):
            self._refusal = None
            raise refusal
        return np.asarray(self._host(), dtype)


def new(device: Device, shape: Shape, dtype: DType) -> Array:
    """An array with no gaps, for the next step to fill."""
    strides, size = _layout.dense(shape, dtype._bytes, dtype._block)
    storage = device._pool.allocate(size)
    return Array(device, storage, dtype, shape, strides, storage.offset)
