# SPDX-License-Identifier: MIT
"""Into the device's memory and out of it: copies, the buffer protocol and DLPack."""

import copy
import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest

import pto
from samples import TYPES, assert_same, pair, values

FORMS = {
    "dense": lambda x: x, "stepped": lambda x: x[::-1, 1::2], "transposed": lambda x: x.T,
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()), "empty": lambda x: x[:0],
    "no dimensions": lambda x: x[1, 2, ...], "scalar": lambda x: x[1, 2],
    "repeated": lambda x: np.broadcast_to(x[0], (3, 6)),
    "six": lambda x: x.reshape(2, 1, 2, 3, 1, 2),
    "unaligned": lambda x: np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1),
}


@pytest.mark.card
@pytest.mark.parametrize("form", FORMS)
def test_any_numpy_array(rng, form):
    for dtype in TYPES:
        host = FORMS[form](values(rng, (4, 6), dtype))
        assert_same(pto.asarray(host).copy(), np.asarray(host, dtype))


def test_python_s_own_data(device):
    assert_same(pto.asarray([[1, 2.5]]), [[1, 2.5]])
    assert_same(pto.asarray(range(3), "int8"), np.arange(3, dtype=np.int8))
    assert_same(pto.array(True), True)
    assert_same(pto.arange(1, 7, 2), [1, 3, 5])
    assert_same(pto.eye(2, 3, 1), np.eye(2, 3, 1))
    assert_same(pto.linspace(0, 1, 5), np.linspace(0, 1, 5))
    assert_same(pto.full((2, 2), [1, 2**62 + 1]), [[1, 2**62 + 1]] * 2)
    assert_same(pto.ones(2, bool), [True, True])
    for wrong in ["a"], [1j], [None], np.zeros(1, "M8[s]"):
        with pytest.raises(TypeError, match="the device has no type"):
            pto.asarray(wrong)
    with pytest.raises(MemoryError):
        pto.empty(2**50)


def test_a_copy_does_not_follow_the_host(device):
    host = np.zeros(5)
    x = pto.asarray(host)
    host += 1
    assert pto.asarray(x) is x and not x.any()


def test_as_python_values(device):
    x = pto.asarray([[1.5, 2], [3, 4]], "float32")
    assert (float(x[0, 0]), int(x.sum()), "abcd"[x.argmax()], f"{x.max():.2f}") == \
        (1.5, 10, "d", "4.00")
    assert (len(x), 3 in x, 5 in x, x.nbytes, str(x[1])) == (2, True, False, 16, "[3. 4.]")
    assert repr(x[0]) == f"Array([1.5, 2. ], dtype=float32, device={device.name!r})"
    for y in x, x.astype("bfloat16").T:
        for twin in pickle.loads(pickle.dumps(y)), copy.deepcopy(y):
            assert (twin.dtype, twin.tolist()) == (y.dtype, y.tolist()) and twin is not y
        assert b"pto._" not in pickle.dumps((y, pto.add, pto.TrapError()))


EXPORTS = {"asarray": np.asarray, "memoryview": lambda x: np.asarray(memoryview(x)),
           "dlpack": np.from_dlpack}


@pytest.mark.card
@pytest.mark.parametrize("how", EXPORTS)
def test_an_export_shares_the_memory_and_keeps_it(rng, device, how):
    for dtype in TYPES[1:]:
        host, x = pair(rng, (5, 6), dtype, edges=False)
        x += 1
        shared = EXPORTS[how](x)
        np.testing.assert_array_equal(shared, host + 1)
        assert shared.dtype == dtype
        x[...] = 7
        device.synchronize()
        del x
        others = [pto.zeros(size, dtype) for size in (30, 60, 120) for _ in range(5)]
        device.synchronize()
        assert (shared == 7).all() and len(others)


