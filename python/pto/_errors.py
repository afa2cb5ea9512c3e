# SPDX-License-Identifier: MIT
"""libpto's conventions in Python's terms: errors, strings, structs and ownership."""

import errno
import functools
from collections.abc import Callable
from typing import Any

from ._libpto import ffi, lib


class ProgramError(ValueError):
    """The assembler, the builder or the validator refused a program."""


class TrapError(RuntimeError):
    """A program trapped on the device, and no handler resumed it."""


class CancelledError(RuntimeError):
    """The work was cancelled before it had finished."""


_TYPES: dict[int, type[Exception]] = {
    errno.EINVAL: ValueError,
    errno.EFBIG: ValueError,
    errno.ERANGE: IndexError,
    errno.ENOMEM: MemoryError,
    errno.ETIME: TimeoutError,
    errno.ETIMEDOUT: TimeoutError,
    errno.EOPNOTSUPP: NotImplementedError,
    errno.ENOEXEC: TrapError,
    errno.ECANCELED: CancelledError,
    errno.EBUSY: RuntimeError,
    errno.ESTALE: RuntimeError,
    errno.ECHILD: RuntimeError,
}


def text(string: Any) -> str:
    """A C string, where NULL is empty."""
    return str(ffi.string(string), "utf-8", "replace") if string else ""


def c_string(string: str) -> bytes:
    if "\0" in string:
        raise ValueError(f"{string!r} has a null character")
    return string.encode("utf-8", "surrogateescape")


def exception(status: int, sentence: str | None = None) -> Exception:
    """The exception for a call's negative errno value, by default with libpto's last sentence."""
    if sentence is None:
        sentence = text(lib.pto_last_error())
    return _TYPES[-status](sentence) if -status in _TYPES else OSError(-status, sentence)


def check(status: int) -> None:
    if status < 0:
        raise exception(status)


def check_program(status: int) -> None:
    """As check(), for a call that reads, builds or validates a program."""
    if -status in (errno.EINVAL, errno.ENOEXEC):
        raise ProgramError(text(lib.pto_last_error()))
    check(status)


def struct(name: str, **fields: object) -> Any:
    """A new `struct pto_NAME` with its size filled in."""
    pointer, fields["struct_size"] = _struct_type(name)
    return ffi.new(pointer, fields)


@functools.cache
def _struct_type(name: str) -> tuple[Any, int]:
    return ffi.typeof(f"struct pto_{name} *"), ffi.sizeof(f"struct pto_{name}")


def create(name: str, function: Callable[..., int], *arguments: object) -> Any:
    """Calls a function that makes a `struct pto_NAME`, which is freed with its last reference."""
    made = ffi.new(f"struct pto_{name} **")
    (check_program if name == "program" else check)(function(*arguments, made))
    verb = {"device": "close", "program": "unref"}.get(name, "free")
    return ffi.gc(made[0], getattr(lib, f"pto_{name}_{verb}"))
