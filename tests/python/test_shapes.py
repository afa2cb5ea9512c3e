# SPDX-License-Identifier: MIT
"""Indexing, views and joins, against NumPy."""

import numpy as np
import pytest

import pto
from samples import TYPES, assert_same, choose, pair, random_shape, rounds, values


def random_key(rng, shape, advanced):
    key, lengths = [], choose(rng, [(4,), (2, 3), (0,)])
    for size in shape:
        kind = rng.integers(5 if advanced else 3) if size else 0
        if kind < 2:
            start, stop = (choose(rng, [None, int(rng.integers(-size - 2, size + 3))])
                           for _ in range(2))
            key.append(slice(start, stop, choose(rng, [None, 1, 2, 3, -1, -2, 10**20])))
        elif kind == 2:
            key.append(choose(rng, [int, np.int64])(rng.integers(-size, size)))
        else:
            key.append(rng.integers(-size, size, lengths[rng.integers(len(lengths)):]))
    start, stop = sorted(rng.integers(len(key) + 1, size=2))
    if rng.random() < 0.5:
        key[start:stop] = [...]
    elif rng.random() < 0.5:
        del key[stop:]
    if rng.random() < 0.3:
        key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


def some_on_device(rng, key):
    return tuple(pto.asarray(x, choose(rng, ["int32", "int64"]))
                 if isinstance(x, np.ndarray) and rng.random() < 0.5 else x for x in key)


@pytest.mark.card
@pytest.mark.parametrize("advanced", [False, True])
def test_get_and_set(rng, advanced):
    for _ in rounds(300):
        dtype = choose(rng, ["float32", "int8", "int64"])
        host, x = pair(rng, random_shape(rng), dtype)
        key = random_key(rng, host.shape, advanced)
        note = f"{host.shape}[{key}]"
        assert_same(x[some_on_device(rng, key)], host[key], note=note)
        new = values(rng, host[key].shape[rng.integers(2):], dtype)
        host[key] = new
        x[some_on_device(rng, key)] = choose(rng, [pto.asarray, np.asarray])(new)
        assert_same(x, host, note=note)


def test_slices_are_views(device):
    x = pto.zeros((4, 6), pto.int32)
    x.T[::-2, None, ..., 1:3].reshape(3, 2)[0] = 7
    x[0, 0] += 2.0 > 1
    for row in x[3:]:
        row.fill(5.9)
    assert x.tolist() == [[1, 0, 0, 0, 0, 0], [0] * 5 + [7], [0] * 5 + [7], [5] * 6]


def test_masks(rng):
    host, x = pair(rng, (5, 6), "float32")
    assert_same(x[host > 0], host[host > 0])
    assert_same(x[:, [True, False] * 3], host[:, ::2])
    for y in host, x:
        y[y < 0] = 9
        y[y[:, 0] > 3] = np.arange(6)
    assert_same(x, host)
    with pytest.raises(NotImplementedError, match="pto.where"):
        x[x > 0]


@pytest.mark.parametrize("key", [4, -5, (0, 3), (0, 0, 0), (..., ...), 1.0, "a", [0, 4], [0.5],
                                 ([0, 1], [0, 1, 2]), [True, False], 10**30])
def test_bad_indices(device, key):
    with pytest.raises(IndexError):
        pto.zeros((4, 3))[key]


def test_a_bad_index_on_the_device_names_its_line(device):
    x = pto.zeros((4, 3))
    with pytest.raises(IndexError, match=r"gather rows, test_shapes.py:\d+\): indices holds -5"):
        np.asarray(x[pto.asarray([1, -5])])
    with pytest.raises(IndexError):
        np.asarray(x[pto.asarray([0]), pto.asarray([3])])


def test_reshape_is_a_view_where_numpy_s_is(rng):
    for _ in rounds(300):
        host, x = pair(rng, random_shape(rng), "int16")
        shape, left = [], host.size
        while left > 1 and len(shape) < 5:
            shape.append(choose(rng, [n for n in range(1, 40) if left % n == 0]))
            left //= shape[-1]
        shape.insert(rng.integers(len(shape) + 1), choose(rng, [left, -1]))
        result, expected = x.reshape(*shape), host.reshape(shape)
        assert_same(result, expected)
        assert np.shares_memory(np.asarray(result), np.asarray(x)) == \
            np.shares_memory(expected, host)


