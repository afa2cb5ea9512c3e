# SPDX-License-Identifier: MIT
"""Kernels' tiles against NumPy: loads and stores, operators, and the ISA's own operations."""

import operator
import pathlib
import re

import numpy as np
import pytest

import pto
import pto.language as pl

pytestmark = pytest.mark.usefixtures("device")

TYPES = ["float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint64"]


def sample(shape, dtype="float32", seed=0):
    """Small values, none of them zero."""
    random = np.random.default_rng(seed)
    values = random.integers(1, 8, shape) + random.random(shape)
    return (values * (1 if dtype[0] == "u" else random.choice([-1, 1], shape))).astype(dtype)


def evaluate(function, *inputs, **options):
    """function(*tiles) on the device, for one tile of each input."""
    results = []

    def keep(result):
        results.append(result)

    @pto.kernel(**options)
    def whole(handler, *refs, shapes):
        pl.trap(handler, function(*(pl.load(ref, (0, 0), shape) if shape else ref
                                    for ref, shape in zip(refs, shapes))))

    whole(keep, *(pto.asarray(x) if np.ndim(x) else x for x in inputs),
          shapes=[np.shape(x) for x in inputs])
    pto.default_device().synchronize()
    return results[0]


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


@pto.kernel
def copy(x, out, *, tile=(8, 16)):
    at = pl.program_id(0) * tile[0], pl.program_id(1) * tile[1]
    pl.store(out, at, pl.load(x, at, tile))


@pytest.mark.card
@pytest.mark.parametrize("dtype", TYPES + ["bool"])
def test_a_ragged_store_leaves_its_neighbours(dtype):
    x = sample((19, 37), dtype) if dtype != "bool" else sample((19, 37)) > 0
    around = pto.zeros((30, 50), dtype)
    copy[4, 4](pto.asarray(x), around[2:21, 3:40])
    assert_same(around, np.pad(x, ((2, 9), (3, 10))))


@pytest.mark.parametrize("dtype", ["float32", "int64", "float16"])
@pytest.mark.parametrize("at", [(0, 0), (3, 5), (4, 6), (5, 0), (0, 7), (1 << 40, 1 << 62)])
def test_a_load_fills_what_lies_outside(dtype, at):
    @pto.kernel
    def window(x, out, row, column, fill):
        pl.store(out, (0, 0), pl.load(x, (row, column), (3, 6), fill=fill))

    x, out = sample((5, 7), dtype), pto.zeros((3, 6), dtype)
    window(pto.asarray(x), out, *at, -9)
    inside = x[at[0]:at[0] + 3, at[1]:at[1] + 6]
    expected = np.full((3, 6), -9, dtype)
    expected[:inside.shape[0], :inside.shape[1]] = inside
    assert_same(out, expected)


VIEWS = {
    "transposed": lambda x: x.T, "every other row": lambda x: x[::2], "upside down":
    lambda x: x[::-1], "a window": lambda x: x[3:, 5:30], "one column": lambda x: x[:, 3:4],
    "transposed with gaps": lambda x: x[::3].T, "empty": lambda x: x[:0],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_views_are_read_and_written(view):
    x = sample((21, 35))
    dense, whole = pto.zeros(view(x).shape, "float32"), pto.zeros(x.shape, "float32")
    copy[5, 3](view(pto.asarray(x)), dense)
    copy[5, 3](dense, view(whole))
    expected = np.zeros_like(x)
    view(expected)[...] = view(x)
    assert_same(dense, view(x))
    assert_same(whole, expected)


def test_with_no_adjacent_elements_only_rows_and_columns_are_tiles():
    x = sample((6, 20))
    spread, out = pto.asarray(x)[::2, ::-2], pto.zeros((3, 10), "float32")
    with pytest.raises(ValueError, match="elements of x are adjacent along neither.*copy"):
        copy(spread, out)
    copy[3](spread, out, tile=(1, 16))
    assert_same(out, x[::2, ::-2])


@pytest.mark.parametrize("shape", [(), (11,), (2, 3, 5), (2, 3, 4, 5)])
def test_every_rank(shape):
    @pto.kernel
    def double(x, out):
        at = (pl.program_id(0), pl.program_id(1), 0, 0)[4 - x.ndim:]
        tile = pl.load(x, at, {0: 1, 1: 16}.get(x.ndim, (4, 8)))
        pl.store(out, at, tile * 2)

    x, out = np.asarray(sample(shape)), pto.zeros(shape, "float32")
    double[3, 4](pto.asarray(x), out)
    assert_same(out, x * np.float32(2))


def test_a_store_converts():
    x, out = sample((4, 4)), pto.zeros((4, 4), "int16")
    copy(pto.asarray(x), out)
    assert_same(out, x.astype("int16"))


ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.mod]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
BITWISE = [operator.and_, operator.or_, operator.xor, operator.floordiv]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("other", [(5, 12), (5, 1), (1, 12), (1, 1), ()])
def test_operators_broadcast_on_either_side(dtype, other):
    x, y = sample((5, 12), dtype), sample(other, dtype, seed=1)
    for function in ARITHMETIC + COMPARISONS + ([operator.truediv] if dtype[0] == "f" else BITWISE):
        given = y if other else y.item()
        assert_same(evaluate(function, x, given), function(x, y))
        assert_same(evaluate(function, given, x), function(y, x))
        if not other:
            assert_same(evaluate(lambda x: function(y, x), x), function(y, x))


