# SPDX-License-Identifier: MIT
"""The decorator: from a call's arguments to a cached program, and to a step on a device's queue."""

import functools
import inspect
import math
import operator
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

from .. import _dtypes, low
from .._array import Array
from .._device import default_device
from .._dtypes import DType
from .._errors import c_string, check_program, struct
from .._libpto import ffi, lib
from .._queue import Handler as QueuedHandler
from . import _host
from ._constants import key_of
from ._memory import Layout, Ref, in_frame
from ._scalar import Scalar, keep, type_of
from ._trace import A0, A1, Trace, active, current

# The first words of the frame's arguments are the grid's sizes, and the kernel's scalars follow.
_GRID_AXES = 3
_MOST_SCALARS = lib.PTO_GRID_ARGUMENTS - _GRID_AXES
_MOST_PROGRAMS = 256


class CacheInfo(NamedTuple):
    """How many calls of a kernel found their program, and how many traced it."""

    hits: int
    misses: int


@dataclass
class _Arguments:
    """One call's arguments: what its program depends on, and what that gets as data."""

    bound: inspect.BoundArguments
    kinds: list[Hashable] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    handlers: list[Callable[..., Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.bound.apply_defaults()
        self.kinds = [self._take(index, value) for index, value in enumerate(self.bound.args)]
        for what, count, most in (("arrays", len(self.arrays), lib.PTO_GRID_TENSORS),
                                  ("scalars", len(self.words), _MOST_SCALARS)):
            if count > most:
                raise ValueError(f"a kernel takes at most {most} {what}, not {count}")

    def _name(self, index: int) -> str:
        names = [parameter.name for parameter in self.bound.signature.parameters.values()
                 if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD]
        return names[index] if index < len(names) else f"argument {index}"

    def _take(self, index: int, value: Any) -> Hashable:
        if isinstance(value, Array):
            if value.ndim > lib.PTO_RANK_MAX:
                raise ValueError(f"{self._name(index)} has {value.ndim} axes, and a kernel's array "
                                 f"at most {lib.PTO_RANK_MAX}")
            self.arrays.append(value)
            return Layout(value.dtype, tuple([stride == value.itemsize or size <= 1 for size, stride
                                              in zip(value.shape, value.strides)]))
        if (dtype := type_of(value)) is not None and not isinstance(value, Scalar):
            self.words.append(_host.word(value, dtype))
            return dtype
        if value is None:
            return None
        if callable(value) and not isinstance(value, type):
            self.handlers.append(value)
            return _host.Handler
        raise TypeError(f"{self._name(index)} is a {type(value).__name__}, and a kernel takes a "
                        "pto.Array, a number, a handler or None; use pto.asarray(), or for a "
                        "constant a keyword-only parameter")

    def stand_ins(self) -> list[object]:
        """What the function gets for its positional arguments while it is traced."""
        made: list[object] = []
        for index, kind in enumerate(self.kinds):
            number = sum(type(earlier) is type(kind) for earlier in self.kinds[:index])
            if isinstance(kind, Layout):
                made.append(Ref(self._name(index), number, kind))
            elif isinstance(kind, DType):
                made.append(Scalar(in_frame("argument", _GRID_AXES + number), kind))
            else:
                made.append(None if kind is None else _host.Handler(number))
        return made


class _Built(NamedTuple):
    program: Any
    launch: Any
    trace: Trace


def _grid_sizes(grid: int | tuple[int, ...]) -> list[int]:
    sizes = [operator.index(size) for size in (grid if isinstance(grid, tuple) else (grid,))]
    if len(sizes) > _GRID_AXES or any(size < 0 for size in sizes):
        raise ValueError(f"a grid has at most {_GRID_AXES} sizes, none negative, not {grid}")
    if max([math.prod(sizes), *sizes]) > lib.PTO_GRID_PIECES_MAX:
        raise ValueError(f"a grid has at most {lib.PTO_GRID_PIECES_MAX} programs, not {grid}")
    return sizes + [1] * (_GRID_AXES - len(sizes))


class Kernel:
    """A function over tiles. `kernel[grid](...)` queues it, and `kernel(...)` a grid of one."""

    __wrapped__: Callable[..., None]

    def __init__(self, function: Callable[..., None], *, pes: int = 1, cores: int | None = None,
                 keep_shared: bool = False, feature_map: Mapping[str, int] | None = None) -> None:
        if not hasattr(function, "__code__") or inspect.ismethod(function):
            raise TypeError(f"a kernel is a Python function, not {function!r}")
        if pes not in (1, lib.PTO_PES):
            raise ValueError(f"`pes` is 1 or {lib.PTO_PES}, not {pes!r}")
        if cores is not None and (operator.index(cores) < 1 or (keep_shared and cores > 1)):
            raise ValueError(f"`cores` is at least 1, and with `keep_shared` just 1, not {cores}")
        functools.update_wrapper(self, function)
        self._function: Any = function
        self._signature = inspect.signature(function)
        self._pes = pes
        self._cores = 1 if keep_shared else cores or 0
        self._keep_shared = keep_shared
        self._feature_map = struct("feature_map", **feature_map) if feature_map else ffi.NULL
        self._lock = threading.RLock()
        self._programs: OrderedDict[Hashable, _Built] = OrderedDict()
        self._hits = self._misses = 0

    def __getitem__(self, grid: int | tuple[int, ...]) -> Callable[..., None]:
        return functools.partial(self._queue, _grid_sizes(grid))

    def __call__(self, /, *arguments: object, **keywords: object) -> None:
        self._queue(_grid_sizes(1), *arguments, **keywords)

    def program(self, /, *arguments: object, **keywords: object) -> low.Program:
        """The program that a call with these arguments would run."""
        return low.Program(self._find(self._bind(arguments, keywords)).program)

    def assembly(self, /, *arguments: object, **keywords: object) -> str:
        """That program's assembly, with the Python line that each part comes from."""
        return self.program(*arguments, **keywords).disassemble(origins=True)

    def cache_info(self) -> CacheInfo:
        return CacheInfo(self._hits, self._misses)

    def cache_clear(self) -> None:
        with self._lock:
            self._programs.clear()
            self._hits = self._misses = 0

    def _bind(self, arguments: tuple[object, ...], keywords: dict[str, object]) -> _Arguments:
        if active.get(None):
            raise RuntimeError(f"one kernel cannot launch another; {self._function.__name__}"
                               ".__wrapped__ is the plain function, which it can call")
        return _Arguments(self._signature.bind(*arguments, **keywords))

    def _find(self, arguments: _Arguments) -> _Built:
        key = *arguments.kinds, key_of(self._function, tuple(arguments.bound.kwargs.items()))
        with self._lock:
            built = self._programs.pop(key, None)
            if built is None:
                built = self._build(arguments)
                self._misses += 1
            else:
                self._hits += 1
            self._programs[key] = built
            if len(self._programs) > _MOST_PROGRAMS:
                self._programs.popitem(last=False)
            return built

    def _build(self, arguments: _Arguments) -> _Built:
        code = self._function.__code__
        trace = Trace(self._pes, self._keep_shared, code.co_filename, code.co_firstlineno)
        token = active.set(trace)
        try:
            result = self._function(*arguments.stand_ins(), **arguments.bound.kwargs)
        finally:
            active.reset(token)
        if result is not None:
            raise TypeError(f"{self._function.__name__}() returns {result!r}; a kernel returns "
                            "nothing, and stores its results in arrays")
        program = trace.finish()
        check_program(lib.pto_program_validate(program, struct("validate_params",
                                                               pe_mask=trace.pe_mask)))
        # A register's first write fixes its shape, which another kernel may have done.
        flags = lib.PTO_LAUNCH_CLEAR_SHARED if trace.uses_shared and not self._keep_shared else 0
        return _Built(program, struct("launch", program=program, pe_mask=trace.pe_mask, flags=flags,
                                      feature_map=self._feature_map), trace)

    def _queue(self, sizes: list[int], /, *arguments: object, **keywords: object) -> None:
        given = self._bind(arguments, keywords)
        device = given.arrays[0].device if given.arrays else default_device()
        program, launch, trace = self._find(given)
        for number, array in enumerate(given.arrays):
            array._check_device(device)
            if number in trace.written:
                array._check_writable()
        handler = QueuedHandler(functools.partial(
            _host.serve, device=device._handle, program=program, checks=trace.checks,
            sites=trace.traps, handlers=given.handlers), device._queue.raised)
        step = struct("grid_step", launch=launch, handler=lib.python_trap_handler,
                      data=handler.data, pieces=math.prod(sizes), cores=self._cores,
                      argument=sizes + given.words,
                      tensor=[array._tensor() for array in given.arrays])
        device._queue.submit_labelled(c_string(self._function.__name__), lib.pto_stream_run_grid,
                                      [array._storage for array in given.arrays], step,
                                      keep=handler)

    def __repr__(self) -> str:
        return f"<kernel {self._function.__qualname__}>"


@overload
def kernel(function: Callable[..., None], /) -> Kernel: ...


@overload
def kernel(*, pes: int = 1, cores: int | None = None, keep_shared: bool = False,
           feature_map: Mapping[str, int] | None = None
           ) -> Callable[[Callable[..., None]], Kernel]: ...


def kernel(function: Callable[..., None] | None = None, /, **options: Any) -> Any:
    """Makes a function over tiles a kernel. See docs/python-kernels.md.

    Positional parameters are data: arrays, numbers and trap handlers. Keyword-only ones are
    constants, and each new value builds a new program.

    pes: 1, or 4 for all of a core's PEs to run each program of the grid together.
    cores: The most cores that share the grid; by default all.
    keep_shared: Start with the Shared registers that earlier kernels left, on one core.
    feature_map: For TIMG2COL, the members of `struct pto_feature_map`.
    """
    return functools.partial(Kernel, **options) if function is None else Kernel(function, **options)


def _check_axis(axis: int) -> int:
    if not 0 <= operator.index(axis) < _GRID_AXES:
        raise ValueError(f"a grid's axis is from 0 to {_GRID_AXES - 1}, not {axis}")
    return axis


def num_programs(axis: int = 0) -> Scalar:
    """The grid's size along an axis."""
    return keep(current().fetch(A0, in_frame("argument", _check_axis(axis))), _dtypes.int64)


def program_id(axis: int = 0) -> Scalar:
    """This program's place in the grid. Programs run on any core, in no fixed order."""
    trace = current()
    place = trace.fetch(A0, trace.piece)
    for later in range(_check_axis(axis) + 1, _GRID_AXES):
        trace.alu(lib.PTO_ALU_DIVU, A0, place, trace.fetch(A1, in_frame("argument", later)))
    trace.alu(lib.PTO_ALU_REMU, A0, place, trace.fetch(A1, in_frame("argument", axis)))
    return keep(place, _dtypes.int64)
