# SPDX-License-Identifier: MIT
"""A copy of a context's registers and tiles."""

import re
from typing import Any

import numpy as np
import numpy.typing as npt

from .._dtypes import DType, bool_, from_code
from .._errors import text
from .._libpto import ffi, lib

_GPRS = {text(lib.pto_gpr_name(gpr)): gpr for gpr in range(lib.PTO_GPRS)}
_LAYOUTS = {code: name.removeprefix("PTO_LAYOUT_")
            for code, name in ffi.typeof("enum pto_layout").elements.items()}


def gpr_number(name: str) -> int:
    if name not in _GPRS:
        raise ValueError(f"there is no register {name!r}; they are {', '.join(_GPRS)}")
    return _GPRS[name]


def pe_number(pe: int) -> int:
    if not 0 <= pe < lib.PTO_PES:
        raise ValueError(f"there is no PE {pe}; they count from 0 to {lib.PTO_PES - 1}")
    return pe


class Tile:
    """A tile or a lane of a Shared register.

    np.asarray() gives the values of its valid region, as float32 for a type that NumPy lacks.
    """

    def __init__(self, state: "State", info: Any) -> None:
        self._state = state  # owns `info`
        self._info = info
        self.dtype: DType = bool_ if info.flags & lib.PTO_TILE_PREDICATE else from_code(info.dtype)
        self.shape: tuple[int, int] = info.valid_rows, info.valid_columns
        self.physical_shape: tuple[int, int] = info.rows, info.columns
        self.layout: str = _LAYOUTS[info.layout]

    def tobytes(self) -> bytes:
        """The whole payload, in its layout."""
        return bytes(ffi.buffer(self._info.data, self._info.capacity))

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> npt.NDArray[Any]:
        bits = [lib.pto_element_bits(self._info, *index) for index in np.ndindex(*self.shape)]
        if self.dtype._numpy is None:
            values = np.array([lib.pto_dtype_value(self.dtype._code, x) for x in bits], np.float32)
            return np.asarray(values.reshape(self.shape), dtype)
        unsigned = np.array(bits, np.uint64).astype(f"u{self.dtype.itemsize}")
        return np.asarray(unsigned.view(self.dtype._numpy).reshape(self.shape), dtype)

    def __repr__(self) -> str:
        return f"Tile(shape={self.shape}, dtype={self.dtype}, layout={self.layout!r})"


class State:
    """Get one from Context.read_state() or Trap.read_state()."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle

    def pc(self, pe: int = 0) -> int:
        return int(lib.pto_state_get_registers(self._handle, pe_number(pe)).pc)

    def gpr(self, name: str, pe: int = 0) -> int:
        """A register such as "a0", as an unsigned number."""
        return int(lib.pto_state_get_registers(self._handle, pe_number(pe)).gpr[gpr_number(name)])

    def tile(self, name: str, pe: int = 0) -> Tile | None:
        """A tile such as "T#1", or a lane of a Shared register such as "S3". None if empty."""
        if local := re.fullmatch(r"([TUMN])#(\d{1,2})", name, re.IGNORECASE):
            hand = getattr(lib, f"PTO_HAND_{local[1].upper()}")
            info = lib.pto_state_get_tile(self._handle, pe_number(pe), hand, int(local[2]))
        elif shared := re.fullmatch(r"S(\d{1,3})", name, re.IGNORECASE):
            info = lib.pto_state_get_shared(self._handle, pe_number(pe), int(shared[1]))
        else:
            raise ValueError(f"{name!r} names neither a tile, as T#1 does, nor a Shared register")
        return Tile(self, info) if info and info.data else None
