# SPDX-License-Identifier: MIT
"""Kernels' scalars, loops, conditions, grids, PEs, Shared registers and atomic blocks."""

import itertools
import math
import operator

import numpy as np
import pytest

import pto
import pto.language as pl

pytestmark = pytest.mark.usefixtures("device")


def values(array):
    return np.asarray(array).tolist()


@pto.kernel
def report(handler, x, y, *, function):
    pl.trap(handler, function(x, y))


ON_ANY = [operator.add, operator.sub, operator.mul, operator.truediv, operator.lt, operator.le,
          operator.gt, operator.ge, operator.eq, operator.ne, lambda x, y: abs(-x) - 3 * y]
ON_INTEGERS = [operator.floordiv, operator.mod, operator.and_, operator.or_, operator.xor,
               lambda x, y: ~x << 5 >> abs(y) % 7, lambda x, y: 100 // y + 100 % y]


@pytest.mark.parametrize("function", ON_ANY + ON_INTEGERS)
def test_scalars_compute_as_pythons(device, function):
    numbers = [7, -7, 2, -14, 1 << 30] + ([0.1, -2.5, math.nan] if function in ON_ANY else [])
    pairs, results = list(itertools.product(numbers, repeat=2)), []
    for x, y in pairs:
        report(results.append, x, y, function=function)
    device.synchronize()
    assert list(map(repr, results)) == [repr(function(x, y)) for x, y in pairs]


def test_scalars_convert_choose_and_negate(device):
    results = []
    for function in (lambda x, y: x.astype(int), lambda x, y: y.astype(float), pl.minimum,
                     pl.maximum, lambda x, y: ~(x < y), lambda x, y: pl.where(x, y, 0.5),
                     lambda x, y: pl.cdiv(y, 2), lambda x, y: x.astype(bool) + True):
        report(results.append, -2.7, 3, function=function)
    device.synchronize()
    assert list(map(repr, results)) == "-2 3.0 -2.7 3.0 False 3.0 2 2".split()


@pytest.mark.parametrize("dtype", ["int8", "uint32", "float16", "float32", "float64", "bool"])
def test_single_elements(dtype):
    @pto.kernel
    def transpose(x, out):
        i, j = pl.program_id(0), pl.program_id(1)
        out[j, i] = x[i, j]

    x, out = (np.arange(12).reshape(3, 4) * 1.5 - 3).astype(dtype), pto.zeros((4, 3), dtype)
    transpose[3, 4](pto.asarray(x), out)
    assert values(out) == x.T.tolist()


@pytest.mark.parametrize("bounds", [(0, 5, 1), (3, 3, 1), (5, 0, 1), (2, 11, 4), (9, -3, -5)])
def test_a_loop_counts_as_range_does(device, bounds):
    @pto.kernel
    def count(handler, start, stop, step, *, constant):
        for i in pl.range(start, stop, constant or step):
            pl.trap(handler, i)

    seen = []
    count(seen.append, *bounds, constant=min(bounds[2], 0))
    device.synchronize()
    assert seen == list(range(*bounds))


@pytest.mark.card
@pytest.mark.parametrize("passes", [0, 1, 7])
def test_nested_loops_and_conditions_carry_tiles_and_scalars(passes):
    @pto.kernel
    def fibonacci(x, out, passes):
        first = pl.load(x, 0, 4)
        old, new, odd = pl.Var(first), pl.Var(first * 2), pl.Var(0)
        for i in pl.range(passes, carry=[old, new, odd]):
            for _ in pl.range(2, carry=[old, new]):
                old.value, new.value = new.value, old.value + new.value
            with pl.when(i % 2, carry=[new]):
                new.value -= first
                odd.value += 1
            with pl.otherwise():
                new.value += i
        pl.store(out, 0, new.value + odd.value)

    x, out = np.arange(4), pto.zeros(4, "int64")
    fibonacci(pto.asarray(x), out, passes)
    old, new = x, x * 2
    for i in range(passes):
        old, new = old + new, old + 2 * new
        new = new - x if i % 2 else new + i
    assert values(out) == (new + passes // 2).tolist()


def test_a_while_loop_tests_before_each_pass():
    @pto.kernel
    def collatz(starts, lengths):
        n, length = pl.Var(starts[pl.program_id()]), pl.Var(0)
        for _ in pl.while_(lambda: n.value != 1):
            n.value = pl.where(n.value % 2, 3 * n.value + 1, n.value // 2)
            length.value += 1
        lengths[pl.program_id()] = length.value

    lengths = pto.zeros(3, "int32")
    collatz[3](pto.asarray([1, 6, 27]), lengths)
    assert values(lengths) == [0, 8, 111]


def test_a_variable_keeps_its_floats_and_what_was_read_of_it():
    @pto.kernel
    def halve(out):
        number = pl.Var(3.0)
        before = number.value
        for _ in pl.range(2):
            number.value /= 2
        out[0], out[1] = before, number.value

    out = pto.zeros(2, "float64")
    halve(out)
    assert values(out) == [3, 0.75]


def test_a_while_loop_may_test_a_tile():
    @pto.kernel
    def halve(x):
        tile = pl.Var(pl.load(x, 0, 2))
        for _ in pl.while_(lambda: (tile.value > 1).any(), carry=[tile]):
            tile.value /= 2
        pl.store(x, 0, tile.value)

    x = pto.asarray([2.0, 12.0])
    halve(x)
    assert values(x) == [0.125, 0.75]


@pytest.mark.card
@pytest.mark.parametrize("pes", [1, 4])
@pytest.mark.parametrize("grid", [(1, 1, 1), (3, 0, 2), (5, 6, 7)])
def test_each_pe_runs_each_program_of_the_grid_once(pes, grid):
    @pto.kernel(pes=pes)
    def visit(counts):
        pl.atomic_add(counts, (pl.program_id(0), pl.program_id(1), pl.program_id(2), pl.pe()),
                      pl.num_programs(1))

    counts = pto.zeros((*grid, 4), "int32")
    visit[grid](counts)
    np.testing.assert_array_equal(counts, np.broadcast_to((np.arange(4) < pes) * grid[1],
                                                          counts.shape))


def test_cores_run_programs_side_by_side():
    @pto.kernel
    def meet(arrived):
        pl.atomic_add(arrived, 0, 1)
        for _ in pl.while_(lambda: pl.atomic_add(arrived, 0, 0) < pl.num_programs()):
            pass

    arrived = pto.zeros(1, "int32", device=pto.Device("emu,cores=3"))
    meet[3](arrived)
    assert values(arrived) == [3]


@pytest.mark.parametrize("cores", [1, 2])
def test_an_endless_kernel_can_be_cancelled(cores):
    @pto.kernel
    def spin(x):
        for _ in pl.while_(lambda: x[0] == 0):
            pass

    device = pto.Device("emu,cores=2")
    spin[cores](pto.zeros(1, "int32", device=device))
    with pytest.raises(TimeoutError):
        device.synchronize(timeout=0.1)
    device.cancel()
    spin[cores](pto.asarray([1], device=device))
    device.synchronize()


def test_pes_exchange_tiles():
    @pto.kernel(pes=4)
    def rotate(x):
        pl.store(x, (pl.pe(), 0), pl.ops.gmov(pl.load(x, (pl.pe(), 0), 2), (pl.pe() + 1) % 4))

    x = pto.asarray(np.arange(8, dtype="int32").reshape(4, 2))
    rotate(x)
    assert values(x) == [[2, 3], [4, 5], [6, 7], [0, 1]]


@pytest.mark.card
def test_shared_registers_last_from_kernel_to_kernel():
    @pto.kernel(pes=4)
    def keep_weights(w, *, columns):
        pl.share(7, pl.load(w, (pl.pe(), 0, 0), (8, columns)))

    @pto.kernel(pes=4, keep_shared=True)
    def apply(x, out):
        w, top = pl.shared(7, (8, 4)), pl.program_id() * 2
        pl.store(out, (pl.pe(), top, 0), pl.load(x, (top, 0), (2, 8)) @ w + w.sum(0))

    random = np.random.default_rng(0)
    x, w = (random.integers(9, size=shape).astype("float32") for shape in ((9, 8), (4, 8, 4)))
    out = pto.zeros((4, 9, 4), "float32")
    keep_weights(pto.asarray(w), columns=2)  # The register's shape is not fixed for ever.
    keep_weights(pto.asarray(w), columns=4)
    apply[5](pto.asarray(x), out)
    np.testing.assert_array_equal(out, x @ w + w.sum(1, keepdims=True))


@pytest.mark.card
@pytest.mark.parametrize("block", [pl.atomic, pl.far])
def test_a_transaction_loses_no_update(block):
    @pto.kernel(pes=4)
    def transfer(accounts):
        for _ in pl.range(5):
            with block():
                accounts[0] -= 0.5
                accounts[1] += 0.5

    accounts = pto.asarray([1000.0, 0.0])
    transfer[20](accounts)
    assert values(accounts) == [800, 200]
    assert ("atomic" if block is pl.atomic else "far") in transfer.assembly(accounts)


def test_a_transaction_that_fails_has_no_effect(device):
    @pto.kernel
    def spill(x):
        with pl.atomic():
            x[0] = 1
            x[2] = 1

    x = pto.zeros(2, "int32")
    spill(x)
    with pytest.raises(IndexError, match=f":{spill.__wrapped__.__code__.co_firstlineno + 4}: "):
        device.synchronize()
    assert values(x) == [0, 0]


@pytest.mark.parametrize("name, after", [("add", 2), ("and", 4), ("or", -2), ("xor", -6),
                                         ("min", -10), ("max", 12), ("swap", -10)])
def test_atomic_operations_give_what_was_held(name, after):
    @pto.kernel
    def update(x, *, function):
        x[1] = function(x, 0, -10)
        x[3] = pl.atomic_cas(x, 2, 4, 1) + pl.atomic_cas(x, 2, 5, 6)

    x = pto.asarray(np.array([12, 0, 5, 0], "int32"))
    update(x, function=getattr(pl, f"atomic_{name}"))
    assert values(x) == [after, 12, 6, 10]
