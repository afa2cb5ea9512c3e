# SPDX-License-Identifier: MIT
"""Tiles and masks, with NumPy's operators and broadcasting."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from .. import _dtypes
from .._dtypes import DType, DTypeLike
from .._libpto import lib
from ._scalar import COMPARISONS, Scalar, ScalarLike, keep, operand, type_of, widest
from ._trace import A0, ZERO, Place, Traced, current

Shape: TypeAlias = tuple[int, int]
ShapeLike: TypeAlias = int | Sequence[int]
TileLike: TypeAlias = "Tile | ScalarLike"

_MOST_ELEMENTS = 1 << 14  # of 4 bits, in 8 KiB

# The middle of the names of an operator's operations, as in TADD, TADDS and TROWEXPANDADD.
_STEMS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "and", "|": "or",
          "^": "xor", "<<": "shl", ">>": "shr", "maximum": "max", "minimum": "min"}
_BROADCASTING = {"add", "sub", "mul", "div", "max", "min"}
_COMMUTING = {"add", "mul", "max", "min", "and", "or", "xor"}


def tile_shape(shape: ShapeLike) -> Shape:
    """One size is a row."""
    sizes = [operator.index(size) for size in (shape if isinstance(shape, Sequence) else [shape])]
    if len(sizes) not in (1, 2) or not all(1 <= size <= _MOST_ELEMENTS for size in sizes):
        raise ValueError(f"a tile has one or two sizes of at least 1, and at most 8 KiB, "
                         f"not {shape}")
    return (1, sizes[0]) if len(sizes) == 1 else (sizes[0], sizes[1])


def element_type(dtype: DTypeLike) -> DType:
    """The type of a tile that holds such elements, which for bool is uint8."""
    return _dtypes.from_code(_dtypes.dtype(dtype)._code)


def joint_shape(*values: object) -> Shape:
    shapes = [value.shape for value in values if isinstance(value, (Tile, Mask))]
    rows, columns = (max(sizes) for sizes in zip(*shapes))
    if any(shape[0] not in (1, rows) or shape[1] not in (1, columns) for shape in shapes):
        raise ValueError(f"tiles of shapes {' and '.join(map(str, shapes))} do not broadcast")
    return rows, columns


def apply(name: str, *arguments: object) -> "Tile":
    """Calls a function of pto/operations.h. Shared tiles are copied to Local ones first."""
    values = [value._local() if isinstance(value, Tile) else value for value in arguments]
    return Tile(current().call(getattr(lib, f"pto_{name}"), *values))


def full(shape: ShapeLike, value: ScalarLike, dtype: DTypeLike = _dtypes.float32) -> "Tile":
    """A tile whose every element has this value."""
    held = element_type(dtype)
    return apply("texpands", held._code, *tile_shape(shape), operand(value, A0, held))


def expand(value: TileLike, shape: Shape, dtype: DType) -> "Tile":
    """A tile or a scalar, broadcast to a shape."""
    if not isinstance(value, Tile):
        return full(shape, value, dtype)
    if value.shape[1] != shape[1]:
        value = apply("trowexpand", value, shape[1])
    return value if value.shape[0] == shape[0] else apply("tcolexpand", value, shape[0])


def joint_type(what: str, *values: object) -> DType:
    first, *others = (value.dtype for value in values if isinstance(value, Tile))
    for other in others:
        if other is not first:
            raise TypeError(f"{what} takes tiles of one type, not {first} and {other}; convert "
                            "one with astype()")
    return first


def _combine(stem: str, x: TileLike, y: TileLike, dtype: DType) -> "Tile":
    shape = joint_shape(x, y)
    if stem in _COMMUTING and not (isinstance(x, Tile) and x.shape == shape):
        x, y = y, x
    x = expand(x, shape, dtype)
    if not isinstance(y, Tile):
        return apply(f"t{stem}s", x, operand(y, A0, dtype))
    if y.shape != shape and stem in _BROADCASTING:
        if y.shape == (shape[0], 1):
            return apply(f"trowexpand{stem}", x, y)
        if y.shape == (1, shape[1]):
            return apply(f"tcolexpand{stem}", x, y)
    return apply(f"t{stem}", x, expand(y, shape, dtype))


def _floor_divide(x: TileLike, y: TileLike, dtype: DType) -> "Tile":
    if dtype.kind == "f":
        raise TypeError(f"// takes tiles of integers, not {dtype}")
    quotient = _combine("div", x, y, dtype)
    if dtype.kind == "u":
        return quotient
    # TDIV truncates and TREM does not, so they disagree just where the quotient is one too high.
    return (quotient * y + _combine("rem", x, y, dtype) != x)._choose(quotient - 1, quotient)


def compute(symbol: str, x: TileLike, y: TileLike) -> "Tile":
    dtype = joint_type(symbol, x, y)
    if symbol == "//":
        return _floor_divide(x, y, dtype)
    if symbol == "/" and dtype.kind != "f":
        raise TypeError(f"/ takes tiles of floats, not {dtype}; use // or astype()")
    return _combine(_STEMS[symbol], x, y, dtype)


def _operator(symbol: str, reflected: bool = False) -> Callable[["Tile", TileLike], "Tile"]:
    def method(self: "Tile", other: TileLike) -> Any:
        if not isinstance(other, Tile) and type_of(other) is None:
            return NotImplemented
        return compute(symbol, other, self) if reflected else compute(symbol, self, other)

    return method


def _comparison(symbol: str) -> Callable[["Tile", TileLike], "Mask"]:
    def method(self: "Tile", other: TileLike) -> "Mask":
        dtype, how = joint_type(symbol, self, other), COMPARISONS[symbol]

        def predicate(shape: Shape) -> Any:
            x = expand(self, shape, dtype)._local()
            if isinstance(other, Tile):
                return current().call(lib.pto_tcmp, x, how, expand(other, shape, dtype)._local())
            return current().call(lib.pto_tcmps, x, how, operand(other, A0, dtype))

        return Mask.of_predicate(joint_shape(self, other), predicate)

    return method


def _reduction(stem: str, summary: str) -> Callable[..., "Tile"]:
    def method(self: "Tile", axis: int | None = None) -> "Tile":
        if axis is None and not stem.startswith("arg"):
            return method(method(self, 1), 0)
        if axis not in (-2, -1, 0, 1):
            raise ValueError(f"the axis of a tile's {stem}() is 0 or 1, not {axis}")
        return apply(f"trow{stem}" if axis in (-1, 1) else f"tcol{stem}", self)

    method.__doc__ = f"{summary} along an axis, which stays, with a size of 1."
    return method


def _cut(index: int | slice, size: int) -> range:
    chosen = range(size)[index]
    chosen = range(chosen, chosen + 1) if isinstance(chosen, int) else chosen
    if chosen.step != 1 or not chosen:
        raise IndexError(f"a tile's slice has a step of 1 and is not empty, unlike {index}")
    return chosen


class Tile(Traced):
    """A matrix of at most 8 KiB in a register. It never changes; an operation makes a new one."""

    __slots__ = ("_handle", "_shared", "_shape", "_dtype")

    def __init__(self, handle: Any, shared: bool = False) -> None:
        super().__init__()
        builder = self._owner.builder
        self._handle = {"id": handle.id}
        self._shared = shared
        self._shape = lib.pto_tile_rows(builder, handle), lib.pto_tile_columns(builder, handle)
        self._dtype = _dtypes.from_code(lib.pto_tile_dtype(builder, handle))
        if shared:
            if self._owner.pes == 1:
                raise ValueError("all four PEs meet at a Shared register, which needs "
                                 "@pto.kernel(pes=4)")
            self._scope = self._owner.scopes[0]
            self._owner.uses_shared = True

    def _source(self) -> Any:
        """The pto_tile."""
        self._use()
        return self._handle

    def _local(self) -> Any:
        """The same, or for a Shared register that of a copy."""
        return self._use().call(lib.pto_tmov, self._handle) if self._shared else self._source()

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def T(self) -> "Tile":
        return apply("ttrans", self)

    def astype(self, dtype: DTypeLike) -> "Tile":
        """Rounds to the nearest float, or truncates to an integer. bool gives uint8's 0 and 1."""
        wanted = _dtypes.dtype(dtype)
        if wanted.kind == "b":
            return (self != 0).astype(wanted)
        return self if wanted is self._dtype else apply("tcvt", self, wanted._code)

    def item(self) -> Scalar:
        """The one element of a 1x1 tile."""
        if self._shape != (1, 1):
            raise ValueError(f"item() takes a 1x1 tile, not {self!r}")
        trace, dtype = self._use(), widest(self._dtype)
        tile = self.astype(dtype) if dtype.kind == "f" else self
        trace.call(lib.pto_tstore, tile._local(), trace.spare, ZERO)
        trace.call(lib.pto_scalar_load, A0, tile._dtype._code, trace.spare)
        return keep(Place(A0), dtype)

    def __getitem__(self, index: int | slice | tuple[int | slice, int | slice]) -> "Tile":
        """A window, by constants. An integer keeps its axis."""
        row, column = index if isinstance(index, tuple) else (index, slice(None))
        rows, columns = _cut(row, self._shape[0]), _cut(column, self._shape[1])
        return apply("textract", self, len(rows), len(columns), lib.pto_imm(rows.start),
                     lib.pto_imm(columns.start))

    sum = _reduction("sum", "The sum")
    prod = _reduction("prod", "The product")
    max = _reduction("max", "The greatest number")
    min = _reduction("min", "The least number")
    argmax = _reduction("argmax", "The uint32 index of the greatest number")
    argmin = _reduction("argmin", "The uint32 index of the least number")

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
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")

    def __eq__(self, other: TileLike) -> "Mask":  # type: ignore[override]
        return _comparison("==")(self, other)

    def __ne__(self, other: TileLike) -> "Mask":  # type: ignore[override]
        return _comparison("!=")(self, other)

    def __neg__(self) -> "Tile":
        return apply("tneg", self)

    def __abs__(self) -> "Tile":
        return apply("tabs", self)

    def __invert__(self) -> "Tile":
        return apply("tnot", self)

    def __pow__(self, exponent: int) -> "Tile":
        if not isinstance(exponent, int) or exponent < 1:
            raise TypeError(f"a tile's exponent is a constant integer of at least 1, not "
                            f"{exponent!r}; see pl.sqrt(), pl.exp() and pl.log()")
        if exponent == 1:
            return self
        square = (self * self) ** (exponent // 2)
        return square * self if exponent % 2 else square

    def __matmul__(self, other: "Tile") -> "Tile":
        return dot(self, other)

    def __repr__(self) -> str:
        return f"<Tile {self._dtype} {self._shape[0]}x{self._shape[1]}>"


def as_tile(value: object, taker: str) -> Tile:
    if not isinstance(value, Tile):
        raise TypeError(f"{taker} takes a Tile, not {value!r}")
    return value


def dot(x: Tile, y: Tile, total: Tile | None = None) -> Tile:
    """`x @ y`, or `total + x @ y` in one operation. Each size is a power of two.

    Floats give float32, and integers a type of 32 bits.
    """
    x, y = as_tile(x, "a matrix product"), as_tile(y, "a matrix product")
    if x.shape[1] != y.shape[0]:
        raise ValueError(f"a matrix product cannot take shapes {x.shape} and {y.shape}")
    if total is None:
        return apply("tmatmul", x, y._source())
    return apply("tmatmul_acc", as_tile(total, "dot()'s total"), x, y._source())


class Mask(Traced):
    """The result of comparing tiles, for where(), astype() and store(). It has &, |, ^ and ~.

    The device can neither copy nor combine predicates. So a mask is a way to choose between two
    tiles, and the comparison is made each time that it chooses.
    """

    __slots__ = ("_shape", "_choose")

    def __init__(self, shape: Shape, choose: Callable[[Tile, Tile], Tile]) -> None:
        super().__init__()
        self._shape = shape
        self._choose = choose

    @staticmethod
    def of_predicate(shape: Shape, predicate: Callable[[Shape], Any]) -> "Mask":
        return Mask(shape, lambda x, y: apply("tsel", predicate(x.shape), x, y))

    @property
    def shape(self) -> Shape:
        return self._shape

    def astype(self, dtype: DTypeLike) -> Tile:
        """Ones and zeros."""
        return self._choose(full(self._shape, 1, dtype), full(self._shape, 0, dtype))

    def any(self) -> Scalar:
        return self.astype(_dtypes.uint8).max().item().astype(bool)

    def all(self) -> Scalar:
        return ~(~self).any()

    def __invert__(self) -> "Mask":
        return Mask(self._shape, lambda x, y: self._choose(y, x))

    def _branch(self, other: "Mask", choose: Callable[[Tile, Tile], tuple[Tile, Tile]]) -> "Mask":
        if not isinstance(other, Mask):
            raise TypeError(f"a Mask combines with another Mask, not with {other!r}")
        return Mask(joint_shape(self, other), lambda x, y: self._choose(*choose(x, y)))

    def __and__(self, other: "Mask") -> "Mask":
        return self._branch(other, lambda x, y: (other._choose(x, y), y))

    def __or__(self, other: "Mask") -> "Mask":
        return self._branch(other, lambda x, y: (x, other._choose(x, y)))

    def __xor__(self, other: "Mask") -> "Mask":
        return self._branch(other, lambda x, y: (other._choose(y, x), other._choose(x, y)))

    def __eq__(self, other: "Mask") -> "Mask":  # type: ignore[override]
        return ~(self ^ other)

    def __ne__(self, other: "Mask") -> "Mask":  # type: ignore[override]
        return self ^ other

    def __repr__(self) -> str:
        return f"<Mask {self._shape[0]}x{self._shape[1]}>"
