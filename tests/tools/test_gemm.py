# SPDX-License-Identifier: MIT
"""pto gemm and pto info, on files as NumPy saves them."""

import contextlib
import io
import os
import re
import resource

import numpy as np
import pytest

import gemm_cases
from command import pto

A = np.arange(-3, 3, dtype=np.float32).reshape(2, 3)
B = np.arange(12, dtype=np.float32).reshape(3, 4)


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


def gemm(a, b, *options):
    for name, content in ("a.npy", a), ("b.npy", b):
        with open(name, "wb") as file:
            file.write(content if isinstance(content, bytes) else saved(content))
    return pto("gemm", "a.npy", "b.npy", "-o", "c.npy", *options)


def assert_product(run, a, b):
    assert run.returncode == 0, run.stderr
    with open("c.npy", "rb") as file:
        assert file.read() == saved(gemm_cases.product(os.environ["FMAF_GEMM"], a, b))


@pytest.mark.parametrize("shape", gemm_cases.SHAPES + [
    (1, 300, 1), (300, 1, 1), (1, 1, 5000), (255, 257, 127), (64, 64, 64), (129, 513, 33)], ids=str)
def test_any_shape_equals_fmaf(shape):
    a, b = gemm_cases.operands(*shape)
    run = gemm(a, b, "--device", "emu")
    assert_product(run, a, b)
    times = re.search(r"on emu.*: (.*) ms, .* GFLOP/s \((.*) ms with", run.stdout)
    assert 0 < float(times[1]) <= float(times[2])
    assert run.stderr == ""


def one_thread_at_a_time():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    # Each job then runs to its end before the next starts.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))


def test_the_speed_is_the_wall_clocks():
    """On one CPU, sixteen cores cannot end sooner than the sum of their work. Load only delays."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    run = pto("gemm", "--device", "emu,cores=16", "--random", "1024x1024x2048",
              preexec_fn=one_thread_at_a_time)
    work_ms = 1e3 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before)

    ms, speed, whole_ms = map(float, re.search(
        r": (\S+) ms, (\S+) GFLOP/s \((\S+) ms with", run.stdout).groups())
    assert speed == pytest.approx(2e-6 * 1024 * 1024 * 2048 / ms, rel=0.01)
    assert work_ms / 3 < ms <= whole_ms


def test_edge_values_equal_fmaf():
    edges = np.array([0.0, -0.0, 1, -1, 1e-30, -1e-30, 1e-45, 3e38, np.inf, -np.inf, np.nan], "f4")
    random = np.random.default_rng(1)
    a, b = random.choice(edges, (70, 3)), random.choice(edges, (3, 70))
    assert_product(gemm(a, b, "--check"), a, b)


def test_a_tail_in_k_keeps_negative_zero():
    a, b = np.full((1, 7), -1e-30, "f4"), np.full((7, 1), 1e-30, "f4")
    assert_product(gemm(a, b), a, b)
    assert np.load("c.npy").view(np.uint32)[0, 0] == 0x80000000


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_every_way_to_save_float32(version, order, dtype):
    run = gemm(*(saved(np.array(x, dtype, order=order), version) for x in (A, B)))
    assert_product(run, A, B)
    assert run.stderr == ""


@pytest.mark.parametrize("dtype", "<f8 >f8 <f2 i1 >i2 <i4 <i8 u1 <u2 >u4 <u8 ?".split())
def test_other_types_are_converted_with_a_notice(dtype):
    a = np.frombuffer(np.random.default_rng(2).bytes(8 * 900), dtype)[:900].reshape(300, 3)
    a = np.asfortranarray(a != 0 if dtype == "?" else a)
    run = gemm(a, B)
    with np.errstate(all="ignore"):
        assert_product(run, a, B)
    assert run.stderr.count("\n") == 1
    assert f"a.npy: converted from {np.dtype(dtype).name} to FP32" in run.stderr


def test_a_header_from_python_2():
    header = with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }\n")
    assert_product(gemm(header + A.tobytes(), B), A, B)


def zipped():
    stream = io.BytesIO()
    np.savez(stream, B)
    return stream.getvalue()


def claiming(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


BAD_FILES = {
    "no bytes": (b"", "truncated"),
    "cut header": (saved(B)[:40], "truncated"),
    "cut data": (saved(B)[:-1], "truncated: its data has 47 of 48 bytes"),
    "cut float64": (saved(B.astype("f8"))[:-1], "truncated"),
    "copied as text": (saved(B).replace(b"\n", b"\r\n"), "past the 48 bytes"),
    "saved twice": (saved(B) + saved(B), "several arrays"),
    "bfloat16": (saved(B.astype("u2").view("V2")), "view it as unsigned integers"),
    "text": (b"1,2,3\n4,5,6\n", "not a .npy file"),
    "archive": (zipped(), ".npz archive"),
    "newer version": (b"\x93NUMPY\x04\x00" + saved(B)[8:], "version 4.0"),
    "scalar": (saved(np.array(1, "f4")), "rank 0"),
    "vector": (saved(B[0]), "rank 1"),
    "rank 3": (saved(B[None]), "rank 3"),
    "empty": (saved(B[:, :0]), "empty"),
    "mismatch": (saved(B.T), "must have 3 rows, but is 4x3"),
    "complex": (saved(B.astype("c8")), "'<c8'"),
    "strings": (saved(B.astype("U4")), "'<U4'"),
    "objects": (saved(B.astype(object)), "'|O'"),
    "records": (saved(np.zeros((3, 4), "f4,f4")), "named fields"),
    "negative": (claiming((3, -4)), "malformed header"),
    "too large": (claiming((3, 1 << 28)), "over the limit"),
    "wrapping": (claiming((1 << 32, 1 << 32)), "over the limit"),
}


@pytest.mark.parametrize("content, cause", BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(content, cause):
    run = gemm(A, content)
    assert run.returncode == 1
    assert "b.npy" in run.stderr and cause in run.stderr
    assert sorted(os.listdir()) == ["a.npy", "b.npy"]


def test_a_product_over_the_limit_is_refused():
    run = gemm(np.ones((20000, 1), "f4"), np.ones((1, 20000), "f4"))
    assert run.returncode == 1
    assert "a.npy and b.npy is 20000x20000, over the limit" in run.stderr
    assert not os.path.exists("c.npy")


def test_a_failure_keeps_the_old_output():
    assert_product(gemm(A, B), A, B)
    before = np.load("c.npy")
    assert gemm(A, saved(B)[:-1]).returncode == 1
    assert (np.load("c.npy") == before).all()


@pytest.mark.parametrize("command", [["info"], ["gemm", "--random", "1x1x1"]], ids=str)
def test_a_missing_card_is_not_replaced_by_the_embedded_core(command):
    run = pto(*command, "--device", "absent")
    assert run.returncode == 1
    assert "absent" in run.stderr and run.stdout == ""


def test_info_describes_the_device():
    run = pto("info", "--device", "emu,cores=3")
    assert run.returncode == 0
    assert "PTO 0.58.2" in run.stdout
    assert re.search(r"^pausing: +time slices", run.stdout, re.M)
    assert re.findall(r"^core (\d+):", run.stdout, re.M) == ["0", "1", "2"]
