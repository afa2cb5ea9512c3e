# SPDX-License-Identifier: MIT
"""Operators and functions of elements, against NumPy."""

import itertools
import math
import operator

import numpy as np
import pytest

import pto
from samples import (FLOATS, TYPES, assert_same, broadcasting, choose, pair, random_shape, rounds,
                     values)

# With the error that each may have, in units in the last place, NumPy's own included.
BINARY = dict.fromkeys("""add subtract multiply divide remainder minimum maximum fmin fmax equal
    not_equal less less_equal greater greater_equal bitwise_and bitwise_or bitwise_xor left_shift
    right_shift logical_and logical_or logical_xor""".split(), 0) | {"floor_divide": 2, "power": 4}
UNARY = dict.fromkeys("""positive negative absolute square sign sqrt rint invert logical_not isnan
    isinf isfinite""".split(), 0) | {"exp": 4, "log": 4, "expm1": 8, "tanh": 8, "sin": 4, "cos": 4}
NO_FLOAT64 = ("expm1", "tanh", "sin", "cos")


def reference(name, *hosts):
    """With at least one dimension, NumPy 1 promotes arrays as NumPy 2 does."""
    shape = np.broadcast_shapes(*(x.shape for x in hosts))
    return getattr(np, name)(*map(np.atleast_1d, hosts)).reshape(shape)


def check(name, ulps, pairs):
    hosts, arrays = zip(*pairs)
    note = f"{name} of {[(x.dtype.name, x.shape) for x in hosts]}"
    try:
        expected = reference(name, *hosts)
    except TypeError:
        expected = None
    if expected is None or (name in NO_FLOAT64 and expected.dtype == np.float64):
        with pytest.raises(TypeError):
            getattr(pto, name)(*arrays)
    else:
        ulps = 1400 if name == "power" and expected.dtype == np.float64 else ulps
        assert_same(getattr(pto, name)(*arrays), expected, ulps, note=note,
                    atol=4e-7 if name in ("sin", "cos") else 1e-37 * ulps)


