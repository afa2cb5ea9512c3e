# SPDX-License-Identifier: MIT
"""A kernel's arrays: tiles with ragged edges, single elements, and atomic operations."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .. import _dtypes
from .._dtypes import DType
from .._libpto import ffi, lib
from ._scalar import Index, Scalar, ScalarLike, keep, operand, type_of, widest
from ._tile import Mask, Shape, ShapeLike, Tile, apply, as_tile, element_type, full, tile_shape
from ._trace import A0, A1, A2, A3, A4, A5, A6, A7, ZERO, Place, Trace, Traced

Indices: TypeAlias = "Index | tuple[Index, ...]"

_ONE = lib.pto_imm(1)


def in_frame(*member: str | int) -> Place:
    """Where a member of `struct pto_grid_frame` is."""
    return Place(lib.PTO_GPR_RA, ffi.offsetof("struct pto_grid_frame", *member))


class Layout(NamedTuple):
    """All of an array that a program depends on."""

    dtype: DType
    adjacent: tuple[bool, ...]  # for each axis, whether its elements follow each other


class Ref(Traced):
    """An array inside a kernel. `ref[i, j]` is one element; load() and store() move tiles."""

    __slots__ = ("_name", "_number", "_dtype", "_adjacent", "_shape", "_strides", "_address")

    def __init__(self, name: str, number: int, layout: Layout) -> None:
        super().__init__()
        self._name = name
        self._number = number
        self._dtype, self._adjacent = layout
        axes = range(lib.PTO_RANK_MAX - len(self._adjacent), lib.PTO_RANK_MAX)
        self._address = in_frame("tensor", number, "address")
        self._shape, self._strides = (
            tuple(Scalar(in_frame("tensor", number, member, axis), _dtypes.int64) for axis in axes)
            for member in ("shape", "stride"))

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def shape(self) -> tuple[Scalar, ...]:
        return self._shape

    @property
    def strides(self) -> tuple[Scalar, ...]:
        """In bytes, and 0 along an axis of size 1."""
        return self._strides

    @property
    def address(self) -> Scalar:
        """The device address of the first element, for pl.ops."""
        return keep(self._use().fetch(A0, self._address), _dtypes.int64)

    def _walk(self, at: Indices, visit: Callable[[int, Any, Place], None]) -> Place:
        """Puts an element's address in a0. Calls visit(axis, index, size), which has a1 to a4 and
        a7 to itself."""
        trace, indices = self._use(), at if isinstance(at, tuple) else (at,)
        if self._dtype.kind == "V":
            raise TypeError(f"{self._name} is {self._dtype}, whose elements are in blocks; pass "
                            "its bytes, or use pl.ops with its address")
        if len(indices) != self.ndim:
            raise IndexError(f"{self._name} has {self.ndim} axes, and is given {len(indices)} "
                             "indices")
        address = trace.fetch(A0, self._address)
        for axis, index in enumerate(indices):
            if type_of(index) is not _dtypes.int64:
                raise TypeError(f"an index of {self._name} is an integer, not {index!r}; "
                                "pl.load() and pl.store() move tiles")
            if not isinstance(index, Scalar) and index < 0:
                raise IndexError(f"an index of {self._name} is {index}; in a kernel none is "
                                 "negative")
            held = operand(index, A5)
            trace.call(lib.pto_madd, A0, held, operand(self._strides[axis], A6), address)
            visit(axis, held, operand(self._shape[axis], A6))
        return address

    def _element(self, at: Indices, writing: bool = False) -> Place:
        """Puts an element's address in a0, and has the kernel fail if there is no such element."""
        trace = self._use()
        if writing:
            trace.written.add(self._number)
        return self._walk(at, lambda axis, index, size: trace.require(
            index, lib.PTO_LTU, size, IndexError,
            f"an index is out of bounds for axis {axis} of {self._name}"))

    def __getitem__(self, at: Indices) -> Scalar:
        trace, dtype = self._use(), self._dtype
        address = self._element(at)
        if dtype.kind == "f" and dtype not in (_dtypes.float32, _dtypes.float64):
            return apply("tload", dtype._code, 1, 1, address, ZERO).item()
        trace.call(lib.pto_scalar_load, A0, dtype._code, address)
        if dtype is _dtypes.float32:
            trace.call(lib.pto_scalar_convert, A0, lib.PTO_FP64, Place(A0), dtype._code)
        return keep(Place(A0), widest(dtype))

    def __setitem__(self, at: Indices, value: ScalarLike) -> None:
        if self._dtype.kind == "b":
            value = value != 0
        address = self._element(at, writing=True)
        self._use().call(lib.pto_scalar_store, self._dtype._code, operand(value, A1, self._dtype),
                         address)

    def __iter__(self) -> Any:
        raise self._unknown("Python cannot loop over it; use pl.range()")

    def __repr__(self) -> str:
        return f"<Ref {self._name}: {self._dtype}, {self.ndim} axes>"


