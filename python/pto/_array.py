# SPDX-License-Identifier: MIT
"""The array: a strided view of a device's memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Iterator
from typing import Any, SupportsIndex

import numpy as np
import numpy.typing as npt

# These modules need this one in turn, but only once their functions are called.
from . import (_creation, _dlpack, _dtypes, _elements, _functions, _indexing, _layout, _matrix,
               _reductions, _shapes)
from ._device import Device
from ._dtypes import DType, DTypeLike
from ._layout import Shape, ShapeLike
from ._libpto import ffi, lib
from ._memory import Borrowed, Storage, host_view
from ._operators import Operators
from ._protocols import Exporter

_TENSOR = ffi.typeof("struct pto_tensor *")


class Array(Operators, Exporter):
    """An array in a device's memory. Make one with asarray(), zeros() and the like.

    Its operations are queued, and reading it waits for them.
    """

    __slots__ = ("_device", "_storage", "_dtype", "_shape", "_strides", "_offset", "_cached",
                 "_refusal", "__weakref__")
    _refusal: BaseException | None

    def __init__(self, device: Device, storage: Storage, dtype: DType, shape: Shape,
                 strides: Shape, offset: int) -> None:
        self._device = device
        self._storage = storage
        self._dtype = dtype
        self._shape = shape
        self._strides = strides
        self._offset = offset  # in the storage's buffer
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
    def nbytes(self) -> int:
        return self.size // self._dtype._block * self._dtype._bytes

    @property
    def address(self) -> int:
        """The device address of the first element."""
        return int(lib.pto_buffer_get_address(self._storage.buffer)) + self._offset

    @property
    def T(self) -> Array:
        return _shapes.transpose(self)

    @property
    def mT(self) -> Array:
        """Each matrix, transposed."""
        return _shapes.swapaxes(self, -2, -1)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """Converts on the device. To or from a block type, that quantises or dequantises."""
        wanted = _dtypes.dtype(dtype)
        if wanted is self._dtype and not copy:
            return self
        return _elements.assign(self._new(self._shape, wanted), self)

    def copy(self) -> Array:
        """A copy with no gaps."""
        return self.astype(self._dtype)

    def view(self, dtype: DTypeLike = None) -> Array:
        """The same bytes as another type. If its size differs, so does that of a row."""
        old, wanted = self._dtype, self._dtype if dtype is None else _dtypes.dtype(dtype)
        shape, strides = self._shape, self._strides
        if wanted is not old and (old._code | wanted._code) & lib.PTO_PACKED:
            raise TypeError("the packed layout may change in any release; undo it with repack()")
        if (old._bytes, old._block) != (wanted._bytes, wanted._block):
            if not shape or (shape[-1] > old._block and strides[-1] != old._bytes):
                raise ValueError(f"to be viewed as {wanted}, the array needs rows with no gaps")
            count, rest = divmod(shape[-1] // old._block * old._bytes, wanted._bytes)
            if rest:
                raise ValueError(f"a row of {shape[-1]} {old} is no whole number of {wanted}")
            shape, strides = (*shape[:-1], count * wanted._block), (*strides[:-1], wanted._bytes)
        return Array(self._device, self._storage, wanted, shape, strides, self._offset)

    def to_device(self, device: Device, /) -> Array:
        return _creation.asarray(self, device=device)

    def fill(self, value: Any, /) -> None:
        _elements.assign(self, value)

    def reshape(self, shape: ShapeLike = (), /, *sizes: SupportsIndex,
                copy: bool | None = None) -> Array:
        return _shapes.reshape(self, _layout.integers(shape) + sizes, copy=copy)

    def transpose(self, axes: ShapeLike | None = None, /, *more: SupportsIndex) -> Array:
        return _shapes.transpose(self, None if axes is None else _layout.integers(axes) + more)

    def flatten(self) -> Array:
        return _shapes.reshape(self, -1, copy=True)

    ravel = _shapes.ravel
    swapaxes = _shapes.swapaxes
    squeeze = _shapes.squeeze
    repeat = _shapes.repeat
    take = _indexing.take
    clip = _functions.clip
    round = _functions.round
    dot = _matrix.dot
    sum = _reductions.sum
    prod = _reductions.prod
    mean = _reductions.mean
    var = _reductions.var
    std = _reductions.std
    min = _reductions.min
    max = _reductions.max
    argmin = _reductions.argmin
    argmax = _reductions.argmax
    argsort = _reductions.argsort
    any = _reductions.any
    all = _reductions.all

    def __getitem__(self, key: Any) -> Array:
        return _indexing.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _indexing.put(self, key, value)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array of no dimensions has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(_reductions.any(self == value))

    # What follows waits for the device.

    def item(self, *index: int) -> Any:
        return self._values().item(*index)

    def tolist(self) -> Any:
        return self._values().tolist()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth of an array of {self.size} elements is ambiguous; use "
                             "any() or all()")
        return bool(self.item())

    def _number(self) -> Any:
        if self.size != 1:
            raise TypeError(f"an array of {self.size} elements is not one number")
        return self.item()

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __index__(self) -> int:
        if self._shape or self._dtype._kind not in "iu":
            raise TypeError("only an integer array of no dimensions is an index")
        return operator.index(self.item())

    def __format__(self, specification: str) -> str:
        return format(self._values(), specification)

    def __str__(self) -> str:
        return str(self._values())

    def __repr__(self) -> str:
        details = f"dtype={self._dtype}, device={self._device.name!r}"
        if self._dtype._block > 1 or not self.size or not self._device._queue.will_fill(
                self._storage):
            return f"Array(shape={self._shape}, {details})"
        values = np.array2string(self._values(), separator=", ", prefix="Array(")
        return f"Array({values}, {details})"

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        """It is unpickled on the default device."""
        if self._dtype._numpy is None:
            return operator.methodcaller("view", self._dtype), (self._bits(),)
        return _creation.asarray, (self._host().copy(),)

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if refusal := getattr(self, "_refusal", None):
            self._refusal = None
            raise refusal
        shared = self._host()
        host = shared.astype(shared.dtype if dtype is None else dtype, copy=bool(copy))
        if copy is False and host is not shared:
            raise ValueError(f"the array is {self._dtype}, so {host.dtype} needs a copy")
        return host

    def _buffer_source(self) -> npt.NDArray[Any]:
        # NumPy swallows what the buffer protocol raises, even Ctrl-C, and goes on to __array__().
        self._refusal = None
        try:
            return self._host()
        except BaseException as error:
            self._refusal = error
            raise

    __dlpack__ = _dlpack.export

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CPU

    # The rest is for this package.

    def _new(self, shape: Shape, dtype: DType | None = None) -> Array:
        return new(self._device, shape, dtype or self._dtype)

    def _view(self, shape: Shape, strides: Shape, offset: int = 0) -> Array:
        if self._dtype._code & lib.PTO_PACKED and (shape[-2:], strides[-2:]) != (
                self._shape[-2:], self._strides[-2:]):
            raise TypeError("a packed matrix stays whole; undo its layout with repack()")
        return Array(self._device, self._storage, self._dtype, shape, strides,
                     self._offset + offset)

    def _with_rank(self, rank: int) -> Array:
        """With enough leading dimensions of size 1."""
        extra = rank - len(self._shape)
        return self if extra <= 0 else self._view((1,) * extra + self._shape,
                                                  (0,) * extra + self._strides)

    def _bits(self) -> Array:
        """In a type that NumPy has."""
        return self.view(self._dtype._carrier())

    def _tensor(self) -> Any:
        """The `struct pto_tensor`."""
        if self._cached is None:
            if len(self._shape) > lib.PTO_RANK_MAX:
                raise ValueError(f"the shape is {self._shape}, and this operation takes at most "
                                 f"{lib.PTO_RANK_MAX} dimensions; reshape the array")
            self._cached = ffi.new(_TENSOR, (
                self._storage.buffer, self._offset, self._dtype._code, len(self._shape),
                self._shape, self._strides))[0]
        return self._cached

    def _place(self) -> tuple[object, ...]:
        return self._offset, self._shape, self._strides, self._dtype._bytes

    def _is_dense(self) -> bool:
        blocks = _layout.in_blocks(self._shape, self._dtype._block)
        return _layout.fold(blocks, [self._strides])[1] in ([()], [(self._dtype._bytes,)])

    def _may_overlap(self, other: Array) -> bool:
        """By the host's addresses, since borrowed memory may have several on the device."""
        if self._storage is not other._storage and not (
                isinstance(self._storage, Borrowed) or isinstance(other._storage, Borrowed)):
            return False
        (start, end), (other_start, other_end) = self._host_span(), other._host_span()
        return start < other_end and other_start < end

    def _host_address(self) -> int:
        return self._storage.host_base + self._offset

    def _host_span(self) -> tuple[int, int]:
        start, end = _layout.extent(_layout.in_blocks(self._shape, self._dtype._block),
                                    self._strides, self._dtype._bytes)
        return self._host_address() + start, self._host_address() + end

    def _acquire(self) -> None:
        """Returns once the host may read and write the array."""
        queue = self._device._queue
        if isinstance(self._storage, Borrowed):
            self._storage.used = queue.queued  # A step may reach it through another array.
        queue.acquire(self._storage)

    def _host(self) -> npt.NDArray[Any]:
        """Waits, and gives the same memory as a NumPy array."""
        if self._dtype._numpy is None:
            raise TypeError(f"NumPy has no {self._dtype}; convert with astype(pto.float32), or "
                            "take the bits with view()")
        self._acquire()
        return host_view(self._storage, self._host_address(), self._dtype._numpy.str, self._shape,
                         self._strides, self._storage.read_only)

    def _values(self) -> npt.NDArray[Any]:
        return (self.astype(_dtypes.float32) if self._dtype._numpy is None else self)._host()

    def _check_device(self, device: Device) -> None:
        if self._device is not device:
            raise ValueError(f"the arrays are on two open devices, {device} and {self._device}; "
                             "copy one with to_device()")

    def _check_writable(self) -> None:
        if self._storage.read_only:
            raise ValueError("the array is read-only")

    def _check_plain(self, purpose: str) -> None:
        if self._dtype._block > 1:
            raise TypeError(f"{self._dtype} keeps its rows in blocks, which {purpose} cannot take; "
                            "use pto.linear() for x @ weights.T, or convert with astype()")

    def _check_type(self, name: str, dtypes: Collection[DType]) -> None:
        if self._dtype not in dtypes:
            raise TypeError(f"the device cannot compute {name} in {self._dtype}; convert with "
                            f"astype() to one of {', '.join(map(str, dtypes))}")


def new(device: Device, shape: Shape, dtype: DType) -> Array:
    """An array with no gaps, for the next step to fill."""
    strides, size = _layout.dense(shape, dtype._bytes, dtype._block)
    storage = device._pool.allocate(size)
    return Array(device, storage, dtype, shape, strides, storage.offset)
