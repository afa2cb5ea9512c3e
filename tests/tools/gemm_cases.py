# SPDX-License-Identifier: MIT
"""Matrices and their reference products.

As a script, with the reference library and a folder, writes the cases of the guest's check.
"""

import ctypes
import pathlib
import sys

import numpy as np

SHAPES = [(1, 1, 1), (37, 129, 65), (1024, 1024, 1024)]
CANONICAL_NAN = 0x7FC00000


def operands(m, n, k):
    random = np.random.default_rng([m, n, k])
    return random.standard_normal((m, k), np.float32), random.standard_normal((k, n), np.float32)


def product(library, a, b):
    a, b = (np.ascontiguousarray(x, np.float32) for x in (a, b))
    c = np.zeros((a.shape[0], b.shape[1]), np.float32)
    sizes = map(ctypes.c_size_t, (*c.shape, a.shape[1]))
    pointers = (ctypes.c_void_p(x.ctypes.data) for x in (a, b, c))
    ctypes.CDLL(str(pathlib.Path(library).resolve())).fmaf_gemm(*sizes, *pointers)
    c.view(np.uint32)[np.isnan(c)] = CANONICAL_NAN
    return c


def write_cases(library, folder):
    for shape in SHAPES:
        case = pathlib.Path(folder, "x".join(map(str, shape)))
        case.mkdir(parents=True, exist_ok=True)
        a, b = operands(*shape)
        for name, matrix in ("a", a), ("b", b), ("c", product(library, a, b)):
            np.save(case / name, matrix)


if __name__ == "__main__":
    write_cases(*sys.argv[1:])