@pytest.mark.parametrize("name", BINARY)
def test_two_inputs(rng, name):
    for number in rounds(22):
        shape = random_shape(rng) if number % 2 else (300,)
        types = TYPES[number // 2], TYPES[number // 2] if number % 2 == 0 else choose(rng, TYPES)
        if name == "power" and np.result_type(*types).kind == "i":
            exponents = np.abs(values(rng, shape, types[1], edges=False))
            pairs = [pair(rng, shape, types[0]), (np.asarray(exponents), pto.asarray(exponents))]
        else:
            pairs = [pair(rng, shape, types[0]), pair(rng, broadcasting(rng, shape)
                                                      if number % 2 else shape, types[1])]
        check(name, BINARY[name], pairs)
    for dtype in FLOATS:
        check(name, BINARY[name], [pair(rng, (900,), dtype) for _ in range(2)])


@pytest.mark.parametrize("name", UNARY)
def test_one_input(rng, name):
    for dtype in TYPES:
        check(name, UNARY[name], [pair(rng, (3, 100), dtype)])


@pytest.mark.card
def test_any_layout(rng):
    for _ in rounds(200):
        shape = random_shape(rng)
        check("subtract", 0, [pair(rng, broadcasting(rng, shape), "float32"),
                              pair(rng, shape, "float32")])


@pytest.mark.parametrize("name", ["floor", "ceil", "trunc", "round"])
def test_roundings(rng, name):
    for dtype in FLOATS:
        host = values(rng, 500, dtype) * (2.0 ** rng.integers(-3, 60, 500)).astype(dtype)
        assert_same(getattr(pto, name)(pto.asarray(host)), getattr(np, name)(host))
    assert_same(getattr(pto, name)(pto.asarray([2**62 + 1])), [2**62 + 1])


def test_activations(rng):
    x, y = rng.standard_normal((2, 200)).astype(np.float32) * 4

    def sigmoid(v):
        return 1 / (1 + np.exp(-v))

    gelu = x / 2 * (1 + np.array([math.erf(v / math.sqrt(2)) for v in x.tolist()]))
    gelu_tanh = x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    unary = dict(relu=x.clip(0), step=x > 0, sigmoid=sigmoid(x), silu=x * sigmoid(x), gelu=gelu,
                 gelu_tanh=gelu_tanh, gelu_quick=x * sigmoid(1.702 * x), rsqrt=x**-0.5,
                 elu=np.where(x > 0, x, np.expm1(x)), softplus=np.log1p(np.exp(x)),
                 hardsigmoid=((x + 3) / 6).clip(0, 1), hardswish=x * ((x + 3) / 6).clip(0, 1),
                 leaky_relu=np.where(x > 0, x, x / 100), reciprocal=1 / x,
                 round_away=np.trunc(x + np.copysign(0.5, x)))
    gated = dict(reglu="relu", swiglu="silu", geglu="gelu", geglu_tanh="gelu_tanh",
                 geglu_quick="gelu_quick")
    a, b, gate = pto.asarray(x), pto.asarray(y), np.minimum(x, 3)
    cases = [(getattr(pto, name)(a), result) for name, result in unary.items()]
    cases += [(getattr(pto, name)(a, b), unary[inner] * y) for name, inner in gated.items()]
    cases += [(pto.fma(a, b, 2), x * y + 2),
              (pto.swiglu_clamped(a, b, 1.5, 3), gate * sigmoid(1.5 * gate) * (1 + y.clip(-3, 3)))]
    for number, (actual, expected) in enumerate(cases):
        assert_same(actual, expected.astype(np.float32), 16, 2e-5, f"case {number}")


OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift".split()


@pytest.mark.parametrize("name", [*OPERATORS, "eq", "ne", "lt", "le", "gt", "ge"])
def test_operators_take_every_kind_of_operand(rng, name):
    host = rng.integers(1, 6, (2, 3, 4), np.int32)
    x, y, function = pto.asarray(host[0]), pto.asarray(host[1]), getattr(operator, name)
    for other, same in (y, host[1]), (host[1], host[1]), (3, 3), (np.int32(3), 3), \
            ([1, 2, 3, 4], [1, 2, 3, 4]), (np.array(3, np.int32), 3):
        assert_same(function(x, other), function(host[0], same), 1)
        assert_same(function(other, x), function(same, host[0]), 1)


@pytest.mark.parametrize("name", OPERATORS)
def test_in_place(rng, name):
    function = getattr(operator, "i" + name.rstrip("_"))
    host = rng.integers(1, 6, (6, 4)).astype("float32" if name == "truediv" else "int16")
    x = pto.asarray(host)
    view = x[::2]
    assert function(view, x[1]) is view
    function(host[::2], host[1])
    assert_same(x, host)


def test_in_place_keeps_the_type_and_the_shape(device):
    x = pto.ones((2, 3), pto.int32)
    with pytest.raises(TypeError, match="same_kind"):
        x += 0.5
    with pytest.raises(ValueError, match="shape"):
        x += pto.ones((4, 2, 3), pto.int32)
    x += pto.full(3, 2**32 + 1)
    assert_same(x, np.full((2, 3), 2, np.int32))


@pytest.mark.card
def test_overlapping_operands_act_as_copies(rng):
    host = rng.standard_normal((70, 70)).astype(np.float32)
    x = pto.asarray(host)
    for y in host, x:
        y += y.T
        y[1:] -= y[:-1]
        y[:, ::-1] = y
        y *= y[3]
    assert_same(x, host)


@pytest.mark.parametrize("dtype, scalar, result", [
    ("float32", 0.1, "float32"), ("float16", 0.1, "float16"), ("float16", 1e9, "float16"),
    ("int8", 100, "int8"), ("int8", 0.5, "float64"), ("uint8", True, "uint8"),
    ("bool", 1, "int64"), ("bool", True, "bool"), ("int64", 2**62 + 1, "int64"),
    ("uint64", 2**64 - 1, "uint64"), ("float32", np.float64(0.1), "float64"),
    ("int8", np.int32(7), "int32"), ("float32", 2**70, "float32"),
])
def test_scalars_follow_numpy_2(rng, dtype, scalar, result):
    host, x = pair(rng, (50,), dtype)
    assert_same(x + scalar, host.astype(result) + np.full(50, scalar, object).astype(result))


def test_a_number_that_the_type_cannot_hold(device):
    x = pto.asarray(np.array([0, 255], np.uint8))
    for number in 256, -1:
        with pytest.raises(OverflowError, match="uint8"):
            x + number
    assert ((x < 256).tolist(), (x == -1).tolist(), (-1 < x).tolist()) == \
        ([True, True], [False, False], [True, True])
    assert (pto.asarray([2**63 - 1]) < 2**63).item()
    with pytest.raises(ValueError, match="negative integer powers"):
        pto.asarray([2]) ** -1


def test_usual_powers_are_exact(rng):
    host, x = pair(rng, (200,), "float64")
    assert_same(x**2, host * host)
    assert_same(x**0.5, np.sqrt(host))
    assert_same(x**-1, 1 / host)
    assert_same(3.0 ** pto.arange(30), [float(3**i) for i in range(30)])


def test_negative_powers_of_integers_truncate(device):
    powers = pto.asarray([1, -1, -1, 3, 2, 0]) ** pto.asarray([-3, -3, -2, -1, -1, -1])
    assert powers.tolist() == [1, -1, 1, 0, 0, 0]


def test_where_and_clip(rng):
    for _ in rounds(30):
        shape = random_shape(rng, (1, 6))
        (c, x, y), arrays = zip(*(pair(rng, size, choose(rng, TYPES)) for size in
                                  (broadcasting(rng, shape), shape, shape)))
        assert_same(pto.where(*arrays), np.where(c, x, y))
    host, x = pair(rng, (99,), "float32")
    assert_same(pto.where(x > 0, 1, 2**60 + 1), np.where(host > 0, 1, 2**60 + 1))
    assert_same(pto.where(x > 0, x, 0), np.where(host > 0, host, np.float32(0)))
    assert_same(pto.where(False, 1.5, 2), 2.0)
    assert_same(x.clip(-1, 2), host.clip(-1, 2))
    assert_same(pto.clip(x, None, 2), host.clip(None, 2))
    assert_same(pto.isclose(x, x + 1e-6), np.isclose(host, host + np.float32(1e-6)))


def test_astype(rng):
    for source, target in itertools.product(TYPES, TYPES):
        undefined = source in FLOATS and target not in (*FLOATS, "bool")
        host = np.abs(values(rng, 40, source, False)) if undefined else values(rng, 40, source)
        assert_same(pto.asarray(host).astype(target), host.astype(target), note=source)


def test_types_that_numpy_lacks(device):
    x = pto.asarray([1, 1 + 2**-8, 1 + 3 * 2**-8, -448], pto.bfloat16)
    assert np.asarray(x.view(np.uint16)).tolist() == [0x3F80, 0x3F80, 0x3F82, 0xC3E0]
    assert x.astype("float8_e4m3fn").view(pto.uint8).tolist() == [0x38, 0x38, 0x38, 0xFE]
    assert x.astype(pto.float8_e5m2).tolist() == [1, 1, 1, -448]
    assert ((x * 2).dtype, (x + x.astype("float16")).dtype) == (pto.bfloat16, pto.float32)
    assert (x * 2).sum().item() == -888
    with pytest.raises(TypeError, match="NumPy has no bfloat16"):
        np.asarray(x)


def test_types_stand_in_for_numpy_s():
    assert pto.float32 == np.float32 == pto.dtype("f4") == pto.dtype(">f4") == pto.dtype("FP32")
    assert np.dtype("int8") == pto.int8 != pto.uint8 != None  # noqa: E711
    assert np.zeros(1, pto.float16).dtype == np.float16
    assert pto.dtype("BF16") is pto.bfloat16 and pto.bfloat16 != np.float16
    assert {np.dtype("f4"): 1}[pto.float32]


def test_numpy_s_functions_stay_on_the_device(device):
    host = np.arange(6.0).reshape(2, 3)
    x = pto.asarray(host)
    for function in (lambda v: np.add(v, 1), np.sqrt, np.sum, lambda v: np.amax(v, axis=0),
                     lambda v: np.concatenate([host, v]), np.transpose, lambda v: host * v,
                     lambda v: np.float64(2) - v, lambda v: np.where(v > 2, v, 0)):
        assert_same(function(x), function(host))
    assert (np.shape(x), np.ndim(x), np.allclose(x, host)) == ((2, 3), 2, True)
    for function in np.arctan, np.median, np.linalg.norm, np.add.reduce, np.cumsum, host.__iadd__:
        with pytest.raises(TypeError, match=r"np\.asarray\(\)"):
            function(x)
    for other in "text", None, 1j, np.ones(3, complex):
        with pytest.raises(TypeError):
            x + other


@pytest.mark.card
def test_fuse(rng, device):
    @pto.fuse
    def gate(x, y, floor):
        return pto.where(~(x > y) & (y > 0), pto.maximum(x * y + 1, floor), x)

    (x, a), (y, b) = pair(rng, (2, 3, 4, 5, 6), "float32"), pair(rng, (4, 1, 6), "float32")
    assert_same(gate(a, b, floor=-2), np.where(~(x > y) & (y > 0), np.maximum(x * y + 1, -2), x))
    a, b = a[0], b[0]
    with pto.Timeline() as timeline:
        gate(a, b, 0)
    assert [step.name for step in timeline.steps] == ["chain"]
    assert_same(pto.fuse(lambda v: v)(a), x[0])
    for wrong, error in ((lambda v: v + b, "arguments"), (lambda v: v if v > 0 else -v, "branch"),
                         (lambda v: pto.sum(v), "only operators"), (lambda v: 1, "return")):
        with pytest.raises(TypeError, match=error):
            pto.fuse(wrong)(a)
    with pytest.raises(ValueError, match="at most 8 functions"):
        pto.fuse(lambda v: v * v * v * v * v * v * v * v * v * v)(a)
