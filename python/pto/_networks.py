# SPDX-License-Identifier: MIT
"""The layers of neural networks. docs/tensors.md has each one's error bound."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _creation, _dtypes, _elements, _functions, _layout, _matrix, _steps
from ._dtypes import USUAL_FLOATS, DTypeLike, float32
from ._elements import Operand, Unary
from ._layout import Shape, ShapeLike
from ._libpto import lib

if TYPE_CHECKING:
    from ._array import Array


def _floats(name: str, x: Operand) -> Array:
    array = _creation.asarray(x)
    array._check_type(name, USUAL_FLOATS)
    return array


def _beside(x: Array, operand: Operand | None) -> Array | None:
    """An optional operand of floats, on x's device."""
    if operand is None:
        return None
    array = _creation.on(x.device, operand)
    return array if array.dtype in USUAL_FLOATS else array.astype(float32)


def _mask(x: Array, mask: Operand | None) -> Array | None:
    """One of bools is true where a score counts."""
    array = None if mask is None else _creation.on(x.device, mask)
    if array is not None and array.dtype.kind == "b":
        zero = _creation.zeros((), float32, device=x.device)
        return _functions.where(array, zero, -math.inf)
    return _beside(x, array)


def _along(axis: SupportsIndex, operands: dict[str, Array | None]) -> dict[str, Array | None]:
    """Makes an axis of the output the rows of each operand."""
    out = operands["out"]
    assert out is not None
    index = _layout.axis_index(axis, out.ndim)
    if index == out.ndim - 1:
        return operands
    return {name: None if x is None else x._with_rank(out.ndim).swapaxes(index - out.ndim, -1)
            for name, x in operands.items()}


def softmax(x: Operand, /, axis: SupportsIndex = -1, *, scale: float | None = None,
            mask: Operand | None = None, slopes: Operand | None = None,
            sinks: Operand | None = None) -> Array:
    """softmax(scale * x + slopes * mask). A row that a mask hides wholly gives zeros.

    `slopes` and `sinks` have a size of 1 along the axis. A sink is one more score, which takes its
    share and has no element in the result.
    """
    array = _floats("softmax", x)
    out = array._new(array.shape)
    operands = {"out": out, "x": array, "mask": _mask(array, mask),
                "slopes": _beside(array, slopes), "sinks": _beside(array, sinks)}
    _steps.queue(lib.pto_row_softmax, "row_softmax", _along(axis, operands), kept=1,
                 scale=_matrix.factor(scale),
                 flags=lib.PTO_SOFTMAX_NAN_IF_MASKED if mask is None else 0)
    return out


def _normalize(norm: int, x: Array, weight: Operand | None, bias: Operand | None, eps: float,
               axis: SupportsIndex) -> Array:
    out = x._new(x.shape)
    operands = {"out": out, "x": x, "weight": _beside(x, weight), "bias": _beside(x, bias)}
    _steps.queue(lib.pto_normalize, "normalize", _along(axis, operands), kept=1, norm=norm,
                 epsilon=eps)
    return out


def rms_norm(x: Operand, /, weight: Operand | None = None, bias: Operand | None = None, *,
             eps: float = 1e-5, axis: SupportsIndex = -1) -> Array:
    """x / sqrt(mean(x * x) + eps) * weight + bias."""
    return _normalize(lib.PTO_NORM_RMS, _floats("rms_norm", x), weight, bias, eps, axis)


def layer_norm(x: Operand, /, weight: Operand | None = None, bias: Operand | None = None, *,
               eps: float = 1e-5, axis: SupportsIndex = -1) -> Array:
    """rms_norm() of x - mean(x)."""
    return _normalize(lib.PTO_NORM_LAYER, _floats("layer_norm", x), weight, bias, eps, axis)


