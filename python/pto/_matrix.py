# SPDX-License-Identifier: MIT
"""Matrix products, and weights that are quantised or packed."""

from __future__ import annotations

import dataclasses
import math
from typing import TYPE_CHECKING

from . import _array, _creation, _dtypes, _elements, _layout, _steps
from ._dtypes import DType, DTypeLike, float32
from ._elements import Operand, Unary
from ._libpto import ffi, lib

if TYPE_CHECKING:
    from ._array import Array

_FLOAT_FACTORS = (*_dtypes.USUAL_FLOATS, _dtypes.float8_e4m3fn, _dtypes.float8_e5m2)


@dataclasses.dataclass(frozen=True, eq=False)
class Quantized:
    """Weights whose values are codes * scales + offsets, with a scale for each group of a row.

    A block type, such as q8_0, holds its own scales.
    """

    codes: Array
    scales: Array | None = None
    offsets: Array | None = None

    @property
    def shape(self) -> _layout.Shape:
        return self.codes.shape


def factor(scale: float | None) -> float:
    """A scale as libpto takes it, for which 0 is the default."""
    if scale == 0:
        raise ValueError("the scale must not be 0")
    return 0.0 if scale is None else float(scale)


def activation_code(activation: Unary | None) -> int:
    if activation is not None and not isinstance(activation, Unary):
        raise TypeError(f"the activation is {activation!r}, and must be one such as pto.relu")
    return activation._code if activation else 0


def factors(name: str, a: Array, b: Array, dtype: DTypeLike) -> tuple[Array, Array, DType, DType]:
    """Converts two factors as NumPy would. Gives the types of their sums and of the result too."""
    common = _dtypes.promote(a.dtype, b.dtype)
    if common.kind != "f" and common.itemsize <= 2:
        sums = _dtypes.int32 if common.kind == "i" else _dtypes.uint32
        return (a.astype(common, copy=False), b.astype(common, copy=False), sums,
                common if dtype is None else _dtypes.dtype(dtype))
    if common not in _FLOAT_FACTORS:
        raise TypeError(f"the device cannot compute {name} in {common}; convert the {a.dtype} and "
                        f"{b.dtype} factors with astype(pto.float32)")
    a, b = (x if x.dtype in _FLOAT_FACTORS else x.astype(common) for x in (a, b))
    return a, b, *_float_result(common, dtype)


def _float_result(common: DType, dtype: DTypeLike) -> tuple[DType, DType]:
    default = common if common in _dtypes.USUAL_FLOATS else float32
    result = default if dtype is None else _dtypes.dtype(dtype)
    return result if result in _dtypes.USUAL_FLOATS else float32, result


def as_bias(bias: Operand, out: Array) -> Array:
    array = _creation.on(out.device, bias)
    if out.dtype.kind == "f":
        return array if array.dtype in _dtypes.USUAL_FLOATS else array.astype(float32)
    if array.dtype.kind == "f":
        raise TypeError(f"the bias is {array.dtype}, and the product is of integers")
    return array.astype(out.dtype, copy=False)


def _check_inner(name: str, a: Array, b: Array, rows: int) -> None:
    if a.shape[-1] != rows:
        raise ValueError(f"{name}: the shapes {a.shape} and {b.shape} do not align: "
                         f"{a.shape[-1]} is not {rows}")


def matmul(a: Operand, b: Operand, /, out: Array | None = None, *, dtype: DTypeLike = None,
           bias: Operand | None = None, scale: float | None = None,
           activation: Unary | None = None) -> Array:
    """activation(scale * (a @ b) + bias), in one pass.

    Floats add up in float32, and integers in 32 bits. `dtype` is the result's, so with pto.int32
    a product of int8 does not wrap at 8 bits.
    """
    device = _elements.device_of(a, b, out)
    left, right = _creation.on(device, a), _creation.on(device, b)
    if not left.ndim or not right.ndim:
        raise ValueError("matmul: a factor has no dimensions; multiply by a scalar with *")
    right._check_plain("the right of @")
    _check_inner("matmul", left, right, right.shape[max(right.ndim - 2, 0)])
    shape = (*_layout.broadcast(left.shape[:-2], right.shape[:-2]), *left.shape[-2:-1],
             *right.shape[-1:][:right.ndim - 1])
    left, right, sums, result = factors("matmul", left, right, dtype)
    product = left._new(shape, sums)
    views = {"out": product}
    if bias is not None:
        views["bias"] = _stretched_bias(bias, product)
    # A vector is a matrix of one column on the right, and of one row on the left.
    if right.ndim == 1:
        views, right = {name: x[..., None] for name, x in views.items()}, right[:, None]
    if left.ndim == 1:
        views, left = {name: x[..., None, :] for name, x in views.items()}, left[None]
    views.update(a=left, b=right)
    _steps.queue(lib.pto_matmul, "matmul", views, kept=2, scale=factor(scale),
                 activation=activation_code(activation))
    return _elements.deliver(product.astype(result, copy=False), out)


def _stretched_bias(bias: Operand, out: Array) -> Array:
    array = as_bias(bias, out)
    return array._view(out.shape, _layout.stretch(array.shape, array.strides, out.shape))


