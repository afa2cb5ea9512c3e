# SPDX-License-Identifier: MIT
"""Programs: position-independent code, which any device can run."""

import dataclasses
import os
from collections.abc import Callable, Iterable
from typing import Any

from .._errors import ProgramError, c_string, check, check_program, create, struct, text
from .._libpto import ffi, lib
from .._queue import Handler


@dataclasses.dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One finding of the assembler or the validator. Its str() is a compiler's line."""

    is_error: bool
    rule: str | None
    line: int | None
    message: str
    text: str

    def __str__(self) -> str:
        return self.text


def _collector(found: list[Diagnostic]) -> Handler:
    return Handler(lambda one: found.append(Diagnostic(
        is_error=one.severity == lib.PTO_SEVERITY_ERROR,
        rule=text(lib.pto_rule_name(one.rule)) if one.rule else None, line=one.line or None,
        message=text(one.message), text=text(one.text))), [])


def pe_mask(pes: int | Iterable[int]) -> int:
    """From a number of PEs, or from a list of them."""
    numbers = set(range(pes) if isinstance(pes, int) else pes)
    if not numbers or not numbers <= set(range(lib.PTO_PES)):
        raise ValueError(f"pes is {pes}, and must be from 1 to {lib.PTO_PES}, or a list of PEs")
    return sum(int(lib.pto_pe(pe)) for pe in numbers)


class Program:
    """Get one from assemble(), load() or a kernel."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    @staticmethod
    def from_image(image: bytes, /) -> "Program":
        """From the bytes of an ELF image."""
        data = ffi.from_buffer(image)
        return Program(create("program", lib.pto_program_from_image, data, len(data), ffi.NULL))

    @staticmethod
    def from_code(code: bytes, /, entry: int = 0) -> "Program":
        """From bare instructions, which are not examined."""
        data = ffi.from_buffer(code)
        return Program(create("program", lib.pto_program_from_code, data, len(data), entry))

    @property
    def code(self) -> bytes:
        size = ffi.new("size_t *")
        return bytes(ffi.buffer(lib.pto_program_get_code(self._handle, size), size[0]))

    def to_image(self) -> bytes:
        image, size = ffi.new("void **"), ffi.new("size_t *")
        check(lib.pto_program_to_image(self._handle, image, size))
        with ffi.gc(image[0], lib.free) as owned:
            return bytes(ffi.buffer(owned, size[0]))

    def disassemble(self, *, offsets: bool = False, origins: bool = False) -> str:
        """Source that assembles to the same code, if asked with its offsets or source lines."""
        written, size = ffi.new("char **"), ffi.new("size_t *")
        stream = lib.open_memstream(written, size)
        if not stream:
            raise MemoryError
        flags = (lib.PTO_DISASSEMBLE_OFFSETS * bool(offsets)
                 | lib.PTO_DISASSEMBLE_ORIGINS * bool(origins))
        status = lib.pto_program_disassemble(self._handle, flags, stream)
        lib.fclose(stream)
        with ffi.gc(written[0], lib.free) as owned:
            check(status)
            return text(owned)

    def check(self, *, pes: int | Iterable[int] | None = None) -> list[Diagnostic]:
        """The validator's errors and warnings, by default for either PE0 alone or all four."""
        found: list[Diagnostic] = []
        handler = _collector(found)
        params = struct("validate_params", pe_mask=0 if pes is None else pe_mask(pes))
        status = lib.pto_program_check(self._handle, params, lib.python_diagnostic_handler,
                                       handler.data)
        if not found:
            check_program(status)
        return found

    def validate(self, *, pes: int | Iterable[int] | None = None) -> None:
        """Raises ProgramError if no run of the program can finish."""
        params = struct("validate_params", pe_mask=0 if pes is None else pe_mask(pes))
        check_program(lib.pto_program_validate(self._handle, params))


def _read(function: Callable[..., int], *arguments: object) -> Program:
    found: list[Diagnostic] = []
    handler = _collector(found)
    try:
        return Program(create("program", function, *arguments, lib.python_diagnostic_handler,
                              handler.data))
    except ProgramError as error:
        raise ProgramError("\n".join(map(str, found)) or str(error)) from None


def assemble(source: str, /, name: str = "<string>") -> Program:
    """Assembles source text. A ProgramError has a line for each error."""
    data = source.encode("utf-8", "surrogateescape")
    return _read(lib.pto_program_from_source, data, len(data), c_string(name))


def load(path: str | os.PathLike[str], /) -> Program:
    """Reads a file of source, or an ELF image."""
    return _read(lib.pto_program_from_file, c_string(os.fsdecode(path)), lib.PTO_FORMAT_AUTO)