def group_norm(x: Operand, /, groups: int, weight: Operand | None = None,
               bias: Operand | None = None, *, eps: float = 1e-5) -> Array:
    """A layer norm over each group of channels, on axis 1. Weight and bias are by channel."""
    array = _floats("group_norm", x)
    if array.ndim < 2 or groups < 1:
        raise ValueError(f"group_norm: there are no {groups} groups in the shape {array.shape}")
    images = array.reshape(*array.shape[:2], 1, math.prod(array.shape[2:]))
    out = images._new(images.shape)
    affine = {name: None if (y := _beside(array, given)) is None else y.reshape(-1, 1, 1)
              for name, given in (("weight", weight), ("bias", bias))}
    _steps.queue(lib.pto_normalize, "normalize", {"out": out, "x": images, **affine},
                 norm=lib.PTO_NORM_GROUP, groups=groups, epsilon=eps)
    return out.reshape(array.shape)


def rope(x: Operand, /, positions: Operand, *, dimensions: int | None = None, neox: bool = False,
         inverse: bool = False, base: float = 10000.0, frequency_scale: float = 1.0,
         divisors: Operand | None = None, magnitude: float = 1.0, extrapolation: float = 0.0,
         beta_fast: float = 32.0, beta_slow: float = 1.0, original_context: int = 0) -> Array:
    """The rotary embedding of the first `dimensions` elements of each row.

    `positions` broadcasts to x.shape[:-1]. Pair i turns by
    position * frequency_scale * base ** (-2 * i / dimensions) / divisors[i]. It is elements 2i and
    2i + 1, or with `neox` i and i + dimensions / 2. The last four arguments are YaRN's, as in ggml.
    """
    array = _floats("rope", x)
    out = array._new(array.shape)
    if dimensions == 0 or not (base and frequency_scale and magnitude):
        raise ValueError("rope: dimensions, base, frequency_scale and magnitude must not be 0")
    operands = {"out": out, "x": array, "divisors": _beside(array, divisors),
                "positions": _creation.indices_on(array.device, positions)[..., None]}
    _steps.queue(lib.pto_rope, "rope", operands, kept=1 if divisors is None else None,
                 flags=lib.PTO_ROPE_NEOX * bool(neox) | lib.PTO_ROPE_INVERSE * bool(inverse),
                 dimensions=dimensions or 0, base=base, frequency_scale=frequency_scale,
                 magnitude=magnitude, extrapolation=extrapolation, beta_fast=beta_fast,
                 beta_slow=beta_slow, original_context=original_context)
    return out


def attention(q: Operand, k: Operand, v: Operand, /, mask: Operand | None = None, *,
              causal: bool = False, scale: float | None = None, soft_cap: float | None = None,
              slopes: Operand | None = None, sinks: Operand | None = None) -> Array:
    """softmax(scale * q @ k.mT + slopes * mask) @ v, with no score in memory.

    The shapes are batch x heads x tokens x size, of which the first two may be left out. k and v
    may have fewer heads, and be q8_0 or q4_0. With `causal`, the last query sees every key.
    `slopes` and `sinks` have an element for each head.
    """
    device = _elements.device_of(q, k, v)
    queries = _floats("attention", _creation.on(device, q))
    keys, values = _creation.on(device, k), _creation.on(device, v)
    for x in keys, values:
        x._check_type("attention", (*USUAL_FLOATS, _dtypes.q8_0, _dtypes.q4_0))
    if min(queries.ndim, keys.ndim, values.ndim) < 2:
        raise ValueError("attention: q, k and v must each have at least two dimensions")
    out = queries._new((*queries.shape[:-1], values.shape[-1]))
    _steps.queue(lib.pto_attend, "attend", {
        "out": out, "q": queries, "k": keys, "v": values, "mask": _mask(out, mask),
        "slopes": _beside(out, slopes), "sinks": _beside(out, sinks),
    }, flags=lib.PTO_ATTEND_CAUSAL * bool(causal), scale=_matrix.factor(scale),
        soft_cap=soft_cap or 0)
    return out