def dot(a: Operand, b: Operand, /, out: Array | None = None) -> Array:
    device = _elements.device_of(a, b)
    left, right = _creation.on(device, a), _creation.on(device, b)
    if not left.ndim or not right.ndim:
        return _elements.deliver(left * right, out)
    if right.ndim > 2:
        left = left.reshape(*left.shape[:-1], *(1,) * (right.ndim - 1), left.shape[-1])
        return _elements.deliver(matmul(left, right)[..., 0, :], out)
    return matmul(left, right, out)


def linear(x: Operand, weights: Operand | Quantized, /, bias: Operand | None = None, *,
           activation: Unary | None = None, scale: float | None = None,
           experts: Array | None = None, dtype: DTypeLike = None) -> Array:
    """activation(scale * (x @ weights.T) + bias), for N x K weights: plain, quantised or packed.

    With `experts`, the weights are E x N x K. Its shape is that of x with the number of chosen
    experts in place of K, and the result has a row of N for each choice.
    """
    if not isinstance(weights, Quantized):
        weights = Quantized(_creation.on(_elements.device_of(x, weights), weights))
    codes, device = weights.codes, weights.codes.device
    left = _creation.on(device, x)
    if not left.ndim or codes.ndim != (2 if experts is None else 3):
        raise ValueError(f"linear: x is {left.shape} and the weights are {codes.shape}; x needs a "
                         "dimension, and the weights two, or with experts three")
    _check_inner("linear", left, codes, codes.shape[-1])
    if codes.dtype._block > 1 or weights.scales is not None:
        left._check_type("linear", _FLOAT_FACTORS)
        sums, result = _float_result(left.dtype, dtype)
    else:
        left, codes, sums, result = factors("linear", left, codes, dtype)
    tokens, (columns, depth) = math.prod(left.shape[:-1]), codes.shape[-2:]
    rows: _layout.Shape = (tokens,)
    if experts is None:
        shape = (*left.shape[:-1], columns)
        left = left.reshape(tokens, depth)
    else:
        experts = _creation.indices_on(device, experts)
        if experts.ndim != left.ndim or experts.shape[:-1] != left.shape[:-1]:
            raise ValueError(f"linear: experts is {experts.shape}, and must have a row for each "
                             f"row of x, {left.shape}")
        shape, rows = (*experts.shape, columns), (tokens, experts.shape[-1], 1)
        left, experts = left.reshape(tokens, 1, 1, depth), experts.reshape(rows[:2])
    product = left._new(shape, sums)
    _steps.queue(lib.pto_matmul, "matmul", {
        "out": product.reshape(*rows, columns), "a": left, "b": codes, "experts": experts,
        "bias": None if bias is None else _stretched_bias(bias, product).reshape(*rows, columns),
        "scales": weights.scales, "offsets": weights.offsets,
    }, may_fail=experts is not None, flags=lib.PTO_MATMUL_TRANSPOSE_B, scale=factor(scale),
        activation=activation_code(activation))
    return _creation.asarray(product, result)


def quantize(x: Operand, /, dtype: DTypeLike, *, group: int | None = None,
             scale_dtype: DTypeLike = float32, offsets: bool | None = None) -> Quantized:
    """Quantises each row, to a block type or to codes with a scale for each `group`.

    A group is a multiple of 32 elements, and by default the whole row. Unsigned codes have offsets,
    and others only if asked.
    """
    values, kind = _creation.asarray(x), _dtypes.dtype(dtype)
    values._check_type("quantize", _dtypes.USUAL_FLOATS)
    if not values.ndim:
        raise ValueError("quantize: the array has no rows")
    result = Quantized(values._new(values.shape, kind))
    if kind._code < lib.PTO_Q8_0:
        if group is not None and (group < 1 or values.shape[-1] % group):
            raise ValueError(f"a row of {values.shape[-1]} has no whole groups of {group}")
        shape = (*values.shape[:-1], values.shape[-1] // group if group else 1)
        shifted = kind in (_dtypes.uint8, _dtypes.uint4_x2) if offsets is None else offsets
        result = Quantized(result.codes, values._new(shape, _dtypes.dtype(scale_dtype)),
                           values._new(shape, float32) if shifted else None)
    elif group is not None or offsets:
        raise ValueError(f"{kind} has its own groups and offsets")
    _steps.queue(lib.pto_quantize, "quantize", {**vars(result), "values": values}, kept=1)
    return result


def dequantize(weights: Array | Quantized, /, dtype: DTypeLike = float32) -> Array:
    parts = weights if isinstance(weights, Quantized) else Quantized(_creation.asarray(weights))
    values = parts.codes._new(parts.shape, _dtypes.dtype(dtype))
    values._check_type("dequantize", _dtypes.USUAL_FLOATS)
    _steps.queue(lib.pto_dequantize, "quantize", {"values": values, **vars(parts)}, kept=1)
    return values


def repack(weights: Array | Quantized, /) -> Array:
    """Copies N x K weights to a layout that linear() reads much faster, or from it back again."""
    if isinstance(weights, Quantized):
        if weights.scales is not None:
            raise TypeError("weights with separate scales cannot be packed")
        weights = weights.codes
    x = _creation.asarray(weights)
    if not lib.pto_type_name(x.dtype._code ^ lib.PTO_PACKED):
        raise TypeError(f"{x.dtype} has no packed layout")
    out = _array.new(x.device, x.shape, _dtypes.from_code(x.dtype._code ^ lib.PTO_PACKED))
    x.device._queue.submit(lib.pto_repack, [out._storage, x._storage],
                           ffi.addressof(out._tensor()), ffi.addressof(x._tensor()))
    return out
