# SPDX-License-Identifier: MIT
"""Reductions and sorting, against NumPy."""

import numpy as np
import pytest

import pto
from samples import FLOATS, TYPES, assert_same, choose, pair, random_shape, rounds

ROUNDED = ("sum", "mean", "prod", "var", "std")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def check(name, host, x, **options):
    note = f"{name} of {host.dtype} {host.shape}, {options}"
    try:
        expected = np.asarray(getattr(np, name)(host, **options))
    except ValueError:
        with pytest.raises(ValueError):
            getattr(pto, name)(x, **options)
        return
    actual = getattr(pto, name)(x, **options)
    if name not in ROUNDED or expected.dtype.kind != "f":
        assert_same(actual, expected, note=note)
        return
    wide = host.astype(np.float64)
    exact = np.asarray(getattr(np, name)(wide, **options)).astype(expected.dtype)
    sizes = 0 if name == "prod" else np.abs(wide[np.isfinite(wide)]).sum()
    assert_same(actual, exact, 2 if exact.itemsize == 2 else 200, note=note,
                atol=sizes * (1e-13 if exact.itemsize == 8 else 3e-6) + 1e-40)


@pytest.mark.parametrize("name", [pytest.param("sum", marks=pytest.mark.card), *"""mean prod var std
    min max nanmin nanmax argmin argmax any all count_nonzero""".split()])
def test_any_axes(rng, name):
    for number in rounds(72):
        shape = random_shape(rng)
        if name == "prod":
            shape = tuple(min(size, 3) for size in shape[:4])
        host, x = pair(rng, shape, TYPES[-1 - number % len(TYPES)], edges=rng.random() < 0.5)
        axes = [int(i) - len(shape) * int(rng.integers(2)) for i in rng.permutation(len(shape))]
        axis = tuple(axes[:rng.integers(len(shape) + 1)])
        if name.startswith("arg") or rng.random() < 0.5:
            axis = choose(rng, [None, *axes])
        check(name, host, x, axis=axis, keepdims=rng.random() < 0.5)


@pytest.mark.parametrize("dtype", FLOATS)
def test_long_rows(rng, dtype):
    host = (1 + rng.standard_normal((3, 5001)) / 100).astype(dtype)
    host[1, 4000] = np.nan
    for name in "sum", "mean", "prod", "min", "max", "nanmax", "argmin", "argmax":
        check(name, host, pto.asarray(host), axis=1)


def test_options(rng):
    host, x = pair(rng, (4, 50), "int8")
    assert_same(x.sum(1, "int8"), host.sum(1, "int8"))
    assert_same(x.sum(dtype=bool), host.sum(dtype=bool))
    assert_same(x.mean(0, "float32"), host.mean(0, "float32"), 2)
    assert_same(x.std(1, ddof=1), host.std(1, ddof=1), 100)
    out = pto.empty(4, "float32")
    assert x.max(1, out=out) is out
    assert_same(out, host.max(1).astype("float32"))


@pytest.mark.card
def test_sorting(rng):
    for _ in rounds(40):
        dtype = choose(rng, [name for name in TYPES if "64" not in name])
        host, x = pair(rng, random_shape(rng, (1, 7)), dtype)
        axis = choose(rng, [None, *range(-1, host.ndim)])
        assert_same(pto.argsort(x, axis), np.argsort(host, axis, kind="stable"))
        assert_same(pto.sort(x, axis), np.sort(host, axis))
    host, x = pair(rng, (300, 5), "float32", edges=False)
    best, places = pto.topk(x, 7, axis=0)
    assert_same(best, np.sort(host, 0)[:-8:-1])
    assert_same(places, np.argsort(-host, 0)[:7])
    with pytest.raises(TypeError, match="32 bits"):
        pto.sort(x.astype("float64"))
