# SPDX-License-Identifier: MIT
"""Python's operators, for arrays and for what stands for them in a fused function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from ._array import Array
    from ._elements import Operand

_Method: TypeAlias = Callable[[Any, "Operand"], "Array"]

# By name. The package fills it, since the functions in turn make arrays.
functions: dict[str, Callable[..., Array]] = {}


def _unary(name: str) -> Callable[[Any], Array]:
    return lambda self: functions[name](self)


def _call(name: str, other: object, *operands: object) -> Array:
    if isinstance(other, (Operators, int, float, np.ndarray, np.generic, list, tuple)):
        return functions[name](*operands)
    return NotImplemented


def _binary(name: str) -> _Method:
    return lambda self, y: _call(name, y, self, y)


def _arithmetic(name: str) -> tuple[_Method, _Method, _Method]:
    """The operator, its reflection and its form in place."""
    return (_binary(name), lambda self, x: _call(name, x, x, self),
            lambda self, y: _call(name, y, self, y, self))


class Operators:
    __slots__ = ()

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("power")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("right_shift")
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic("matmul")
    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")
    __pos__ = _unary("positive")
    __neg__ = _unary("negative")
    __abs__ = _unary("absolute")
    __invert__ = _unary("invert")

    def __eq__(self, y: object) -> Array:  # type: ignore[override]
        return _call("equal", y, self, y)

    def __ne__(self, y: object) -> Array:  # type: ignore[override]
        return _call("not_equal", y, self, y)

    def __divmod__(self, y: Operand) -> tuple[Array, Array]:
        return self // y, self % y

    def __rdivmod__(self, x: Operand) -> tuple[Array, Array]:
        return self.__rfloordiv__(x), self.__rmod__(x)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object,
                        **options: Any) -> Array:
        """np.add(x, 1) is pto.add(x, 1)."""
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        (out,) = options.pop("out", (None,))[:1]
        if options:
            name += f"({', '.join(options)})"
        return _find(name)(*inputs, out=out)

    def __array_function__(self, function: Callable[..., Any], types: object,
                           arguments: tuple[object, ...], options: dict[str, object]) -> Any:
        """np.sum(x) is pto.sum(x)."""
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        if name in ("shape", "ndim") or (name == "size" and len(arguments) + len(options) == 1):
            return getattr(self, name)
        return _find(_ALIASES.get(name, name))(*arguments, **options)


_ALIASES = {"amin": "min", "amax": "max", "around": "round", "round_": "round"}


def _find(name: str) -> Callable[..., Array]:
    if name not in functions:
        raise TypeError(f"the device has no numpy.{name}; to compute it on the host, take "
                        "np.asarray() of each operand")
    return functions[name]
