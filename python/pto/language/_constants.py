# SPDX-License-Identifier: MIT
"""A key for all that a function can read while it is traced: its closure, its globals, those of
the functions that it calls, and the contents of what they hold.

Equal keys must give the same program, so 1, 1.0 and True differ, as do 0.0 and -0.0.
"""

import dis
import functools
import struct
import sys
import types
from collections import deque
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

# What these packages' modules, classes and functions hold is taken never to change.
_LIBRARIES = sys.stdlib_module_names | {"numpy", "pto"}
_PLAIN = frozenset({type(None), bool, int, str, bytes, range, type(...)})


class _Identity:
    """Stands for one object, and keeps it, so that no other can take its address."""

    __slots__ = ("_object",)

    def __init__(self, thing: object) -> None:
        self._object = thing

    def __hash__(self) -> int:
        return id(self._object)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self._object is other._object


def _is_library(module: object) -> bool:
    return isinstance(module, str) and module.partition(".")[0] in _LIBRARIES


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


@functools.lru_cache(maxsize=1024)
def _names(code: types.CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals, and the attributes, that code or a function inside it reads."""
    def operands(*opnames: str) -> tuple[str, ...]:
        return tuple({each.argval: None for each in _instructions(code) if each.opname in opnames})

    return operands("LOAD_GLOBAL", "LOAD_NAME"), operands("LOAD_ATTR", "LOAD_METHOD")


class _Walk:
    def __init__(self) -> None:
        # Each entry keeps its object, for the reason that _Identity does.
        self._seen: dict[object, tuple[int, object]] = {}

    def key(self, value: Any, names: tuple[str, ...]) -> Hashable:
        """`names` are the attributes to follow in a module."""
        kind = type(value)
        if kind in _PLAIN:
            return kind, value
        if kind is float:
            return kind, struct.pack("d", value)
        if isinstance(value, (np.generic, np.ndarray)):
            return kind, value.dtype, value.shape, value.tobytes()
        if kind is tuple:
            return kind, self._keys(value, names)
        is_module = isinstance(value, types.ModuleType)
        if is_module and _is_library(value.__name__):
            return value  # type: ignore[no-any-return]
        mark = (id(value), names) if is_module else id(value)
        if mark in self._seen:
            return "seen", self._seen[mark][0]
        self._seen[mark] = len(self._seen), value
        if is_module:
            return value, self._entries(vars(value), names, names)
        return kind, self._contents(value, names)

    def _keys(self, values: Any, names: tuple[str, ...]) -> Hashable:
        return tuple([self.key(value, names) for value in values])

    def _entries(self, space: dict[str, Any], read: tuple[str, ...],
                 names: tuple[str, ...]) -> Hashable:
        return tuple([(name, self.key(space[name], names)) for name in read if name in space])

    def _function(self, function: types.FunctionType) -> Hashable:
        code, cells = function.__code__, []
        for cell in function.__closure__ or ():
            try:
                cells.append(cell.cell_contents)
            except ValueError:  # not assigned yet
                cells.append(...)
        read, names = _names(code)
        held = function.__defaults__, function.__kwdefaults__, vars(function) or None, *cells
        # A library's decorator may hold the user's function in its closure.
        space = {} if _is_library(function.__globals__.get("__name__")) else function.__globals__
        return code, code.co_filename, self._keys(held, names), self._entries(space, read, names)

    def _contents(self, value: Any, names: tuple[str, ...]) -> Hashable:
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, type):
            if _is_library(value.__module__):
                return value
            members = [item for item in vars(value).items() if not item[0].startswith("__") or
                       isinstance(item[1], types.FunctionType)]
            return value, self._keys((*members, *value.__bases__), names)
        parts = _parts(value)
        if not _is_library(type(value).__module__):
            # Pickling's view of an object has both its dictionary and its slots.
            state = getattr(object, "__getstate__")(value)
            identity = _Identity(value) if parts is None and state is None else None
            return identity, self._keys((type(value), parts, state), names)
        return _Identity(value) if parts is None else self._keys(parts, names)


def _parts(value: Any) -> tuple[object, ...] | None:
    """What one of Python's own containers holds, or None for any other object."""
    if isinstance(value, (dict, types.MappingProxyType)):
        return tuple(value.items())
    if isinstance(value, (tuple, list, deque, set, frozenset, bytearray)):
        return tuple(value)
    if isinstance(value, (int, float, complex, str, slice, np.dtype)):
        return (repr(value),)
    if isinstance(value, types.SimpleNamespace):
        return (vars(value),)
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    if isinstance(value, property):
        return (value.fget,)
    if isinstance(value, types.BuiltinMethodType):
        return value.__qualname__, value.__self__
    return (value.__wrapped__,) if hasattr(value, "__wrapped__") else None


def key_of(function: types.FunctionType, constants: tuple[object, ...]) -> Hashable:
    return _Walk().key((function, constants), _names(function.__code__)[1])
