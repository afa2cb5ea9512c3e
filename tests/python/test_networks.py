# SPDX-License-Identifier: MIT
"""Matrix products, quantised weights and layers, against formulas in float64."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pto
from samples import assert_same, broadcasting, choose, pair, random_shape, rounds


def normal(rng, *shape):
    host, x = pair(rng, shape, "float32", edges=False)
    return host.astype(np.float64), x


def assert_near(actual, expected, atol=1e-4):
    assert_same(actual, expected.astype(np.float32), 200, atol)


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@pytest.mark.card
def test_matmul(rng):
    for _ in rounds(120):
        batch = tuple(min(size, 3) for size in random_shape(rng, (0, 5)))
        m, k, n = (choose(rng, [0, 1, 1, 2, 5, 16, 33, 70]) for _ in range(3))
        shapes = [(*choose(rng, [batch, broadcasting(rng, batch)]), *matrix)
                  if rng.random() < 0.8 else (k,) for matrix in ((m, k), (k, n))]
        types = choose(rng, [("float32",) * 2] * 4 + [
            ("float16", "float32"), ("int8", "int8"), ("int8", "uint8"), ("uint16", "uint8"),
            ("int16", "float32"), ("bool", "bool"), ("float16", "float16")])
        (a, x), (b, y) = (pair(rng, *case, edges=False) for case in zip(shapes, types))
        exact = np.asarray(a.astype(np.float64) @ b.astype(np.float64))
        dtype = np.result_type(*types)
        assert_same(x @ y, exact.astype(dtype) if dtype.kind == "f" else a @ b, 2, 1e-3,
                    f"{shapes} {types}")


def test_matmul_s_options(rng):
    (a, x), (b, y), (c, bias) = normal(rng, 2, 9, 40), normal(rng, 40, 7), normal(rng, 7)
    assert_near(pto.matmul(x, y, bias=bias, scale=0.5, activation=pto.relu),
                (a @ b / 2 + c).clip(0))
    assert_near(pto.matmul(x[0, 0], y, bias=bias), a[0, 0] @ b + c)
    assert_near(pto.linear(x, y.T, bias), a @ b + c)
    assert_near(pto.dot(x, x.mT), np.dot(a, a.swapaxes(1, 2)), 1e-3)
    square = x[0, :, :9].copy()
    square @= square
    assert_near(square, a[0, :, :9] @ a[0, :, :9])
    codes = pto.full((2, 300), 100, pto.int8)
    assert pto.matmul(codes, codes.T, dtype=pto.int32).tolist() == [[3000000] * 2] * 2
    for narrow in pto.bfloat16, pto.float8_e4m3fn:
        rounded = [np.asarray(z.astype(narrow).astype("float64")) for z in (x, y)]
        assert_near(pto.matmul(x.astype(narrow), y.astype(narrow), dtype="float32"),
                    rounded[0] @ rounded[1])


def test_what_the_device_cannot_do_is_refused(device):
    x = pto.ones((3, 4))
    for function in (lambda: x @ x.T, lambda: x.astype(int) @ x.T.astype(int),
                     lambda: pto.softmax(x), lambda: pto.layer_norm(x), lambda: pto.gelu(x)):
        with pytest.raises(TypeError, match="astype"):
            function()
    x = x.astype("float32")
    for function in (lambda: x @ x, lambda: x @ 2, lambda: pto.softmax(x, scale=0),
                     lambda: pto.conv2d(x, x), lambda: pto.max_pool2d(x[None, None], 0)):
        with pytest.raises(ValueError):
            function()
    with pytest.raises(ValueError, match="^softmax: mask is 5, which does not broadcast to 3x4$"):
        pto.softmax(x, mask=np.zeros(5))


def test_experts(rng):
    (a, x), (w, weights) = normal(rng, 5, 32), normal(rng, 4, 6, 32)
    chosen = rng.integers(4, size=(5, 2))
    assert_near(pto.linear(x, weights, experts=pto.asarray(chosen)),
                np.einsum("tk,tcnk->tcn", a, w[chosen]))


@pytest.mark.parametrize("dtype, options, parts", [
    pytest.param("q8_0", {}, 220, marks=pytest.mark.card), ("q4_0", {}, 7.9), ("q4_k", {}, 14.5),
    ("q5_k", {}, 29), ("q6_k", {}, 61), ("mxfp4", {}, 4), ("int8", {}, 250),
    ("uint8", {"group": 64}, 250), ("int4_x2", {"group": 32}, 13), ("uint4_x2", {}, 14),
    ("float8_e4m3fn", {"group": 32, "scale_dtype": "float8_e8m0fnu"}, 13),
])
def test_quantised_weights(rng, dtype, options, parts):
    (w, plain), (a, x) = normal(rng, 6, 512), normal(rng, 3, 512)
    weights = pto.quantize(plain, dtype, **options)
    restored = np.asarray(pto.dequantize(weights)).astype(np.float64)
    assert 0 < np.abs(restored - w).max() <= np.abs(w).max() / parts
    assert_near(pto.linear(x, weights), a @ restored.T, 1e-3)
    if weights.scales is None:
        codes = weights.codes
        assert_near(plain.astype(dtype).astype("float32"), restored, 0)
        assert_near(codes[[4, 0], 256:].astype("float32"), restored[[4, 0], 256:], 0)
        stored = np.asarray(codes.view("uint8"))
        assert stored.nbytes == codes.nbytes
        assert_near(pto.asarray(stored).view(dtype).astype("float64").astype("float32"), restored)
        packed = pto.repack(weights)
        # Rounding each run to 8 bits, as packed weights ask, leaves these as they are.
        whole = np.where(np.arange(512) % 16, rng.integers(-127, 128, (3, 512)), 127) / 128
        assert_near(pto.linear(pto.asarray(whole, "float32"), packed), whole @ restored.T, 1e-3)
        assert_same(pto.repack(packed).view("uint8"), stored)
        for wrong in (lambda: codes + 1, lambda: codes.T, lambda: codes.sum(), lambda: packed[:2],
                      lambda: np.asarray(codes), lambda: x.T @ codes[:3]):
            with pytest.raises(TypeError):
                wrong()
        with pytest.raises(IndexError, match="between blocks"):
            codes[:, 1:]


def test_q8_0_has_ggml_s_bytes(device):
    block = np.float16(0.5).tobytes() + bytes(range(32))
    assert pto.asarray(np.frombuffer(block, np.uint8)).view(pto.q8_0).tolist() == \
        [i / 2 for i in range(32)]


@pytest.mark.card
def test_softmax_and_norms(rng):
    for _ in rounds(40):
        shape = random_shape(rng, (1, 7), empty=False)
        axis = int(rng.integers(-len(shape), len(shape)))
        (a, x), (w, weight) = normal(rng, *shape), normal(rng, *broadcasting(rng, shape))
        assert_near(pto.softmax(x, axis=axis), softmax(a, axis), 1e-6)
        assert_near(pto.softmax(x, axis, scale=0.5, mask=weight), softmax(a / 2 + w, axis), 1e-6)
        for function, y in (pto.rms_norm, a), (pto.layer_norm, a - a.mean(axis, keepdims=True)):
            assert_near(function(x, weight, 2, eps=0.01, axis=axis),
                        y / np.sqrt((y * y).mean(axis, keepdims=True) + 0.01) * w + 2)
    assert pto.softmax(pto.zeros((2, 0, 1, 1, 3), "float32")).shape == (2, 0, 1, 1, 3)


def test_softmax_s_masks(rng):
    a, x = normal(rng, 3, 4)
    seen = np.tri(3, 4, dtype=bool)
    assert_near(pto.softmax(x, mask=seen), softmax(np.where(seen, a, -np.inf)))
    assert_near(pto.softmax(x, mask=x, slopes=[[1], [2], [3]], sinks=[[0]]),
                softmax(np.c_[a * [[2], [3], [4]], np.zeros(3)])[:, :4])
    assert not pto.softmax(x, mask=False).any()
    assert pto.isnan(pto.softmax(x - np.inf)).all()


def test_group_norm(rng):
    (a, x), (w, weight) = normal(rng, 2, 6, 5, 7), normal(rng, 6)
    y = a.reshape(2, 3, -1) - a.reshape(2, 3, -1).mean(-1, keepdims=True)
    y = (y / np.sqrt(y.var(-1, keepdims=True) + 1e-5)).reshape(a.shape)
    assert_near(pto.group_norm(x, 3, weight, weight), (y + 1) * w[:, None, None])


def test_rope(rng):
    (a, x), positions = normal(rng, 5, 2, 8), np.arange(3, 8)[:, None]
    turn = np.exp(1j * positions[..., None] * 100.0 ** (-np.arange(4) / 4))
    turned = (a[..., ::2] + 1j * a[..., 1::2]) * turn
    assert_near(pto.rope(x, positions, base=100),
                np.stack([turned.real, turned.imag], -1).reshape(a.shape))
    turned = (a[..., :4] + 1j * a[..., 4:]) / turn
    assert_near(pto.rope(x, positions, base=100, neox=True, inverse=True),
                np.concatenate([turned.real, turned.imag], -1))


def test_attention(rng):
    (a, q), (b, k), (c, v) = normal(rng, 2, 4, 5, 32), normal(rng, 2, 2, 9, 32), \
        normal(rng, 2, 2, 9, 16)
    scores, seen = a @ b.repeat(2, 1).swapaxes(2, 3) / 32, np.tri(5, 9, 4, dtype=bool)
    expected = softmax(np.where(seen, scores, -np.inf)) @ c.repeat(2, 1)
    assert_near(pto.attention(q, k, v, causal=True, scale=1 / 32), expected)
    assert_near(pto.attention(q, k, v, seen, scale=1 / 32), expected)
    assert_near(pto.attention(q[0, 0], k[0, 0], v[0, 0], soft_cap=3),
                softmax(3 * np.tanh(scores[0, 0] * 32**0.5 / 3)) @ c[0, 0])


def test_images(rng):
    (a, x), (w, weights) = normal(rng, 2, 4, 9, 8), normal(rng, 6, 2, 3, 2)
    c, bias = normal(rng, 6)
    options = dict(stride=(2, 1), padding=1, dilation=(1, 2))

    def windows(border):
        padded = np.pad(a, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=border)
        return sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::2, :, :, ::2]

    taps = windows(0)
    grouped = np.einsum("ngcyxij,gfcij->ngfyx", taps.reshape(2, 2, 2, *taps.shape[2:]),
                        w.reshape(2, 3, 2, 3, 2)).reshape(2, 6, 5, 8)
    assert_near(pto.conv2d(x, weights, bias, activation=pto.relu, **options),
                (grouped + c[:, None, None]).clip(0))
    assert_near(pto.im2col(x, (3, 2), **options), np.moveaxis(taps, 1, 3).reshape(2, 5, 8, -1))
    assert_near(pto.avg_pool2d(x, (3, 2), **options), taps.mean((4, 5)))
    assert_near(pto.max_pool2d(x, (3, 2), **options), windows(-np.inf).max((4, 5)))
