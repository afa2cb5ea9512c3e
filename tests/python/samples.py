# SPDX-License-Identifier: MIT
"""Random arrays that the host and the device both hold, and their comparison."""

import os
import subprocess
import sys
import textwrap

import numpy as np

import pto

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
TYPES = ["bool", *INTEGERS, *FLOATS]
ON_CARD = not os.environ["PTO_DEVICE"].startswith("emu")


def rounds(count):
    """A guest is slow, so the card takes a tenth."""
    return range(-(-count // 10) if ON_CARD else count)


def choose(rng, options):
    return options[rng.integers(len(options))]


def random_shape(rng, ranks=(0, 7), empty=True):
    while True:
        sizes = [0] * empty + [1, 1, 2, 2, 3, 3, 4, 5, 7, 17, 33, 130, 300]
        shape = tuple(choose(rng, sizes) for _ in range(rng.integers(*ranks)))
        if np.prod([size or 1 for size in shape]) <= 3000:
            return shape


def broadcasting(rng, shape):
    return tuple(1 if rng.random() < 0.3 else n for n in shape[rng.integers(len(shape) + 1):])


def values(rng, shape, dtype, edges=True):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind == "f":
        usual = np.asarray(rng.standard_normal(shape) * 4, dtype)
        rare = np.array([0, -0.0, 1, -1, 0.5, 2.5, -3, np.inf, -np.inf, np.nan], dtype)
    else:
        limits = np.iinfo(dtype)
        usual = np.asarray(rng.integers(max(limits.min, -9), 10, shape), dtype)
        rare = np.array([limits.min, limits.max, limits.max // 3, limits.bits, 0], dtype)
    return np.where(rng.random(shape) < 0.15 * edges, rng.choice(rare, shape), usual)


def pair(rng, shape, dtype, edges=True):
    """The same values on the host and on the device, in a view that is permuted and stepped."""
    order = rng.permutation(len(shape)) if rng.random() < 0.5 else np.arange(len(shape))
    steps = [choose(rng, [1, 1, 1, 1, -1, 2, -2]) for _ in shape]
    host = values(rng, [shape[i] * abs(steps[i]) for i in order], dtype, edges)
    key = (*(slice(None, None, step) for step in steps), ...)
    return [x.transpose(np.argsort(order))[key] for x in (host, pto.asarray(host))]


def assert_same(actual, expected, ulps=0, atol=0, note=""):
    expected = np.asarray(expected)
    assert isinstance(actual, pto.Array), note
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), note
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(np.asarray(actual).astype(np.float64),
                                   expected.astype(np.float64), atol=atol, err_msg=note,
                                   rtol=ulps * float(np.finfo(expected.dtype).eps))
    else:
        np.testing.assert_array_equal(np.asarray(actual), expected, note)


def run_python(source, **options):
    """Runs a program in a process of its own, and gives what it prints. It must not complain."""
    source = "import numpy as np\nimport pto\n" + textwrap.dedent(source)
    done = subprocess.run([sys.executable, "-X", "faulthandler", "-c", source], text=True,
                          capture_output=True, timeout=600, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