EXPRESSIONS = {
    "unary": (lambda x: abs(-x) ** 3, lambda x: abs(x) * abs(x) * abs(x)),
    "exp": (pl.exp, np.exp),
    "log": (lambda x: pl.log(abs(x)), lambda x: np.log(abs(x))),
    "roots": (lambda x: pl.sqrt(abs(x)) + pl.rsqrt(abs(x)), lambda x: abs(x) ** .5 + abs(x) ** -.5),
    "clip": (lambda x: pl.minimum(2, pl.maximum(x, -1.5)), lambda x: x.clip(-1.5, 2)),
    "outer": (lambda x: x[:, 0] * x[1], lambda x: np.outer(x[:, 0], x[1])),
    "slice": (lambda x: x[1:4, -5:].T, lambda x: x[1:4, -5:].T),
    "shifts": (lambda x: ~x.astype("int32") << 3 >> 1, lambda x: ~x.astype("int32") << 3 >> 1),
    "masks": (lambda x: pl.where((x > 0) & ~(x > 4) | (x < -6) ^ (x[0] < 0), x, 0),
              lambda x: np.where((x > 0) & ~(x > 4) | (x < -6) ^ (x[0] < 0), x, 0)),
    "causal": (lambda x: pl.where(pl.arange(6).T >= pl.arange(20), x.astype("float16"), -np.inf),
               lambda x: np.where(np.tri(6, 20), x.astype("float16"), -np.inf)),
    "scalar condition": (lambda x: pl.where((x > 7).any() & ~(x > 0).all(), x, 1), lambda x: x),
    "item": (lambda x: x - x.max().item(), lambda x: x - x.max()),
    "bfloat16": (lambda x: x.astype("int8").astype(pto.bfloat16), np.trunc),
    "broadcast_to": (lambda x: pl.broadcast_to(x[2], (3, 20)), lambda x: x[[2, 2, 2]]),
}


@pytest.mark.parametrize("traced, reference", EXPRESSIONS.values(), ids=EXPRESSIONS)
def test_expressions(traced, reference):
    x = sample((6, 20))
    np.testing.assert_allclose(evaluate(traced, x), reference(x), rtol=1e-6)


@pytest.mark.parametrize("name", ["sum", "prod", "max", "min", "argmax", "argmin"])
@pytest.mark.parametrize("shape", [(3, 7), (64, 32), (1, 2048), (2048, 1)])
def test_reductions(name, shape):
    x = sample(shape, "int32")
    for axis in (0, -1) if name.startswith("arg") else (0, -1, None):
        expected = getattr(x, name)(axis, keepdims=True).astype("int32")
        np.testing.assert_array_equal(evaluate(lambda x: getattr(x, name)(axis), x), expected)


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (4, 100), (512, 4), (300, 1), (1, 1024)])
def test_tiles_of_one_shape_combine_however_they_were_made(shape):
    def mixed(x):
        narrow = x.astype("int8").astype("float32")
        return (x.T.T + narrow + x[:, :] + pl.zeros(shape) + (x > 0).astype("float32") +
                (x.sum(1) + pl.zeros((shape[0], 1))) + (x.max(0) + pl.zeros(shape[1])))

    x = sample(shape, "int8").astype("float32")
    assert_same(evaluate(mixed, x),
                3 * x + (x > 0) + x.sum(1, keepdims=True) + x.max(0, keepdims=True))