MOVES = [
    lambda m, x: x.T, lambda m, x: x.transpose(1, -1, 0), lambda m, x: m.swapaxes(x, 0, -1),
    lambda m, x: m.moveaxis(x, (0, 1), (-1, 0)), lambda m, x: m.expand_dims(x, (0, -2)),
    lambda m, x: x[:1, :, None].squeeze(), lambda m, x: m.squeeze(x[None], 0),
    lambda m, x: m.broadcast_to(x[:, None], (2, len(x), 3, *x.shape[1:])),
    lambda m, x: m.flip(x), lambda m, x: m.flip(x, (0, 2)), lambda m, x: x.ravel(),
    lambda m, x: x.flatten(), lambda m, x: x.copy(), lambda m, x: m.ascontiguousarray(x),
    lambda m, x: m.concatenate([x, x[:, :1], x[:, ::-1]], 1), lambda m, x: m.stack([x, x], -1),
    lambda m, x: m.concatenate([x, x.astype("float32")], None),
    lambda m, x: m.tile(x, (2, 1, 1, 3)),
    lambda m, x: m.tile(x, 2), lambda m, x: m.repeat(x, 3, 1), lambda m, x: x.repeat(2),
    lambda m, x: m.split(x, [1, 3], -1)[1], lambda m, x: m.split(m.tile(x, 3), 3, 2)[2],
    lambda m, x: m.pad(x, 1), lambda m, x: m.pad(x, [(0, 1), (2, 0), (1, 3)], constant_values=1),
    lambda m, x: m.pad(x[None, None], (0, 1)), lambda m, x: m.take(x, [0, -1, 0], 1),
    lambda m, x: m.take(x, 0), lambda m, x: x.copy().view("uint8"),
    lambda m, x: m.take_along_axis(x, np.zeros((*x.shape[:2], 2), int) - [0, 1], 2),
    lambda m, x: m.zeros_like(x), lambda m, x: m.full_like(x, 3, "int8"),
]


@pytest.mark.parametrize("number", range(len(MOVES)))
def test_moves(rng, number):
    for _ in rounds(4):
        host, x = pair(rng, random_shape(rng, (3, 4), empty=False), choose(rng, TYPES))
        assert_same(MOVES[number](pto, x), MOVES[number](np, host))


@pytest.mark.parametrize("wrong", [
    lambda x: x.reshape(5), lambda x: x.reshape(-1, -1), lambda x: x.reshape(-2, -6),
    lambda x: x.T.reshape(12, copy=False), lambda x: x.transpose(0, 0), lambda x: x.transpose(0),
    lambda x: x.squeeze(0), lambda x: x.sum(2), lambda x: x + x.T, lambda x: x.T.view("uint8"),
    lambda x: pto.concatenate([x, x.T]), lambda x: pto.concatenate([]), lambda x: pto.pad(x, -1),
    lambda x: pto.broadcast_to(x, (3, 3)), lambda x: pto.split(x, 3), lambda x: x[::0],
    lambda x: pto.broadcast_to(x, (2, 4, 3)).fill(0), lambda x: x.fill(x.T), lambda x: bool(x),
    lambda x: pto.zeros(-1), lambda x: pto.zeros((2**40, 2**40)),
    lambda x: pto.tile(x, (1, 1, 1, 1, 2)),
])
def test_bad_shapes(device, wrong):
    with pytest.raises(ValueError):
        wrong(pto.zeros((4, 3)))


@pytest.mark.parametrize("row", [3, -4, 2**62, -2**62, 2**63 - 1])
def test_a_row_far_out_of_bounds_does_not_wrap_into_them(device, row):
    x, rows, columns = pto.zeros((3, 4)), pto.asarray([row]), pto.asarray([1])
    with pytest.raises(IndexError):
        x[rows, columns].tolist()
    with pytest.raises(IndexError):
        x[rows, columns] = 1
        device.synchronize()
    assert not x.any()


def test_take_has_no_masks(device):
    host, truths = np.arange(6).reshape(3, 2), np.array([True, False, True])
    x = pto.asarray(host)
    for indices in truths, truths.tolist(), pto.asarray(truths), True:
        assert_same(pto.take(x, indices, 0), np.take(host, np.asarray(indices), 0))
    with pytest.raises(IndexError, match="integers"):
        pto.take_along_axis(x[:, 0], truths)