def _as_ref(array: object) -> Ref:
    if not isinstance(array, Ref):
        raise TypeError(f"a kernel reaches only the arrays that are its arguments, not a "
                        f"{type(array).__name__}")
    return array


class _Window:
    """The part of a tile that lies inside an array, as a transfer takes it: in rows of adjacent
    elements. Where those run down the array's columns, the tile is `transposed` on its way."""

    inside = Place(A4)  # above 0 if any element is

    def __init__(self, array: Ref, shape: Shape) -> None:
        # A vector is one row, and an array with no axes one element.
        self._axes = [axis if axis >= 0 else None for axis in (array.ndim - 2, array.ndim - 1)]
        if any(axis is None and size > 1 for axis, size in zip(self._axes, shape)):
            raise ValueError(f"{array._name} has {array.ndim} axes, too few for a tile of {shape}")
        down, across = (axis is None or size == 1 or array._adjacent[axis]
                        for axis, size in zip(self._axes, shape))
        if not down and not across:
            raise ValueError(f"the elements of {array._name} are adjacent along neither of its "
                             "last two axes, so it has no tiles but single rows and columns; "
                             "pass a copy()")
        self.transposed = not across
        self.shape = (shape[1], shape[0]) if self.transposed else shape
        if self.transposed:
            self._axes.reverse()
        self._array = array
        self._valid = [Place(gpr) for gpr in (A2, A3)]

    def locate(self, trace: Trace, at: Indices) -> tuple[Place, Any]:
        """Gives the address and the stride between rows."""
        def visit(axis: int, index: Any, size: Place) -> None:
            trace.alu(lib.PTO_ALU_OR, A7, Place(A7) if axis else ZERO, index)
            left = trace.alu(lib.PTO_ALU_SUB, size.gpr, size, index)
            trace.alu(lib.PTO_ALU_MIN, A4, self.inside if axis else left, left)
            if axis in self._axes:
                side = self._axes.index(axis)
                trace.alu(lib.PTO_ALU_MIN, self._valid[side].gpr, left,
                          lib.pto_imm(self.shape[side]))

        address, rows = self._array._walk(at, visit), self._axes[0]
        if self._array.ndim:
            trace.require(Place(A7), lib.PTO_GE, ZERO, IndexError,
                          f"a tile starts at a negative index of {self._array._name}")
        else:
            trace.call(lib.pto_set, A4, _ONE)
        return address, ZERO if rows is None else operand(self._array._strides[rows], A1)

    def or_else(self, trace: Trace, address: Place, element: Place) -> None:
        """A tile cannot be empty, so with nothing inside it takes one element from elsewhere."""
        trace.call(lib.pto_scalar_compare, A4, self.inside, lib.PTO_GT, ZERO)
        trace.call(lib.pto_scalar_select, address.gpr, self.inside, address, element)
        for valid, size in zip(self._valid, self.shape):
            if size > 1:
                trace.call(lib.pto_scalar_select, valid.gpr, self.inside, valid, _ONE)

    def limit_next(self, trace: Trace, atomic: bool) -> None:
        """Gives the next operation the window's valid rows and columns."""
        setters = lib.pto_with_valid_rows, lib.pto_with_valid_columns
        for setter, valid, size in zip(setters, self._valid, self.shape):
            if size > 1:
                trace.call(setter, valid)
        if atomic:
            trace.call(lib.pto_with, lib.PTO_WITH_ATTRIBUTES, lib.PTO_BLOCK_ATOMIC)


