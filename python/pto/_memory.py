# SPDX-License-Identifier: MIT
"""Arrays' memory, from a pool: on a card a new buffer costs several system calls.

Steps run in order, so a later step may reuse memory at once. Only the host must wait for it.
"""

import contextlib
from collections import Counter, deque
from typing import Any

import numpy as np
import numpy.typing as npt

from ._errors import check, create
from ._layout import Shape
from ._libpto import ffi, lib
from ._queue import GIVEN, NEXT, Queue

_LEAST = 256  # DLPack's alignment
_SLAB = 1 << 18  # Blocks of up to a quarter of this share a buffer.
_MOST_CACHED = 1 << 28  # Bytes in free buffers of their own.
_MOST_BUSY = 1 << 26  # Bytes of one size that are free but still in use, before the host waits.

# A buffer, an offset in it, and the ticket of its last use.
_Block = tuple[Any, int, int]


class _HostMemory:
    def __init__(self, owner: object, interface: dict[str, object]) -> None:
        self._owner = owner
        self.__array_interface__ = interface


def host_view(owner: object, address: int, typestr: str, shape: Shape, strides: Shape,
              read_only: bool) -> npt.NDArray[Any]:
    """A NumPy array at an address, which keeps the memory's owner alive."""
    if not address:  # Other libraries give an empty array none.
        return np.empty(shape, typestr)
    return np.asarray(_HostMemory(owner, {"version": 3, "data": (address, read_only),
                                          "typestr": typestr, "shape": shape, "strides": strides}))


class Storage:
    """A part of a buffer, which all the views of an array share."""

    __slots__ = ("pool", "buffer", "offset", "size", "used", "born", "read_only")

    def __init__(self, pool: "Pool", block: _Block, size: int, born: int) -> None:
        self.pool = pool
        self.buffer, self.offset, self.used = block
        self.size = size
        self.born = born  # the ticket of the step that fills it
        self.read_only = False

    def __del__(self) -> None:
        # Ctrl-C may have cut the constructor short.
        if hasattr(self, "read_only"):
            self.pool.give_back(self)

    @property
    def host_base(self) -> int:
        """The host's address of the buffer."""
        return int(ffi.cast("uintptr_t", lib.pto_buffer_get_data(self.buffer)))


class Borrowed(Storage):
    """Memory that belongs to another object, and never joins the pool."""

    __slots__ = ()

    def __del__(self) -> None:
        if hasattr(self, "read_only"):
            self.pool.queue.keep(self.buffer, self.used)


class Pool:
    """Takes no lock, since a finalizer may run anywhere: it relies on deque's atomic ends."""

    def __init__(self, device: Any, queue: Queue) -> None:
        self.queue = queue
        self._device = device
        self._largest: int = lib.pto_device_get_info(device).max_buffer_size
        self._free: dict[int, deque[_Block]] = {}

    def allocate(self, size: int) -> Storage:
        """Memory for the next step to fill."""
        size = _LEAST if size <= _LEAST else self._round_up(size)
        try:
            block = self._free[size].pop()
        except LookupError:
            block = self._grow(size)
        return Storage(self, block, size, NEXT)

    def allocate_idle(self, size: int) -> Storage:
        """Memory that the host may fill now."""
        if self.queue.forked:
            check(lib.pto_device_check(self._device))
        size = self._round_up(size)
        free = self._free.setdefault(size, deque())
        block = self._take_idle(free)
        if block is None and len(free) * size > _MOST_BUSY:
            self.queue.wait()
            block = self._take_idle(free)
        return Storage(self, block or self._grow(size), size, GIVEN)

    def give_back(self, storage: Storage) -> None:
        self._free[storage.size].append((storage.buffer, storage.offset, storage.used))
        if storage.size > _SLAB // 4:
            self.shrink()

    def shrink(self, limit: int = _MOST_CACHED) -> None:
        """Frees idle buffers of their own, the largest first, until `limit` bytes are left."""
        lists = sorted((item for item in self._free.copy().items() if item[0] > _SLAB // 4),
                       reverse=True)
        cached = sum(size * len(free) for size, free in lists)
        for size, free in lists:
            while cached > limit and self._take_idle(free, poll=False):
                cached -= size

    def clear(self) -> None:
        """Frees every buffer that no array uses."""
        self.queue.wait()
        self.shrink(0)
        for size, free in self._free.copy().items():
            blocks = list(iter(lambda: self._take_idle(free), None))
            counts = Counter(block[0] for block in blocks if block)
            free.extendleft(block for block in blocks if block and counts[block[0]] < _SLAB // size)

    def _round_up(self, size: int) -> int:
        """There are four sizes for each power of two."""
        if size > self._largest:
            raise MemoryError(f"the array has {size} bytes, and a buffer at most {self._largest}")
        step = max(_LEAST, 1 << size.bit_length() >> 3)
        return min(-(-size // step) * step or _LEAST, self._largest)

    def _take_idle(self, free: deque[_Block], poll: bool = True) -> _Block | None:
        with contextlib.suppress(IndexError):
            block = free.popleft()
            if block[2] <= self.queue.finished or (poll and block[2] <= self.queue.poll()):
                return block
            free.appendleft(block)
        return None

    def _grow(self, size: int) -> _Block:
        count = _SLAB // size if size <= _SLAB // 4 else 1
        try:
            buffer = create("buffer", lib.pto_buffer_new, self._device, count * size, 0)
        except (MemoryError, OSError):
            self.clear()
            buffer = create("buffer", lib.pto_buffer_new, self._device, count * size, 0)
        free = self._free.setdefault(size, deque())
        free.extendleft((buffer, index * size, 0) for index in range(1, count))
        return buffer, 0, 0
