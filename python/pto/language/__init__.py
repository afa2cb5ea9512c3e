# SPDX-License-Identifier: MIT
"""The language of kernels: `import pto.language as pl`. See docs/python-kernels.md."""

from . import ops
from ._control import Var, atomic, far, otherwise, when, while_
from ._control import range_ as range
from ._functions import (arange, broadcast_to, cdiv, exp, log, maximum, minimum, rsqrt, share,
                         shared, sqrt, where, zeros)
from ._host import Handler, assert_, trap
from ._host import print_ as print
from ._kernel import CacheInfo, Kernel, kernel, num_programs, program_id
from ._memory import (Ref, atomic_add, atomic_and, atomic_cas, atomic_max, atomic_min, atomic_or,
                      atomic_swap, atomic_xor, load, store)
from ._scalar import Scalar, pe
from ._tile import Mask, Tile, dot, full

__all__ = [
    "CacheInfo", "Handler", "Kernel", "Mask", "Ref", "Scalar", "Tile", "Var", "arange", "assert_",
    "atomic", "atomic_add", "atomic_and", "atomic_cas", "atomic_max", "atomic_min", "atomic_or",
    "atomic_swap", "atomic_xor", "broadcast_to", "cdiv", "dot", "exp", "far", "full", "kernel",
    "load", "log", "maximum", "minimum", "num_programs", "ops", "otherwise", "pe", "print",
    "program_id", "range", "rsqrt", "share", "shared", "sqrt", "store", "trap", "when", "where",
    "while_", "zeros",
]