def load(array: Ref, at: Indices, shape: ShapeLike, *, fill: ScalarLike = 0,
         atomic: bool = False) -> Tile:
    """The tile that starts at element `at`, and spans the array's last two axes.

    Its elements beyond the array's edges are `fill`. A vector gives one row. With `atomic`, no
    other PE or core stores to a part of it meanwhile.
    """
    trace, dtype = _as_ref(array)._use(), element_type(array.dtype)
    window = _Window(array, tile_shape(shape))
    address, stride = window.locate(trace, at)
    filler = operand(fill, A5, dtype)
    trace.call(lib.pto_scalar_store, dtype._code, filler, trace.spare)
    window.or_else(trace, address, trace.spare)
    window.limit_next(trace, atomic)
    part = apply("tload", dtype._code, *window.shape, address, stride)
    if dtype.itemsize == 8:  # which TFILLPAD does not take
        tile = apply("tinsert", full(window.shape, fill, dtype), part, ZERO, ZERO)
    else:
        tile = apply("tfillpad", part, *window.shape, filler)
    return tile.T if window.transposed else tile


def store(array: Ref, at: Indices, tile: Tile | Mask, *, atomic: bool = False) -> None:
    """Converts a tile to the array's type, and stores what lies inside the array, from `at` on.

    With `atomic`, no other PE or core sees a part of it.
    """
    trace = _as_ref(array)._use()
    if not isinstance(tile, Mask):
        as_tile(tile, "store()")
    tile = tile.astype(array.dtype)
    window = _Window(array, tile.shape)
    source = (tile.T if window.transposed else tile)._local()
    address, stride = window.locate(trace, at)
    trace.written.add(array._number)
    trace.call(lib.pto_if_begin, window.inside, lib.PTO_GT, ZERO, ffi.NULL, 0)
    window.limit_next(trace, atomic)
    trace.call(lib.pto_tstore, source, address, stride)
    trace.call(lib.pto_if_end, ffi.NULL, 0)


def _atomic(name: str, summary: str) -> Callable[[Ref, Indices, Index], Scalar]:
    def function(array: Ref, at: Indices, value: Index) -> Scalar:
        address = _as_ref(array)._element(at, writing=True)
        array._use().call(lib.pto_atomic, getattr(lib, f"PTO_ATOMIC_{name.upper()}"), A0,
                          array.dtype._code, address, operand(value, A1, array.dtype))
        return keep(Place(A0), _dtypes.int64)

    function.__name__ = function.__qualname__ = f"atomic_{name}"
    function.__doc__ = f"{summary} an integer of 32 or 64 bits in one step, and gives what it held."
    return function


atomic_add = _atomic("add", "Adds to")
atomic_and = _atomic("and", "ANDs a value into")
atomic_or = _atomic("or", "ORs a value into")
atomic_xor = _atomic("xor", "XORs a value into")
atomic_min = _atomic("min", "Keeps the lesser of a value and")
atomic_max = _atomic("max", "Keeps the greater of a value and")
atomic_swap = _atomic("swap", "Replaces")


def atomic_cas(array: Ref, at: Indices, expected: Index, value: Index) -> Scalar:
    """As atomic_swap(), but only if the element is `expected`."""
    address = _as_ref(array)._element(at, writing=True)
    array._use().call(lib.pto_atomic_cas, A0, array.dtype._code, address,
                      operand(expected, A1, array.dtype), operand(value, A2, array.dtype))
    return keep(Place(A0), _dtypes.int64)
