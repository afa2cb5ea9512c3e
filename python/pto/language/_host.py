# SPDX-License-Identifier: MIT
"""How a running kernel reaches Python: post-commit traps, failed checks and prints."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from .. import _dtypes
from .._dtypes import DType
from .._errors import c_string, check, create, text
from .._libpto import ffi, lib
from ._scalar import Scalar, ScalarLike, integer_bits, keep, operand, truth, type_of, widest_code
from ._tile import Mask, TileLike, as_tile
from ._trace import A0, ZERO, Check, Place, Traced, current


class Handler(Traced):
    """A Python function that a kernel was given as an argument, for trap()."""

    __slots__ = ("_number",)

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number

    def __call__(self, *arguments: object) -> Any:
        raise TypeError("a function that is a kernel's argument is a handler, for pl.trap(); to "
                        "call one while tracing, make its parameter keyword-only")

    def __repr__(self) -> str:
        return "<Handler>"


class _Passed(NamedTuple):
    """A value that a trap leaves on the stack."""

    offset: int
    dtype: DType
    shape: tuple[int, ...]  # () for a scalar, which has 64 bits


class Site(NamedTuple):
    """One call of trap(). The PE has its number in a0, and finds the reply there."""

    handler: int
    values: list[_Passed]
    returns: DType | None


def _pass(value: object) -> _Passed:
    trace, dtype = current(), type_of(value)
    if dtype is not None:
        return _Passed(keep(operand(value, A0, dtype), dtype)._place.offset, dtype, ())
    tile = value.astype(bool) if isinstance(value, Mask) else as_tile(value, "trap()")
    if tile.dtype.kind == "V":
        raise TypeError(f"trap() cannot pass {tile!r}; convert it with astype()")
    place = trace.reserve(math.prod(tile.shape) * tile.dtype.itemsize)
    trace.call(lib.pto_tstore, tile._local(), place,
               lib.pto_imm(tile.shape[1] * tile.dtype.itemsize))
    return _Passed(place.offset, _dtypes.bool_ if isinstance(value, Mask) else tile.dtype,
                   tile.shape)


@overload
def trap(handler: Handler, *values: "TileLike | Mask") -> None: ...
@overload
def trap(handler: Handler, *values: "TileLike | Mask", returns: type[float]) -> Scalar: ...


def trap(handler: Handler, *values: "TileLike | Mask",
         returns: type[float] | None = None) -> Scalar | None:
    """Stops with a post-commit trap, calls handler(*values) on the host, and goes on.

    Tiles arrive as NumPy arrays, and scalars as Python's numbers. With `returns` as bool, int or
    float, the handler's result comes back. What it raises ends the kernel, and reaches the caller.
    """
    if not isinstance(handler, Handler):
        raise TypeError(f"trap() takes a function that is one of the kernel's positional "
                        f"arguments, not {handler!r}")
    if returns not in (None, bool, int, float):
        raise TypeError(f"`returns` is bool, int or float, not {returns!r}")
    trace, dtype = handler._use(), None if returns is None else _dtypes.dtype(returns)
    # The scope gives the stack back.
    scope = trace.enter("trap", [])
    trace.traps.append(Site(handler._number, [_pass(value) for value in values], dtype))
    trace.leave(scope)
    trace.call(lib.pto_block_begin, lib.PTO_BLOCK_TRAP)
    trace.call(lib.pto_set, A0, lib.pto_imm(len(trace.traps) - 1))
    trace.call(lib.pto_block_end)
    return None if dtype is None else keep(Place(A0), dtype)


def assert_(condition: ScalarLike, message: str = "an assertion failed") -> None:
    """Unless the condition holds, ends the kernel with an AssertionError that names this line."""
    current().require(truth(condition), lib.PTO_NE, ZERO, AssertionError, message)


def print_(caption: str, value: "TileLike | Mask") -> None:
    """Prints a value to sys.stdout, with its line and its PE, each time the kernel gets here."""
    if not isinstance(caption, str):
        raise TypeError(f"print() takes a caption and then a value, and {caption!r} is no string")
    trace, dtype = current(), type_of(value)
    if dtype is not None:
        trace.call(lib.pto_print_scalar, c_string(caption), widest_code(dtype),
                   operand(value, A0, dtype))
    else:
        tile = value.astype(bool) if isinstance(value, Mask) else as_tile(value, "print()")
        trace.call(lib.pto_print_tile, c_string(caption), tile._local())


def _read(device: Any, stack: int, passed: _Passed) -> Any:
    dtype = passed.dtype
    if not passed.shape:
        array = np.empty((), np.float64 if dtype.kind == "f" else np.int64)
    else:
        array = np.empty(passed.shape, dtype._numpy or f"u{dtype.itemsize}")
    check(lib.pto_device_read(device, stack + passed.offset, ffi.from_buffer(array), array.nbytes))
    if not passed.shape:
        return array.astype(dtype.name).item()
    if dtype._numpy is None:
        numbers = [lib.pto_dtype_value(dtype._code, bits) for bits in array.flat]
        return np.array(numbers, np.float32).reshape(passed.shape)
    return array


def word(value: Any, dtype: DType) -> int:
    """The 64 bits of a Scalar of this type, unsigned."""
    if dtype.kind == "f":
        bits: int = lib.pto_fp64(value).offset
    else:
        bits = bool(value) if dtype.kind == "b" else integer_bits(operator.index(value), dtype)
    return bits % (1 << 64)


def _failed_check(program: Any, offset: int, checks: Sequence[Check]) -> Check:
    """Counts the ASSERTs before this one. A register could not tell: a transaction restores it."""
    size, spelling = ffi.new("size_t *"), ffi.new("char[]", lib.PTO_INSTRUCTION_TEXT_MAX)
    code, at, count = lib.pto_program_get_code(program, size), 0, 0
    while at < offset:
        at += lib.pto_disassemble_instruction(code, size[0], at, spelling)
        count += text(spelling).lower().startswith("assert")
    return checks[count]


def serve(trapped: Any, *, device: Any, program: Any, checks: Sequence[Check],
          sites: Sequence[Site], handlers: Sequence[Callable[..., Any]]) -> int:
    """A kernel's trap handler. A PE that faulted beside a lower one's trap() will fault again."""
    first = lib.pto_trap_get_first(trapped)
    if first.kind != lib.PTO_TRAP_POST_COMMIT or not sites:
        if lib.pto_trap_debug(trapped) == 0:
            return int(lib.PTO_TRAP_RESUME)
        if first.kind == lib.PTO_TRAP_ASSERT:
            offset = first.pc - lib.pto_trap_get_code_address(trapped)
            error, message = _failed_check(program, offset, checks)
            raise error(message)
        return int(lib.PTO_TRAP_DISCARD)
    state = create("state", lib.pto_context_read_state, lib.pto_trap_get_context(trapped))
    for pe in range(lib.PTO_PES):
        record = lib.pto_trap_get_record(trapped, pe)
        if (record.state, record.kind) != (lib.PTO_PE_TRAPPED, lib.PTO_TRAP_POST_COMMIT):
            continue
        gprs = lib.pto_state_get_registers(state, pe).gpr
        site = sites[gprs[A0]]
        reply = handlers[site.handler](*(_read(device, gprs[lib.PTO_GPR_SP], passed)
                                         for passed in site.values))
        if site.returns is not None:
            check(lib.pto_trap_set_gpr(trapped, pe, A0, word(reply, site.returns)))
    return int(lib.PTO_TRAP_RESUME)