@pytest.mark.card
@pytest.mark.parametrize("dtype, total", [("float32", "float32"), ("float16", "float32"),
                                          ("int8", "int32")])
@pytest.mark.parametrize("m, k, n", [(1, 4, 2), (16, 32, 8), (32, 32, 64)])
def test_matrix_products(dtype, total, m, k, n):
    x, y = sample((m, k), "int8").astype(dtype), sample((k, n), "int8", 1).astype(dtype)
    assert_same(evaluate(lambda x, y: pl.dot(x, y, x @ y + 1) - pl.zeros((m, n), total), x, y),
                2 * (x.astype(total) @ y.astype(total)) + 1)


def test_the_operations_are_those_of_the_isa():
    manual = (pathlib.Path(__file__).parents[2] / "docs/isa.md").read_text()
    names = re.findall(r"^\| (\w+) \| (?:VEC|SFU|TLSU|CUBE) \|", manual, re.MULTILINE)
    assert len(names) == 109
    assert set(dir(pl.ops)) == {name.lower() for name in names} | {"nth_result", "operation"}


OPERATIONS = {
    "tfma": (lambda x: pl.ops.tfma(x, x, x), lambda x: x * x + x),
    "an integer beside floats": (lambda x: pl.ops.tadds(x, 1), lambda x: x + 1),
    "tsels": (lambda x: pl.ops.tsels(pl.ops.tcmps(x, ">", 0), x, 9),
              lambda x: np.where(x > 0, x, 9)),
    "tsort": (lambda x: pl.ops.nth_result(pl.ops.tsort(x, 8, False), 1), np.argsort),
    "tconcat": (lambda x: pl.ops.tconcat(x, -x), lambda x: np.hstack([x, -x])),
    "ttri": (lambda x: pl.ops.ttri("float32", 4, 8, pl.pe() + 1, False), lambda x: np.tri(4, 8, 1)),
    "an option": (lambda x: pl.ops.tcvt(x, "int32", rounding=3), np.floor),
    "tquant": (lambda x: pl.ops.tquant(x, "int8", pl.pe() + 4.0, 1), lambda x: np.rint(x * 4 + 1)),
    "no scales": (lambda x: pl.ops.tmatmul_mx(pl.full((1, 4), 1, "float16"), None,
                                              (x > 0).astype("float16"), None),
                  lambda x: (x > 0).sum(0, keepdims=True)),
    "by name": (lambda x: pl.ops.operation("TMULS", [x], [2]), lambda x: x * 2),
    "far": (lambda x: pl.ops.tsqrt(abs(x), far=True, atomic=True), lambda x: np.sqrt(abs(x))),
}


@pytest.mark.parametrize("traced, reference", OPERATIONS.values(), ids=OPERATIONS)
def test_operations_of_the_isa(traced, reference):
    x = sample((4, 8))
    np.testing.assert_allclose(evaluate(traced, x), reference(x), rtol=1e-6)


def test_a_gather_takes_an_arrays_address():
    @pto.kernel
    def take(x, indices, out):
        offsets = pl.load(indices, 0, 4) * x.strides[0]
        pl.store(out, 0, pl.ops.mgather(x.dtype, x.address, offsets), atomic=True)

    x, indices, out = sample(9), np.array([8, 0, 3, 3]), pto.zeros(4, "float32")
    take(pto.asarray(x), pto.asarray(indices), out)
    assert_same(out, x[indices])


def test_timg2col_takes_the_kernels_feature_map():
    ones = ("batches depth channel_groups channels_per_group logical_channels stride_height "
            "stride_width dilation_height dilation_width").split()
    layout = dict.fromkeys(ones, 1) | dict(height=3, width=3, filter_height=2, filter_width=2)
    image = sample((3, 3))
    taps = evaluate(lambda x: pl.ops.timg2col(x, 4, 4, 0, 0), image.reshape(1, 9),
                    feature_map=layout)
    assert_same(taps, np.lib.stride_tricks.sliding_window_view(image, (2, 2)).reshape(4, 4))
