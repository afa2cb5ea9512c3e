# SPDX-License-Identifier: MIT
"""Devices, and which one takes an array that names none."""

import contextlib
import contextvars
import os
import threading
from collections.abc import Iterator
from typing import Self

from ._errors import c_string, create, text
from ._libpto import ffi, lib
from ._memory import Pool
from ._queue import Queue

_entered: contextvars.ContextVar[tuple["Device", ...]] = contextvars.ContextVar("pto", default=())
_default: "Device | None" = None
_default_lock = threading.Lock()


class Device:
    """An open device, with an address space and a queue of its own.

    `name` is "emu" for the embedded core, with any settings, as in "emu,cores=4"; a card's node;
    or a card's number. With none it is $PTO_DEVICE, or else the first card, or on a machine with
    no card the embedded core. Within `with device:` it takes the arrays that name no device.
    """

    def __init__(self, name: str | int | os.PathLike[str] | None = None) -> None:
        if isinstance(name, int):
            paths = cards()
            if not 0 <= name < len(paths):
                raise ValueError(f"there is no card {name}; this machine has {len(paths)}")
            name = paths[name]
        path = b"" if name is None else c_string(os.fsdecode(name))
        self._handle = create("device", lib.pto_device_open, path)
        self._info = lib.pto_device_get_info(self._handle)
        lib.pto_device_set_print_handler(self._handle, lib.python_print_handler, ffi.NULL)
        self._queue = Queue(self._handle)
        self._pool = Pool(self._handle, self._queue)

    @property
    def name(self) -> str:
        """The card's node, or "emu"."""
        return text(self._info.name)

    @property
    def embedded(self) -> bool:
        """Whether this is the core inside libpto, and not a card."""
        return bool(self._info.embedded)

    @property
    def cores(self) -> int:
        return int(self._info.cores)

    @property
    def tile_capacity(self) -> int | None:
        """The bytes of live tiles that a context may have, if a program can run out."""
        return int(self._info.tile_capacity) or None

    def synchronize(self, timeout: float | None = None) -> None:
        """Waits for all that is queued, and raises the error of a step that failed."""
        self._queue.wait(timeout)
        self._pool.shrink()

    def cancel(self) -> None:
        """Stops the running step and drops the rest. Their results raise CancelledError."""
        self._queue.cancel()

    def empty_cache(self) -> None:
        """Waits, and gives back the memory that was kept for new arrays."""
        self._pool.clear()

    @contextlib.contextmanager
    def label(self, name: str, /) -> Iterator[None]:
        """Within `with device.label(name):`, errors and timelines name this thread's steps."""
        labels, thread = self._queue.labels, threading.get_ident()
        outer = labels.get(thread)
        labels[thread] = c_string(name)
        try:
            yield
        finally:
            if outer is None:
                del labels[thread]
            else:
                labels[thread] = outer

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __reduce__(self) -> str:
        raise TypeError("an open device cannot be copied or pickled; open another by its name")

    def __repr__(self) -> str:
        return f"pto.Device({self.name!r})"


def cards() -> list[str]:
    """The nodes of this machine's cards. The embedded core is not one."""
    found = create("card_list", lib.pto_card_list_new)
    return [os.fsdecode(ffi.string(lib.pto_card_list_get_path(found, index)))
            for index in range(lib.pto_card_list_get_count(found))]


def default_device() -> Device:
    """The device of the innermost `with device:`, or else one Device() for the whole process."""
    global _default
    if entered := _entered.get():
        return entered[-1]
    with _default_lock:
        _default = _default or Device()
        return _default


def resolve(device: Device | None) -> Device:
    if device is None:
        return default_device()
    if not isinstance(device, Device):
        raise TypeError(f"device is {device!r}, and must be a pto.Device")
    return device


def _forget_default() -> None:
    global _default, _default_lock
    _default, _default_lock = None, threading.Lock()


os.register_at_fork(after_in_child=_forget_default)
