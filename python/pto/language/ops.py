# SPDX-License-Identifier: MIT
"""Every tile operation of the ISA, as in `pl.ops.tfma(x, y, z)`.

Each is the function of that name in pto/operations.h, without the builder, and is made from its C
signature. Tiles, scalars and types are the language's, a comparison is a string such as "<", and
None is no tile. Nothing broadcasts, and no address is checked against an array.

A keyword sets an option of pto_with(), such as `rounding=2`, or a block's flag, such as `far=True`.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from .. import _dtypes
from .._dtypes import DType
from .._libpto import ffi, lib
from ._scalar import COMPARISONS, ScalarLike, operand
from ._tile import Mask, Shape, Tile, as_tile, element_type
from ._trace import A0, current

_NAME = re.compile(r"pto_((?:t(?!ile_|hread_)|mgather|mscatter|gmov)\w*)")
_FLAGS = ("atomic", "acquire", "release", "far", "dr")


@functools.cache
def _table() -> dict[str, list[str]]:
    """The C types of each operation's parameters, after the builder."""
    table = {}
    for match in filter(None, map(_NAME.fullmatch, dir(lib))):
        types = [parameter.cname.removeprefix("struct ")
                 for parameter in ffi.typeof(getattr(lib, match[0])).args]
        if types[:1] == ["pto_builder *"]:
            table[match[1]] = types[1:]
    return table


def _source(value: object, name: str) -> Any:
    if value is None:
        return {"id": 0}
    if isinstance(value, Mask):
        ones = value.astype(_dtypes.uint8)._source()
        return current().call(lib.pto_tcmps, ones, lib.PTO_NE, lib.pto_imm(0))
    return as_tile(value, name)._source()


def _first_scalar_type(name: str, dtype: DType) -> DType:
    """Most scalars are addresses and counts. These operations' first is a value."""
    if name in ("tquant", "tdequant"):
        return _dtypes.float32
    is_value = re.fullmatch("t[a-z]+s|tfillpad|tci", name)
    return dtype if is_value else _dtypes.int64


def _scalars(name: str, values: Sequence[object], dtype: DType) -> list[Any]:
    return [operand(value, A0 + index, _dtypes.int64 if index else _first_scalar_type(name, dtype))
            for index, value in enumerate(values)]


def _constant(kind: str, value: Any) -> Any:
    """The C value of an argument or an option that is neither a tile nor a scalar."""
    if kind.endswith("dtype"):
        return element_type(value)._code
    if kind.endswith("compare"):
        if value not in COMPARISONS:
            raise ValueError(f"a comparison is one of {', '.join(COMPARISONS)}, not {value!r}")
        return COMPARISONS[value]
    return value.__index__()


def _emit(name: str, function: Any, arguments: Sequence[object], options: dict[str, Any]) -> Any:
    trace = current()
    flags = sum(getattr(lib, f"PTO_BLOCK_{flag.upper()}") for flag in _FLAGS
                if options.pop(flag, False))
    if flags:
        options["attributes"] = options.get("attributes", 0) | flags
    for option, value in options.items():
        if not hasattr(lib, f"PTO_WITH_{option.upper()}"):
            raise TypeError(f"{name}() has no option {option!r}")
        trace.call(lib.pto_with, getattr(lib, f"PTO_WITH_{option.upper()}"),
                   _constant(option, value))
    result = trace.call(function, *arguments)
    if result is None or not result.id:
        return None
    if name not in ("tcmp", "tcmps"):
        return Tile(result, shared="shared" in options)

    def predicate(wanted: Shape) -> Any:
        if wanted != shape:
            raise ValueError(f"the mask of {name}() does not broadcast from {shape} to {wanted}")
        return result

    shape = lib.pto_tile_rows(trace.builder, result), lib.pto_tile_columns(trace.builder, result)
    return Mask.of_predicate(shape, predicate)


def _data_type(values: Sequence[object]) -> DType:
    return next((value.dtype for value in values if isinstance(value, Tile)), _dtypes.int64)


def _call(name: str, /, *arguments: Any, **options: Any) -> Any:
    types = _table()[name]
    if len(arguments) != len(types):
        raise TypeError(f"{name}() takes {len(types)} arguments ({', '.join(types)}), not "
                        f"{len(arguments)}")
    given = list(zip(types, arguments))
    dtype = next((element_type(value) for kind, value in given if kind == "enum pto_dtype"),
                 _data_type(arguments))
    tiles = iter([_source(value, name) for kind, value in given if kind == "pto_tile"])
    scalars = iter(_scalars(name, [value for kind, value in given if kind == "pto_scalar"], dtype))
    return _emit(name, getattr(lib, f"pto_{name}"), [
        next(tiles) if kind == "pto_tile" else next(scalars) if kind == "pto_scalar" else
        _constant(kind, value) for kind, value in given], options)


def operation(name: str, tiles: Sequence[Tile | Mask] = (), scalars: Sequence[ScalarLike] = (),
              **options: Any) -> Any:
    """Any operation with any operands, in the ISA's order, as pto_operation() takes them."""
    name = name.lower()
    if name not in _table():
        raise ValueError(f"there is no tile operation named {name!r}")
    dtype = element_type(options["dtype"]) if "dtype" in options else _data_type(tiles)
    sources = [_source(tile, name) for tile in tiles]
    values = _scalars(name, scalars, dtype)
    return _emit(name, lib.pto_operation,
                 [name.encode(), sources, len(sources), values, len(values)], options)


def nth_result(first: Tile, index: int) -> Tile:
    """A further result of the operation that gave `first`, such as TSORT's indices."""
    return Tile(current().call(lib.pto_nth_result, as_tile(first, "nth_result()")._source(), index))


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _table():
        raise AttributeError(f"there is no tile operation named {name!r}")
    return functools.partial(_call, name)


def __dir__() -> list[str]:
    return [*_table(), "nth_result", "operation"]
