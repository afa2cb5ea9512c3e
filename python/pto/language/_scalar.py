# SPDX-License-Identifier: MIT
"""Scalars that are known only when a kernel runs."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import _dtypes
from .._dtypes import DType, DTypeLike
from .._libpto import lib
from ._trace import A0, A1, A2, A3, ZERO, Place, Trace, Traced, current

Number: TypeAlias = "int | float | np.integer[Any] | np.floating[Any] | np.bool_"
ScalarLike: TypeAlias = "Scalar | Number"
Index: TypeAlias = "Scalar | int | np.integer[Any]"

COMPARISONS = {"==": lib.PTO_EQ, "!=": lib.PTO_NE, "<": lib.PTO_LT, ">": lib.PTO_GT,
               "<=": lib.PTO_LE, ">=": lib.PTO_GE}

# By operator: the builder's operation on integers, and on floats.
_ARITHMETIC = {
    "+": (lib.PTO_ALU_ADD, lib.PTO_ALU_FADD), "-": (lib.PTO_ALU_SUB, lib.PTO_ALU_FSUB),
    "*": (lib.PTO_ALU_MUL, lib.PTO_ALU_FMUL), "/": (None, lib.PTO_ALU_FDIV),
    "//": (lib.PTO_ALU_DIV, None), "%": (lib.PTO_ALU_REM, None),
    "minimum": (lib.PTO_ALU_MIN, lib.PTO_ALU_FMIN), "maximum": (lib.PTO_ALU_MAX, lib.PTO_ALU_FMAX),
    "&": (lib.PTO_ALU_AND, None), "|": (lib.PTO_ALU_OR, None), "^": (lib.PTO_ALU_XOR, None),
    "<<": (lib.PTO_ALU_SHL, None), ">>": (lib.PTO_ALU_SHR, None),
}


def type_of(value: object) -> DType | None:
    """bool, int64 or float64; or None for what is not a scalar."""
    if isinstance(value, Scalar):
        return value._dtype
    if isinstance(value, (bool, np.bool_)):
        return _dtypes.bool_
    if isinstance(value, (int, np.integer)):
        return _dtypes.int64
    return _dtypes.float64 if isinstance(value, (float, np.floating)) else None


def widest(dtype: DType) -> DType:
    """The type of the Scalar that holds an element."""
    return {"b": _dtypes.bool_, "f": _dtypes.float64}.get(dtype.kind, _dtypes.int64)


def common_type(*values: object) -> DType:
    types = [type_of(value) for value in values]
    return next((dtype for dtype in (_dtypes.float64, _dtypes.int64) if dtype in types),
                _dtypes.bool_)


def integer_bits(value: int, dtype: DType) -> int:
    """An integer as a GPR holds it."""
    bits = 1 if dtype.kind == "b" else 8 * dtype.itemsize
    least = -(1 << bits - 1) if dtype.kind == "i" else 0
    if not least <= value < least + (1 << bits):
        raise OverflowError(f"{value} is outside the range of {dtype}")
    return value - (value >> 63 > 0) * (1 << 64)


def operand(value: Any, gpr: int, dtype: DType = _dtypes.int64) -> Any:
    """A pto_scalar with the value in this type. It may use the GPR."""
    own = type_of(value)
    if own is None:
        raise TypeError(f"a number or a Scalar is needed here, not {value!r}")
    if own.kind == "f" and dtype.kind != "f":
        raise TypeError(f"{value!r} is a float, where {dtype} is needed; convert with astype()")
    if not isinstance(value, Scalar):
        if dtype.kind != "f":
            return lib.pto_imm(integer_bits(int(value), dtype))
        # Some types take no number from the builder, but all take zero bits.
        return ZERO if own.kind != "f" and not value else lib.pto_fp64(float(value))
    trace = value._use()
    held = trace.fetch(gpr, value._place)
    if dtype.kind == "f" and dtype is not own:
        trace.call(lib.pto_scalar_convert, gpr, dtype._code, held, widest_code(own))
    return held


def widest_code(dtype: DType) -> int:
    """The enum pto_dtype of a Scalar's 64 bits."""
    return int(lib.PTO_FP64 if dtype.kind == "f" else lib.PTO_S64)


def keep(value: object, dtype: DType) -> "Scalar":
    """A new Scalar with the value of a pto_scalar."""
    made = Scalar(current().reserve(), dtype)
    made._put(value)
    return made


def _round_down(trace: Trace, operator: str, x: Any, y: Any) -> Place:
    """Python's // and %. The device truncates, which differs where the signs do."""
    trace.require(y, lib.PTO_NE, ZERO, ZeroDivisionError, "integer division or modulo by zero")
    rest = trace.alu(lib.PTO_ALU_REM, A2, x, y)
    differs = trace.alu(lib.PTO_ALU_SHR, A3, trace.alu(lib.PTO_ALU_XOR, A3, rest, y),
                        lib.pto_imm(63))
    trace.call(lib.pto_scalar_select, A3, rest, differs, ZERO)  # -1 or 0
    if operator == "//":
        return trace.alu(lib.PTO_ALU_ADD, A0, trace.alu(lib.PTO_ALU_DIV, A0, x, y), differs)
    return trace.alu(lib.PTO_ALU_ADD, A0, rest, trace.alu(lib.PTO_ALU_AND, A3, differs, y))


