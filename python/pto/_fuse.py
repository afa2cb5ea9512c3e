# SPDX-License-Identifier: MIT
"""Several functions of elements as one pass over memory, through pto_chain()."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from . import _array, _elements, _layout, _steps
from ._dtypes import DType, bool_
from ._errors import struct
from ._libpto import lib
from ._operators import Operators

if TYPE_CHECKING:
    from ._array import Array


class Term(Operators):
    """Stands for an array while a fused function is traced."""

    def __init__(self, chain: Chain, value: int, dtype: DType) -> None:
        self._chain = chain
        self._value = value  # an enum pto_chain_value
        self.dtype = dtype

    def __bool__(self) -> bool:
        raise TypeError("a fused function cannot branch on its arrays; use pto.where()")

    def __array__(self, *arguments: object, **options: object) -> None:
        raise TypeError("a fused function may apply only operators and functions of elements")


class Chain:
    def __init__(self, dtype: DType) -> None:
        self.dtype = dtype
        self.functions: list[int] = []
        self.inputs: list[list[int]] = []
        self.scalars: list[int | float] = []

    def link(self, function: _elements.Function, operands: Sequence[Any],
             out: Array | None) -> Array:
        if out is not None:
            raise TypeError("a fused function cannot write in place; write x = x + y for x += y")
        inputs = [self._value_of(x) for x in operands]
        plan = function._plan([x.dtype if isinstance(x, Term) else x for x in operands])
        code = plan.code
        if plan.inputs is bool_:
            # A truth is a 1 or a 0 of the chain's type, which may have no bits to combine.
            code = {lib.PTO_FN_AND: lib.PTO_FN_MIN, lib.PTO_FN_OR: lib.PTO_FN_MAX,
                    lib.PTO_FN_XOR: lib.PTO_FN_NE}.get(code, code)
        elif plan.inputs is not self.dtype:
            raise TypeError(f"a fused function computes in its arrays' common type, {self.dtype}, "
                            f"and {function.__name__} here needs {plan.inputs}")
        _add(self.functions, code, lib.PTO_CHAIN_LINKS, "functions")
        self.inputs.append(inputs)
        return cast("Array", Term(self, lib.PTO_CHAIN_RESULT + len(self.inputs) - 1, plan.result))

    def _value_of(self, x: Any) -> int:
        if isinstance(x, Term) and x._chain is self:
            return x._value
        if isinstance(x, (Term, _array.Array)) or np.ndim(x) > 0:
            raise TypeError("a fused function must get all its arrays as arguments")
        number = _elements.scalar(x, self.dtype)
        if isinstance(number, int) and number != float(number):
            raise ValueError(f"a fused function's numbers must fit a double, and {x} does not")
        return int(lib.PTO_CHAIN_SCALAR) + _add(self.scalars, number, lib.PTO_CHAIN_SCALARS,
                                                "numbers")


def _add(items: list[Any], item: object, most: int, what: str) -> int:
    if len(items) == most:
        raise ValueError(f"a fused function may have at most {most} {what}")
    items.append(item)
    return len(items) - 1


def fuse(function: Callable[..., Array], /) -> Callable[..., Array]:
    """Makes a function of operators and functions of elements run as one pass over memory.

    It may have up to four arrays, eight operations and eight numbers. All of it is computed in the
    arrays' common type, or in float32 if that is a narrower float.
    """
    @functools.wraps(function)
    def fused(*arguments: Any, **options: Any) -> Array:
        given = [x for x in (*arguments, *options.values()) if isinstance(x, _array.Array)]
        if not given:
            return function(*arguments, **options)
        chain = Chain(_elements.result_type(*given))
        arrays: list[Array] = []

        def trace(x: Any) -> Any:
            if not isinstance(x, _array.Array):
                return x
            x._check_device(given[0].device)
            loads = x.dtype.kind == "f" or x.dtype is chain.dtype
            index = _add(arrays, x if loads else x.astype(chain.dtype), lib.PTO_CHAIN_TENSORS,
                         "arrays")
            return Term(chain, lib.PTO_CHAIN_TENSOR + index,
                        bool_ if x.dtype is bool_ else chain.dtype)

        result: object = function(*map(trace, arguments),
                                  **{name: trace(x) for name, x in options.items()})
        if not isinstance(result, Term):
            raise TypeError("a fused function must return one array, made from its arguments")
        if result._value != lib.PTO_CHAIN_RESULT + len(chain.inputs) - 1:
            _add(chain.functions, lib.PTO_FN_COPY, lib.PTO_CHAIN_LINKS, "functions")
            chain.inputs.append([chain._value_of(result)])
        out = given[0]._new(_layout.broadcast(*(x.shape for x in arrays)), result.dtype)
        storages = [x._storage for x in (out, *arrays)]
        for piece in _steps.pieces([out, *arrays], 0):
            params = struct("chain_params", links=len(chain.inputs), out=piece[0]._tensor(),
                            tensor=[x._tensor() for x in piece[1:]], scalar=chain.scalars,
                            function=chain.functions, input=chain.inputs)
            out.device._queue.submit(lib.pto_chain, storages, params)
        return out

    return fused
