# SPDX-License-Identifier: MIT
"""Arrays on a PTO tile accelerator, and tile kernels written in Python. See docs/python.md."""

# This comes first, since the modules of its methods expect to be imported from it.
from ._array import Array
from . import _errors, _libpto, _operators, low
from ._creation import (arange, array, asarray, ascontiguousarray, copy, empty, empty_like, eye,
                        full, full_like, linspace, ones, ones_like, zeros, zeros_like)
from ._device import Device, cards, default_device
from ._dlpack import from_dlpack
from ._dtypes import (DType, bfloat16, bool_, dtype, float16, float32, float4_e1m2_x2,
                      float4_e2m1fn_x2, float64, float6_e2m3fn, float6_e3m2fn, float8_e4m3fn,
                      float8_e5m2, float8_e8m0fnu, hfloat32, hifloat4_x2, hifloat8, int16, int32,
                      int4_x2, int64, int8, mxfp4, q4_0, q4_k, q5_k, q6_k, q8_0, tfloat32, uint16,
                      uint32, uint4_x2, uint64, uint8)
from ._elements import result_type
from ._errors import CancelledError, ProgramError, TrapError
from ._functions import (absolute, add, bitwise_and, bitwise_or, bitwise_xor, ceil, clip, cos,
                         divide, elu, equal, exp, expm1, floor, floor_divide, fma, fmax, fmin,
                         geglu, geglu_quick, geglu_tanh, gelu, gelu_quick, gelu_tanh, greater,
                         greater_equal, hardsigmoid, hardswish, invert, isclose, isfinite, isinf,
                         isnan, leaky_relu, left_shift, less, less_equal, log, logical_and,
                         logical_not, logical_or, logical_xor, maximum, minimum, multiply, negative,
                         not_equal, positive, power, reciprocal, reglu, relu, remainder,
                         right_shift, rint, round, round_away, rsqrt, sigmoid, sign, silu, sin,
                         softplus, sqrt, square, step, subtract, swiglu, swiglu_clamped, tanh,
                         trunc, where)
from ._fuse import fuse
from ._graph import Graph
from ._indexing import take, take_along_axis
from ._matrix import Quantized, dequantize, dot, linear, matmul, quantize, repack
from ._networks import (attention, avg_pool2d, conv2d, group_norm, im2col, layer_norm, max_pool2d,
                        rms_norm, rope, softmax)
from ._reductions import (all, allclose, any, argmax, argmin, argsort, array_equal, count_nonzero,
                          max, mean, min, nanmax, nanmin, prod, sort, std, sum, topk, var)
from ._shapes import (broadcast_to, concatenate, expand_dims, flip, moveaxis, pad, ravel, repeat,
                      reshape, split, squeeze, stack, swapaxes, tile, transpose)
from ._timeline import Step, Timeline
from .language import kernel

__version__ = _errors.text(_libpto.lib.pto_version())

# NumPy's other names.
abs = absolute
bool = bool_
concat = concatenate
mod = remainder
permute_dims = transpose
pow = power
true_divide = divide
newaxis = None

__all__ = [
    "Array", "CancelledError", "DType", "Device", "Graph", "ProgramError", "Quantized", "Step",
    "Timeline", "TrapError", "abs", "absolute", "add", "all", "allclose", "any", "arange", "argmax",
    "argmin", "argsort", "array", "array_equal", "asarray", "ascontiguousarray", "attention",
    "avg_pool2d", "bfloat16", "bitwise_and", "bitwise_or", "bitwise_xor", "bool", "bool_",
    "broadcast_to", "cards", "ceil", "clip", "concat", "concatenate", "conv2d", "copy", "cos",
    "count_nonzero", "default_device", "dequantize", "divide", "dot", "dtype", "elu", "empty",
    "empty_like", "equal", "exp", "expand_dims", "expm1", "eye", "flip", "float16", "float32",
    "float4_e1m2_x2", "float4_e2m1fn_x2", "float64", "float6_e2m3fn", "float6_e3m2fn",
    "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu", "floor", "floor_divide", "fma", "fmax",
    "fmin", "from_dlpack", "full", "full_like", "fuse", "geglu", "geglu_quick", "geglu_tanh",
    "gelu", "gelu_quick", "gelu_tanh", "greater", "greater_equal", "group_norm", "hardsigmoid",
    "hardswish", "hfloat32", "hifloat4_x2", "hifloat8", "im2col", "int16", "int32", "int4_x2",
    "int64", "int8", "invert", "isclose", "isfinite", "isinf", "isnan", "kernel", "layer_norm",
    "leaky_relu", "left_shift", "less", "less_equal", "linear", "linspace", "log", "logical_and",
    "logical_not", "logical_or", "logical_xor", "low", "matmul", "max", "max_pool2d", "maximum",
    "mean", "min", "minimum", "mod", "moveaxis", "multiply", "mxfp4", "nanmax", "nanmin",
    "negative", "newaxis", "not_equal", "ones", "ones_like", "pad", "permute_dims", "positive",
    "pow", "power", "prod", "q4_0", "q4_k", "q5_k", "q6_k", "q8_0", "quantize", "ravel",
    "reciprocal", "reglu", "relu", "remainder", "repack", "repeat", "reshape", "result_type",
    "right_shift", "rint", "rms_norm", "rope", "round", "round_away", "rsqrt", "sigmoid", "sign",
    "silu", "sin", "softmax", "softplus", "sort", "split", "sqrt", "square", "squeeze", "stack",
    "std", "step", "subtract", "sum", "swapaxes", "swiglu", "swiglu_clamped", "take",
    "take_along_axis", "tanh", "tfloat32", "tile", "topk", "transpose", "true_divide", "trunc",
    "uint16", "uint32", "uint4_x2", "uint64", "uint8", "var", "where", "zeros", "zeros_like",
]

# NumPy's calls find a function here. Pickles and tracebacks name it here too, not where it lives.
_operators.functions.update({name: globals()[name] for name in __all__
                             if callable(globals()[name])})
for _public in _operators.functions.values():
    _public.__module__ = __name__