def compute(operator: str, left: object, right: object) -> "Scalar":
    trace, dtype = current(), common_type(left, right)
    if operator == "/":
        dtype = _dtypes.float64
    elif dtype.kind == "b" and operator not in ("&", "|", "^"):
        dtype = _dtypes.int64
    x, y = operand(left, A0, dtype), operand(right, A1, dtype)
    if operator in COMPARISONS:
        if dtype.kind == "f":
            trace.call(lib.pto_float_compare, A0, dtype._code, x, COMPARISONS[operator], y)
        else:
            trace.call(lib.pto_scalar_compare, A0, x, COMPARISONS[operator], y)
        return keep(Place(A0), _dtypes.bool_)
    operation = _ARITHMETIC[operator][dtype.kind == "f"]
    if operation is None:
        raise TypeError(f"a kernel's {operator} takes integer scalars, not floats")
    if dtype.kind == "f":
        trace.call(lib.pto_float_alu, operation, A0, dtype._code, x, y)
    elif operator in ("//", "%"):
        _round_down(trace, operator, x, y)
    else:
        trace.alu(operation, A0, x, y)
    return keep(Place(A0), dtype)


def select(condition: object, x: object, y: object) -> "Scalar":
    dtype = common_type(x, y)
    current().call(lib.pto_scalar_select, A0, truth(condition), operand(x, A1, dtype),
                   operand(y, A2, dtype))
    return keep(Place(A0), dtype)


def truth(condition: object) -> Any:
    """A pto_scalar, which may use a0, that is not zero if the condition holds."""
    dtype = type_of(condition)
    if dtype is None:
        raise TypeError(f"a condition is one Scalar, not {condition!r}; pl.where() chooses "
                        "element by element, and item() takes a 1x1 tile's value")
    return operand(compute("!=", condition, 0) if dtype.kind == "f" else condition, A0)


def _operator(symbol: str, reflected: bool = False) -> Callable[["Scalar", ScalarLike], "Scalar"]:
    def method(self: "Scalar", other: ScalarLike) -> Any:
        if type_of(other) is None:
            return NotImplemented
        return compute(symbol, other, self) if reflected else compute(symbol, self, other)

    return method


class Scalar(Traced):
    """A bool, an int64 or a float64 of a running kernel, with Python's operators."""

    __slots__ = ("_place", "_dtype")

    def __init__(self, place: Place, dtype: DType) -> None:
        super().__init__()
        self._place = place
        self._dtype = dtype

    def _put(self, value: object) -> None:
        """Stores a pto_scalar. Only a Var's and a loop's own Scalars change."""
        self._use().call(lib.pto_scalar_store, widest_code(self._dtype), value, self._place)

    @property
    def dtype(self) -> DType:
        return self._dtype

    def astype(self, dtype: DTypeLike) -> "Scalar":
        """As a bool, an int, which truncates, or a float."""
        wanted = _dtypes.dtype(dtype)
        if wanted is not widest(wanted):
            raise TypeError(f"a Scalar is a bool, an int64 or a float64, not {wanted}")
        if wanted.kind == "b":
            return compute("!=", self, 0)
        if self._dtype.kind != "f" or wanted.kind == "f":
            return keep(operand(self, A0, wanted), wanted)
        self._use().call(lib.pto_scalar_convert, A0, wanted._code, operand(self, A0, self._dtype),
                         self._dtype._code)
        return keep(Place(A0), wanted)

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", True)
    __mod__, __rmod__ = _operator("%"), _operator("%", True)
    __and__, __rand__ = _operator("&"), _operator("&", True)
    __or__, __ror__ = _operator("|"), _operator("|", True)
    __xor__, __rxor__ = _operator("^"), _operator("^", True)
    __lshift__, __rlshift__ = _operator("<<"), _operator("<<", True)
    __rshift__, __rrshift__ = _operator(">>"), _operator(">>", True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")

    def __eq__(self, other: ScalarLike) -> "Scalar":  # type: ignore[override]
        return _operator("==")(self, other)

    def __ne__(self, other: ScalarLike) -> "Scalar":  # type: ignore[override]
        return _operator("!=")(self, other)

    def __neg__(self) -> "Scalar":
        return self * -1

    def __abs__(self) -> "Scalar":
        return compute("maximum", self, -self)

    def __invert__(self) -> "Scalar":
        """As in NumPy, this is `not` for a bool."""
        return self ^ (True if self._dtype.kind == "b" else -1)

    def __repr__(self) -> str:
        return f"<Scalar {self._dtype}>"


def pe() -> Scalar:
    """The number of the PE: 0, or with `pes=4` from 0 to 3."""
    current().call(lib.pto_thread_id, A0)
    return keep(Place(A0), _dtypes.int64)