def _window(x: Array, size: ShapeLike, stride: ShapeLike, padding: ShapeLike,
            dilation: ShapeLike) -> tuple[dict[str, Any], Shape]:
    """A struct pto_window, and the positions that it takes down and across."""
    if x.ndim != 4:
        raise ValueError(f"the images are {x.shape}, and must be batch x channels x height x width")
    window = {}
    for name, given in dict(size=size, stride=stride, padding=padding, dilation=dilation).items():
        pair, least = (_layout.integers(given) * 2)[:2], int(name != "padding")
        if len(_layout.integers(given)) not in (1, 2) or min(pair) < least:
            raise ValueError(f"the {name} is {given}, and must be one or two numbers from {least}")
        window[name] = pair
    return window, tuple(
        max((length + 2 * border - gap * (taps - 1) - 1) // step + 1, 0)
        for length, taps, step, border, gap in zip(x.shape[2:], *window.values()))


def conv2d(x: Operand, weights: Operand, /, bias: Operand | None = None, *, stride: ShapeLike = 1,
           padding: ShapeLike = 0, dilation: ShapeLike = 1, activation: Unary | None = None,
           dtype: DTypeLike = None) -> Array:
    """The cross-correlation of NCHW images with filters x channels x height x width weights.

    If the weights have a part of the images' channels, the convolution has that many groups.
    """
    device = _elements.device_of(x, weights)
    images, filters, sums, result = _matrix.factors(
        "conv2d", _creation.on(device, x), _creation.on(device, weights), dtype)
    if filters.ndim != 4:
        raise ValueError(f"conv2d: the weights are {filters.shape}, and must have four dimensions")
    window, positions = _window(images, filters.shape[2:], stride, padding, dilation)
    out = images._new((images.shape[0], filters.shape[0], *positions), sums)
    _steps.queue(lib.pto_conv2d, "conv2d", {
        "out": out, "x": images, "weights": filters,
        "bias": None if bias is None else _matrix.as_bias(bias, out),
    }, window=window, activation=_matrix.activation_code(activation))
    return _creation.asarray(out, result)


def im2col(x: Operand, /, size: ShapeLike, *, stride: ShapeLike = 1, padding: ShapeLike = 0,
           dilation: ShapeLike = 1) -> Array:
    """What a window covers at each position: batch x down x across x (channel, row, column)."""
    images = _creation.asarray(x)
    window, positions = _window(images, size, stride, padding, dilation)
    out = images._new((images.shape[0], *positions, images.shape[1] * math.prod(window["size"])))
    _steps.queue(lib.pto_im2col, "im2col", {"out": out, "x": images}, window=window)
    return out


def _pool(pooling: int, images: Array, size: ShapeLike, stride: ShapeLike | None,
          padding: ShapeLike, dilation: ShapeLike) -> Array:
    window, positions = _window(images, size, size if stride is None else stride, padding, dilation)
    out = images._new((*images.shape[:2], *positions))
    _steps.queue(lib.pto_pool2d, "pool2d", {"out": out, "x": images}, pooling=pooling,
                 window=window)
    return out


def max_pool2d(x: Operand, /, size: ShapeLike, *, stride: ShapeLike | None = None,
               padding: ShapeLike = 0, dilation: ShapeLike = 1) -> Array:
    """NaNs and the padding are skipped. The stride is by default the size."""
    return _pool(lib.PTO_POOL_MAX, _floats("max_pool2d", x), size, stride, padding, dilation)


def avg_pool2d(x: Operand, /, size: ShapeLike, *, stride: ShapeLike | None = None,
               padding: ShapeLike = 0, dilation: ShapeLike = 1) -> Array:
    """The padding counts, as zeros. The stride is by default the size."""
    return _pool(lib.PTO_POOL_MEAN, _floats("avg_pool2d", x), size, stride, padding, dilation)
