# SPDX-License-Identifier: MIT
"""The types of elements, and NumPy 2's rules for combining them, whichever NumPy is installed."""

import functools
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ._errors import text
from ._libpto import lib

DTypeLike: TypeAlias = "DType | npt.DTypeLike"

_by_name: dict[str, "DType"] = {}
_by_code: dict[int, "DType"] = {}
_by_numpy: dict[object, "DType"] = {}


class DType:
    """A type of element. It equals NumPy's type of the same name, and stands in for it there."""

    __slots__ = ("_name", "_kind", "_code", "_bytes", "_block", "_numpy")

    def __init__(self, name: str, kind: str, code: int, in_numpy: bool = False) -> None:
        self._name = name
        self._kind = kind
        self._code = code
        self._bytes: int = lib.pto_type_block_bytes(code)
        self._block: int = lib.pto_type_block_elements(code)
        self._numpy: np.dtype[Any] | None = np.dtype(name) if in_numpy else None
        _by_name[name] = self
        if kind != "b":
            _by_name[text(lib.pto_type_name(code)).lower()] = _by_code[code] = self
        if in_numpy:
            _by_numpy[self._numpy] = self

    @property
    def name(self) -> str:
        return self._name

    @property
    def kind(self) -> str:
        """NumPy's "b", "i", "u" or "f", or "V" for a type that keeps elements in blocks."""
        return self._kind

    @property
    def itemsize(self) -> int:
        """The bytes of an element, or of a block."""
        return self._bytes

    @property
    def block_size(self) -> int:
        """The elements of a block, which is 1 for a plain type."""
        return self._block

    @property
    def dtype(self) -> "np.dtype[Any]":
        """NumPy's type, for NumPy to find."""
        if self._numpy is None:
            raise AttributeError(f"NumPy has no {self._name}")
        return self._numpy

    def _carrier(self) -> "DType":
        """A type that NumPy has, to hold the same bits."""
        if self._numpy is not None:
            return self
        return dtype(f"uint{8 * self._bytes}") if self._block == 1 else uint8

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, DType):
            return self is other
        try:
            return other is not None and self is dtype(other)
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self._name if self._numpy is None else self._numpy)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return dtype, (self._name,)

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"pto.{self._name}"


bool_ = DType("bool", "b", lib.PTO_U8, True)
int8 = DType("int8", "i", lib.PTO_S8, True)
int16 = DType("int16", "i", lib.PTO_S16, True)
int32 = DType("int32", "i", lib.PTO_S32, True)
int64 = DType("int64", "i", lib.PTO_S64, True)
uint8 = DType("uint8", "u", lib.PTO_U8, True)
uint16 = DType("uint16", "u", lib.PTO_U16, True)
uint32 = DType("uint32", "u", lib.PTO_U32, True)
uint64 = DType("uint64", "u", lib.PTO_U64, True)
float16 = DType("float16", "f", lib.PTO_FP16, True)
float32 = DType("float32", "f", lib.PTO_FP32, True)
float64 = DType("float64", "f", lib.PTO_FP64, True)
bfloat16 = DType("bfloat16", "f", lib.PTO_BF16)
float8_e4m3fn = DType("float8_e4m3fn", "f", lib.PTO_E4M3)
float8_e5m2 = DType("float8_e5m2", "f", lib.PTO_E5M2)
float8_e8m0fnu = DType("float8_e8m0fnu", "f", lib.PTO_E8M0)
float6_e3m2fn = DType("float6_e3m2fn", "f", lib.PTO_E3M2)
float6_e2m3fn = DType("float6_e2m3fn", "f", lib.PTO_E2M3)
tfloat32 = DType("tfloat32", "f", lib.PTO_TF32)
hfloat32 = DType("hfloat32", "f", lib.PTO_HF32)
hifloat8 = DType("hifloat8", "f", lib.PTO_HIF8)
int4_x2 = DType("int4_x2", "V", lib.PTO_S4X2)
uint4_x2 = DType("uint4_x2", "V", lib.PTO_U4X2)
float4_e2m1fn_x2 = DType("float4_e2m1fn_x2", "V", lib.PTO_E2M1X2)
float4_e1m2_x2 = DType("float4_e1m2_x2", "V", lib.PTO_E1M2X2)
hifloat4_x2 = DType("hifloat4_x2", "V", lib.PTO_HIF4X2)
q8_0 = DType("q8_0", "V", lib.PTO_Q8_0)
q4_0 = DType("q4_0", "V", lib.PTO_Q4_0)
q4_k = DType("q4_k", "V", lib.PTO_Q4_K)
q5_k = DType("q5_k", "V", lib.PTO_Q5_K)
q6_k = DType("q6_k", "V", lib.PTO_Q6_K)
mxfp4 = DType("mxfp4", "V", lib.PTO_MXFP4)

USUAL_FLOATS = (float32, float16, bfloat16)  # what most tensor operations take

for _plain in list(_by_code.values()):
    if lib.pto_type_name(_plain._code | lib.PTO_PACKED):
        DType(f"packed_{_plain}", "V", _plain._code | lib.PTO_PACKED)


def dtype(like: DTypeLike, /) -> DType:
    """The type that a name, a NumPy type, a Python type or libpto's name stands for."""
    if isinstance(like, DType):
        return like
    # libpto's U8 and S8 are not NumPy's, which are strings.
    if isinstance(like, str) and like.lower() in _by_name:
        return _by_name[like.lower()]
    given = np.dtype(like)
    found = _by_numpy.get(given) or _by_name.get(given.name)
    if found is None:
        raise TypeError(f"the device has no type {given}")
    return found


def from_code(code: int) -> DType:
    """The type of an enum pto_dtype."""
    return _by_code[code]


@functools.cache
def promote(one: DType, other: DType) -> DType:
    """The smallest type that holds both. A float that NumPy lacks follows the same idea."""
    if "V" in (one._kind, other._kind):
        raise TypeError(f"{one if one._kind == 'V' else other} keeps its elements in blocks; "
                        "convert them with astype() or dequantize()")
    if one is other:
        return one
    if one._numpy is not None and other._numpy is not None:
        return dtype(np.promote_types(one._numpy, other._numpy))
    if one._numpy is not None:
        one, other = other, one
    if other is bool_ or (one is bfloat16 and other._bytes == 1):
        return one
    if one._bytes == 1 and other._bytes == 2 and other._kind == "f" and one is not float8_e8m0fnu:
        return other
    return float32 if other._numpy is None else promote(float32, other)


def with_scalar(array: DType, scalar: object) -> DType:
    """A Python number takes an array's type, unless it is of a higher kind."""
    if array._kind == "f" or isinstance(scalar, bool):
        return array
    if isinstance(scalar, float):
        return promote(array, float64)
    return int64 if array is bool_ else array