def test_the_host_writes_through_a_buffer(device):
    x = pto.zeros((2, 3), "int32")
    view = memoryview(x)
    assert (view.shape, view.strides, view.format, view.readonly) == ((2, 3), (12, 4), "i", False)
    view[1, 2] = 5
    assert x.sum().item() == 5
    assert not np.shares_memory(np.array(x), np.asarray(x))
    for export in EXPORTS.values():
        assert (export(x[:0]).shape, export(x[1, 2]).shape) == ((0, 3), ())


def is_capsule(capsule, name):
    return ctypes.pythonapi.PyCapsule_IsValid(ctypes.py_object(capsule), name)


class Producer:
    """Shows an array through DLPack alone, as another library would."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_dlpack_refuses_strides_of_part_of_an_element(device):
    host = np.arange(18, dtype="u1").reshape(3, 6)
    words = pto.asarray(host)[:, :4].view("uint32")
    with pytest.raises(BufferError, match="whole elements"):
        np.from_dlpack(words)
    assert np.from_dlpack(words[2:]).tolist() == host[2:, :4].view("u4").tolist()


def test_dlpack_s_options(device):
    x = pto.asarray([1, 2], pto.bfloat16)
    assert is_capsule(x.__dlpack__(), b"dltensor")
    assert is_capsule(x.__dlpack__(max_version=(0, 8)), b"dltensor")
    assert is_capsule(x.__dlpack__(max_version=(2, 0), dl_device=(1, 0)), b"dltensor_versioned")
    for dtype in "bfloat16", "float8_e5m2", "bool":
        back = pto.from_dlpack(Producer(x.astype(dtype)))
        assert (back.dtype, back.tolist()) == (dtype, x.astype(dtype).tolist())
    with pytest.raises(BufferError):
        x.__dlpack__(dl_device=(2, 0))
    with pytest.raises(BufferError, match="q8_0"):
        pto.zeros(32, pto.q8_0).__dlpack__()
    with pytest.raises(TypeError, match="DLPack"):
        pto.from_dlpack(np.zeros(2, complex))


@pytest.mark.card
@pytest.mark.parametrize("borrow", [pto.asarray, pto.from_dlpack])
def test_the_host_s_memory_in_place(device, borrow):
    host = np.arange(6000, dtype=np.float32)
    x = borrow(host[:2:-3], copy=False)
    x *= -1
    device.synchronize()
    assert host[-4:].tolist() == [-5996, 5997, 5998, -5999]
    alive = weakref.ref(host)
    total = x.sum()
    capsule = x.__dlpack__()
    del host, x
    assert alive() is not None
    del capsule
    assert total.item() == -sum(range(5999, 2, -3))
    device.synchronize()
    gc.collect()
    assert alive() is None


def test_two_arrays_in_one_memory_act_as_copies(device):
    host = np.arange(50000)
    one, other = pto.asarray(host[1:], copy=False), pto.asarray(host[:-1], copy=False)
    one += other
    assert_same(other[1:], np.arange(1, 49999) * 2 - 1)


def test_what_cannot_be_used_in_place(device):
    host = np.arange(4.0)
    for source, dtype in ([1, 2], None), (host, "float32"), (FORMS["swapped"](host), None), \
            (FORMS["unaligned"](host), None):
        with pytest.raises(ValueError, match="copy|in place"):
            pto.asarray(source, dtype, copy=False)


@pytest.mark.card
def test_a_read_only_file_is_not_copied(device, tmp_path):
    np.save(tmp_path / "weights.npy", np.arange(5000, dtype=np.float32))
    mapped = np.load(tmp_path / "weights.npy", mmap_mode="r")
    x = pto.asarray(mapped)
    assert_same(x + 1, mapped + 1)
    assert np.shares_memory(np.asarray(x), mapped) and not np.asarray(x).flags.writeable
    for write in lambda: x.fill(0), lambda: x[1:].__iadd__(1), lambda: x.__setitem__([0], 1):
        with pytest.raises(ValueError, match="read-only"):
            write()
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()
    assert not np.asarray(pto.from_dlpack(Producer(x), copy=False)).flags.writeable
