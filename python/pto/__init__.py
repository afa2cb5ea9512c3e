# SPDX-License-Identifier: MIT
"""Arrays on a PTO tile accelerator, and tile kernels written in Python. See docs/python.md."""

from ._array import Array
from ._creation import asarray, empty, zeros
from ._device import Device, cards, default_device
from ._dtypes import (DType, bfloat16, dtype, float8_e4m3fn, float8_e5m2, float16, float32,
                      float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64)
from ._errors import CancelledError, ProgramError, TrapError

__all__ = [
    "Array", "CancelledError", "DType", "Device", "ProgramError", "TrapError", "asarray",
    "bfloat16", "cards", "default_device", "dtype", "empty", "float8_e4m3fn", "float8_e5m2",
    "float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32",
    "uint64", "zeros",
]
