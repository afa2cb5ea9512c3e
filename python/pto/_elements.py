# SPDX-License-Identifier: MIT
"""How a function of elements is applied: NumPy's rules for types, scalars, shapes and `out`."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from . import _array, _creation, _dtypes, _fuse, _layout, _steps
from ._device import Device, default_device
from ._dtypes import DType, bool_, float16, float64
from ._libpto import ffi, lib

if TYPE_CHECKING:
    from ._array import Array

Operand: TypeAlias = "Array | npt.ArrayLike"
# From the function's name and its inputs' common type, to the type that it computes in.
Rule: TypeAlias = Callable[[str, DType], DType]

_PARAMS = ffi.typeof("struct pto_apply_params *")
_PARAMS_SIZE = ffi.sizeof(_PARAMS.item)
_ABSENT = ffi.new("struct pto_tensor *")[0]
_PYTHON_TYPES = {bool: bool_, int: _dtypes.int64, float: float64}
_KINDS = "buif"  # "same_kind" casting goes from left to right
_EXACT = 1 << 53  # libpto's scalars are doubles
# As in NumPy, these exponents take a function that is quicker and correctly rounded.
_POWERS = {2: lib.PTO_FN_SQUARE, 0.5: lib.PTO_FN_SQRT, -1: lib.PTO_FN_RECIP}


class Plan(NamedTuple):
    code: int
    inputs: DType
    result: DType


class Function:
    """One of libpto's functions of elements, with NumPy's rules for its types."""

    def __init__(self, name: str, code: int, rule: Rule, *, on_bool: int | None = None,
                 compares: bool = False) -> None:
        self.__name__ = name
        self._code = code
        self._rule = rule
        self._on_bool = on_bool
        self._compares = compares
        self._plans: dict[tuple[object, ...], Plan] = {}

    def _plan(self, operands: Sequence[Any]) -> Plan:
        common = result_type(*operands[self._code == lib.PTO_FN_SELECT:])
        if common is bool_ and self._on_bool is not None:
            return Plan(self._on_bool, bool_, bool_)
        inputs = self._rule(self.__name__, common)
        if self._rule is whole and inputs._kind != "f":
            return Plan(lib.PTO_FN_COPY, inputs, inputs)
        return Plan(self._code, inputs, bool_ if self._compares else inputs)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function pto.{self.__name__}>"


class Unary(Function):
    """Takes x, and optionally the array to write the result to."""

    def __call__(self, x: Operand, /, out: Array | None = None) -> Array:
        return apply(self, (x,), out)


class Binary(Function):
    """Takes x and y, which broadcast, and optionally the array to write the result to."""

    def __call__(self, x: Operand, y: Operand, /, out: Array | None = None) -> Array:
        return apply(self, (x, y), out)


def any_type(name: str, common: DType) -> DType:
    return common


def whole(name: str, common: DType) -> DType:
    """For a rounding, which leaves integers as they are."""
    return common


def numbers(name: str, common: DType) -> DType:
    if common is bool_:
        raise TypeError(f"{name} does not take bool; use a logical function, or astype()")
    return common


def counts(name: str, common: DType) -> DType:
    return _dtypes.int8 if common is bool_ else common


def integers(name: str, common: DType) -> DType:
    if common._kind == "f":
        raise TypeError(f"{name} takes integers, and its inputs' common type is {common}")
    return counts(name, common)


def quotients(name: str, common: DType) -> DType:
    return common if common._kind == "f" else float64


def floats(name: str, common: DType) -> DType:
    return common if common._kind == "f" else _dtypes.promote(common, float16)


def short_floats(name: str, common: DType) -> DType:
    if floats(name, common) is float64:
        raise TypeError(f"the device cannot compute {name} in float64; convert the {common} input "
                        "with astype(pto.float32)")
    return floats(name, common)


def result_type(*operands: Any) -> DType:
    """The common type of arrays, types and Python numbers, by the rules of NumPy 2."""
    scalars = [x for x in operands if type(x) in _PYTHON_TYPES]
    types = [_dtypes.dtype(x.dtype if isinstance(x, (_array.Array, np.ndarray, np.generic)) else x)
             for x in operands if type(x) not in _PYTHON_TYPES]
    if not operands:
        raise ValueError("result_type() needs at least one array, type or number")
    # Floats go first, so that int8, uint8 and float16 give float16 in any order.
    types = sorted(types, key=lambda dtype: dtype._kind != "f") or [_PYTHON_TYPES[type(scalars[0])]]
    common = types[0]
    for dtype in types:
        common = _dtypes.promote(common, dtype)
    for scalar in scalars:
        common = _dtypes.with_scalar(common, scalar)
    return common


def device_of(*operands: object) -> Device:
    for x in operands:
        if isinstance(x, _array.Array):
            return x._device
    return default_device()


def scalar(value: Any, dtype: DType) -> int | float:
    """A number as an element of this type."""
    if dtype is bool_:
        return int(bool(value))
    if dtype._kind != "f":
        number, half = int(value), 1 << 8 * dtype._bytes - 1
        if not 0 <= number + (half if dtype._kind == "i" else 0) < 2 * half:
            raise OverflowError(f"Python integer {number} out of bounds for {dtype}")
        return number
    if dtype is not float16:
        return float(value)
    try:
        return float(struct.unpack("e", struct.pack("e", float(value)))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def _normalize(operands: Sequence[Any], out: Array | None) -> list[Any]:
    """Leaves only arrays on the device, and numbers."""
    device, result = device_of(*operands, out), []
    for x in operands:
        if isinstance(x, np.ndarray) and not x.ndim and x.dtype.kind in _KINDS:
            x = x[()]
        elif isinstance(x, (int, float)) and not isinstance(x, (bool, np.generic)):
            x = int(x) if isinstance(x, int) else float(x)
        elif not isinstance(x, (_array.Array, _fuse.Term, bool, np.generic)):
            x = _creation.asarray(x, device=device)
        result.append(x)
    return result


def apply(function: Function, operands: Sequence[Any], out: Array | None = None) -> Array:
    """Every operator comes here, so the usual case is kept short."""
    array_type = _array.Array
    key: list[object] = []
    first = shape = None
    for x in operands:
        if type(x) is array_type:
            key.append(x._dtype._name)
            if first is None:
                first, shape = x, x._shape
            elif x._shape != shape:
                shape = _layout.broadcast(shape, x._shape)
        elif type(x) in _PYTHON_TYPES or isinstance(x, np.generic):
            key.append(type(x))
        elif isinstance(x, _fuse.Term):
            return x._chain.link(function, operands, out)
        else:
            return apply(function, _normalize(operands, out), out)
    types = tuple(key)
    plan = function._plans.get(types)
    if plan is None:
        plan = function._plans[types] = function._plan(operands)
    device = first._device if first is not None else device_of(out)
    if out is None:
        out = _array.new(device, shape or (), plan.result)
    else:
        check_out(out, device, shape or (), plan.result)
        operands = [apart(x, out, True) if type(x) is array_type else x for x in operands]
    run(plan.code, plan.inputs, operands, out, function._compares)
    return out


def check_out(out: Array, device: Device, shape: _layout.Shape, dtype: DType) -> None:
    if not isinstance(out, _array.Array):
        raise TypeError(f"out is a {type(out).__name__}, and the device writes only a pto.Array; "
                        "to compute on the host, take np.asarray() of each operand")
    out._check_device(device)
    out._check_writable()
    if out._shape != shape and _layout.broadcast(out._shape, shape) != out._shape:
        raise ValueError(f"the result has the shape {shape}, and its output {out._shape}")
    if _KINDS.find(dtype._kind) > _KINDS.find(out._dtype._kind):
        raise TypeError(f"cannot cast the result from {dtype} to {out._dtype} with the casting "
                        "rule 'same_kind'")


def deliver(result: Array, out: Array | None) -> Array:
    """Honours the `out` of an operation that needs its own memory to write."""
    if out is None:
        return result
    check_out(out, result._device, result._shape, result._dtype)
    if out._shape != result._shape:
        raise ValueError(f"the result has the shape {result._shape}, and its output {out._shape}")
    return assign(out, result)


def apart(x: Array, out: Array, in_place: bool = False) -> Array:
    """x, or a copy of it if writing `out` could change it before it is read."""
    if x._storage is out._storage and in_place and x._place() == out._place():
        return x
    return x.copy() if x._may_overlap(out) else x


def run(code: int, dtype: DType, operands: Sequence[Any], out: Array,
        compares: bool = False) -> None:
    """Queues out = function(operands), computed in `dtype`."""
    device = out._device
    arrays, slots = [out], []  # Each operand's slot is its place in `arrays`, or 0 for a scalar.
    scalars: list[int | float] = []
    typed = False  # whether some tensor tells libpto the type of the arithmetic
    for index, x in enumerate(operands):
        is_condition = code == lib.PTO_FN_SELECT and not index
        if type(x) is not _array.Array:
            try:
                x = scalar(x, bool_ if is_condition else dtype)
            except OverflowError:
                if not compares:
                    raise
                # Every element is on the same side of such a number.
                beyond = [(math.inf if x > 0 else -math.inf) if y is operands[index] else y
                          for y in operands]
                return run(code, float64, beyond, out)
            is_last = index == len(operands) - 1
            if (not is_condition and len(scalars) < 2 and (type(x) is float or abs(x) <= _EXACT)
                    and (typed or not is_last or dtype is out._dtype)):
                scalars.append(x)
                slots.append(0)
                continue
            x = _creation.asarray(x, bool_ if is_condition else dtype, device=device)
        elif x._device is not device:
            x._check_device(device)
        if not is_condition:
            typed = True
            # libpto widens floats as it loads them, but computes in FP64 only if it is given one.
            if x._dtype is not dtype and (x._dtype._kind != "f" or dtype is float64):
                x = x.astype(dtype)
        slots.append(len(arrays))
        arrays.append(x)
    if code == lib.PTO_FN_POW and not slots[1]:
        if dtype._kind == "i" and scalars[-1] < 0:
            raise ValueError("integers to negative integer powers are not allowed")
        code = _POWERS.get(scalars[-1], code)
    storages = [x._storage for x in arrays]
    for piece in (arrays,) if len(out._shape) <= _steps.RANK_MAX else _steps.pieces(arrays, 0):
        fields = [_PARAMS_SIZE, code, 0, piece[0]._tensor(), _ABSENT, _ABSENT, _ABSENT, *scalars]
        for place, slot in enumerate(slots, 4):
            if slot:
                fields[place] = piece[slot]._tensor()
        device._queue.submit(lib.pto_apply, storages, ffi.new(_PARAMS, fields))


def assign(out: Array, source: Any) -> Array:
    """Queues out[...] = source, converting as astype() does."""
    out._check_writable()
    if not isinstance(source, (_array.Array, int, float, np.generic)):
        plain = out._dtype._block == 1
        source = _creation.asarray(source, out._dtype if plain else None, device=out._device)
    if not isinstance(source, _array.Array):
        if out._dtype._block > 1:
            return assign(out, _creation.full(out._shape, source, "float32", device=out._device))
        if isinstance(source, np.generic):
            source = _creation.asarray(source, out._dtype, device=out._device) \
                if out._dtype._kind in "iu" else float(source)  # type: ignore[arg-type]
        run(lib.PTO_FN_COPY, out._dtype, (source,), out)
        return out
    source._check_device(out._device)
    while source.ndim > out.ndim and source._shape[0] == 1:
        source = source[0]
    _layout.stretch(source._shape, source._strides, out._shape)
    if source._storage is out._storage and source._dtype is out._dtype \
            and source._place() == out._place():
        return out  # as after a[i] += 1
    source = apart(source, out)
    if source._dtype is not out._dtype and max(source._dtype._block, out._dtype._block) > 1:
        # A block type converts only to and from the usual floats.
        other = out._dtype if source._dtype._block > 1 else source._dtype
        if other not in _dtypes.USUAL_FLOATS:
            source = source.astype(_dtypes.float32)
    if out._dtype is bool_ and source._dtype is not bool_:
        run(lib.PTO_FN_NE, source._dtype, (source, 0), out)
    else:
        run(lib.PTO_FN_COPY, source._dtype, (source,), out)
    return out
