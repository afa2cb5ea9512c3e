# SPDX-License-Identifier: MIT
"""The functions of elements, by NumPy's names or, where it has none, by PyTorch's."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, cast

from . import _creation
from ._dtypes import bool_
from ._elements import (Binary, Function, Operand, Unary, any_type, apply, counts, device_of,
                        floats, integers, numbers, quotients, short_floats, whole)
from ._libpto import lib
from ._operators import Operators

if TYPE_CHECKING:
    from ._array import Array

add = Binary("add", lib.PTO_FN_ADD, any_type, on_bool=lib.PTO_FN_OR)
subtract = Binary("subtract", lib.PTO_FN_SUB, numbers)
multiply = Binary("multiply", lib.PTO_FN_MUL, any_type)
divide = Binary("divide", lib.PTO_FN_DIV, quotients)
floor_divide = Binary("floor_divide", lib.PTO_FN_FLOOR_DIV, counts)
remainder = Binary("remainder", lib.PTO_FN_MOD, counts)
power = Binary("power", lib.PTO_FN_POW, counts)
minimum = Binary("minimum", lib.PTO_FN_MINIMUM, any_type)
maximum = Binary("maximum", lib.PTO_FN_MAXIMUM, any_type)
fmin = Binary("fmin", lib.PTO_FN_MIN, any_type)
fmax = Binary("fmax", lib.PTO_FN_MAX, any_type)

positive = Unary("positive", lib.PTO_FN_COPY, numbers)
negative = Unary("negative", lib.PTO_FN_NEG, numbers)
absolute = Unary("absolute", lib.PTO_FN_ABS, any_type)
square = Unary("square", lib.PTO_FN_SQUARE, counts)
sign = Unary("sign", lib.PTO_FN_SIGN, numbers)

equal = Binary("equal", lib.PTO_FN_EQ, any_type, compares=True)
not_equal = Binary("not_equal", lib.PTO_FN_NE, any_type, compares=True)
less = Binary("less", lib.PTO_FN_LT, any_type, compares=True)
less_equal = Binary("less_equal", lib.PTO_FN_LE, any_type, compares=True)
greater = Binary("greater", lib.PTO_FN_GT, any_type, compares=True)
greater_equal = Binary("greater_equal", lib.PTO_FN_GE, any_type, compares=True)

bitwise_and = Binary("bitwise_and", lib.PTO_FN_AND, integers, on_bool=lib.PTO_FN_AND)
bitwise_or = Binary("bitwise_or", lib.PTO_FN_OR, integers, on_bool=lib.PTO_FN_OR)
bitwise_xor = Binary("bitwise_xor", lib.PTO_FN_XOR, integers, on_bool=lib.PTO_FN_XOR)
left_shift = Binary("left_shift", lib.PTO_FN_SHIFT_LEFT, integers)
right_shift = Binary("right_shift", lib.PTO_FN_SHIFT_RIGHT, integers)

reciprocal = Unary("reciprocal", lib.PTO_FN_RECIP, quotients)
sqrt = Unary("sqrt", lib.PTO_FN_SQRT, floats)
rsqrt = Unary("rsqrt", lib.PTO_FN_RSQRT, floats)
exp = Unary("exp", lib.PTO_FN_EXP, floats)
log = Unary("log", lib.PTO_FN_LOG, floats)
floor = Unary("floor", lib.PTO_FN_FLOOR, whole)
ceil = Unary("ceil", lib.PTO_FN_CEIL, whole)
trunc = Unary("trunc", lib.PTO_FN_TRUNC, whole)
rint = Unary("rint", lib.PTO_FN_ROUND_EVEN, floats)
round_away = Unary("round_away", lib.PTO_FN_ROUND, whole)
expm1 = Unary("expm1", lib.PTO_FN_EXPM1, short_floats)
sin = Unary("sin", lib.PTO_FN_SIN, short_floats)
cos = Unary("cos", lib.PTO_FN_COS, short_floats)
tanh = Unary("tanh", lib.PTO_FN_TANH, short_floats)

step = Unary("step", lib.PTO_FN_STEP, any_type)
relu = Unary("relu", lib.PTO_FN_RELU, any_type)
sigmoid = Unary("sigmoid", lib.PTO_FN_SIGMOID, short_floats)
silu = Unary("silu", lib.PTO_FN_SILU, short_floats)
gelu = Unary("gelu", lib.PTO_FN_GELU, short_floats)
gelu_tanh = Unary("gelu_tanh", lib.PTO_FN_GELU_TANH, short_floats)
gelu_quick = Unary("gelu_quick", lib.PTO_FN_GELU_QUICK, short_floats)
elu = Unary("elu", lib.PTO_FN_ELU, short_floats)
softplus = Unary("softplus", lib.PTO_FN_SOFTPLUS, short_floats)
hardsigmoid = Unary("hardsigmoid", lib.PTO_FN_HARD_SIGMOID, short_floats)
hardswish = Unary("hardswish", lib.PTO_FN_HARD_SWISH, short_floats)
reglu = Binary("reglu", lib.PTO_FN_REGLU, short_floats)
swiglu = Binary("swiglu", lib.PTO_FN_SWIGLU, short_floats)
geglu = Binary("geglu", lib.PTO_FN_GEGLU, short_floats)
geglu_tanh = Binary("geglu_tanh", lib.PTO_FN_GEGLU_TANH, short_floats)
geglu_quick = Binary("geglu_quick", lib.PTO_FN_GEGLU_QUICK, short_floats)

_not = Function("invert", lib.PTO_FN_NOT, integers)
_round = Function("round", lib.PTO_FN_ROUND_EVEN, whole)
_fma = Function("fma", lib.PTO_FN_FMA, counts)
_select = Function("where", lib.PTO_FN_SELECT, any_type)
_leaky_relu = Function("leaky_relu", lib.PTO_FN_LEAKY_RELU, short_floats)
_swiglu_clamped = Function("swiglu_clamped", lib.PTO_FN_SWIGLU_CLAMPED, short_floats)


def _array_of(x: Any, *others: object) -> Array:
    """What stands for an array in a fused function passes too."""
    if isinstance(x, Operators):
        return cast("Array", x)
    return _creation.asarray(x, device=device_of(*others))


def _truth(x: Operand, other: Operand) -> Array:
    array = _array_of(x, other)
    return array if array.dtype is bool_ else not_equal(array, 0)


def invert(x: Operand, /, out: Array | None = None) -> Array:
    array = _array_of(x, out)
    return equal(array, False, out) if array.dtype is bool_ else apply(_not, (array,), out)


def logical_not(x: Operand, /, out: Array | None = None) -> Array:
    return equal(x, False, out)


def logical_and(x: Operand, y: Operand, /, out: Array | None = None) -> Array:
    return multiply(_truth(x, y), _truth(y, x), out)


def logical_or(x: Operand, y: Operand, /, out: Array | None = None) -> Array:
    return maximum(_truth(x, y), _truth(y, x), out)


def logical_xor(x: Operand, y: Operand, /, out: Array | None = None) -> Array:
    return not_equal(_truth(x, y), _truth(y, x), out)


def isnan(x: Operand, /, out: Array | None = None) -> Array:
    return not_equal(x, x, out)


def isinf(x: Operand, /, out: Array | None = None) -> Array:
    return equal(absolute(x), math.inf, out)


def isfinite(x: Operand, /, out: Array | None = None) -> Array:
    return less(absolute(x), math.inf, out)


def round(x: Operand, /, decimals: int = 0, out: Array | None = None) -> Array:
    """Ties go to the even number."""
    if decimals:
        raise NotImplementedError("the device rounds to whole numbers alone; scale the array first")
    return apply(_round, (x,), out)


def fma(x: Operand, y: Operand, z: Operand, /, out: Array | None = None) -> Array:
    """x * y + z, rounded once."""
    return apply(_fma, (x, y, z), out)


def where(condition: Operand, x: Operand, y: Operand, /) -> Array:
    return apply(_select, (condition, x, y))


def clip(x: Operand, /, min: Operand | None = None, max: Operand | None = None,
         out: Array | None = None) -> Array:
    if max is None:
        return positive(x, out) if min is None else maximum(x, min, out)
    return minimum(x if min is None else maximum(x, min), max, out)


def leaky_relu(x: Operand, /, negative_slope: Operand = 0.01, out: Array | None = None) -> Array:
    return apply(_leaky_relu, (x, negative_slope), out)


def swiglu_clamped(x: Array, y: Array, /, alpha: float = 1.702, limit: float = 7.0) -> Array:
    """g * sigmoid(alpha * g) * (1 + clip(y, -limit, limit)), with g = minimum(x, limit)."""
    return apply(_swiglu_clamped, (_array_of(x, y), _array_of(y, x), float(alpha), float(limit)))


def isclose(x: Operand, y: Operand, /, rtol: float = 1e-5, atol: float = 1e-8,
            equal_nan: bool = False) -> Array:
    one, other = _array_of(x, y), _array_of(y, x) * 1.0
    close = (absolute(one - other) <= absolute(other) * rtol + atol) & isfinite(other)
    close |= one == other
    return close | (isnan(one) & isnan(other)) if equal_nan else close
