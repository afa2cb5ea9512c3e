# SPDX-License-Identifier: MIT
"""A kernel's mistakes: each gets an exception that says what to do, and names its line."""

import inspect
import traceback

import numpy as np
import pytest

import pto
import pto.language as pl

pytestmark = pytest.mark.usefixtures("device")

MISTAKES = []


def mistake(error, words):
    """Registers a kernel whose line with the comment `here` is to blame."""
    def register(function):
        MISTAKES.append(pytest.param(function, error, words, id=function.__name__))

    return register


@mistake(TypeError, r"Python's `if`.*use pl.when\(\)")
def python_if(x, n):
    if n > 0:  # here
        pass


@mistake(TypeError, r"use pl.range\(\)")
def python_range(x, n):
    range(x.shape[0])  # here


@mistake(TypeError, "use pto.language's")
def array_function(x, n):
    pto.exp(pl.zeros(4))  # here


@mistake(TypeError, "keyword-only parameter")
def shape_from_data(x, n):
    pl.load(x, 0, n)  # here


@mistake(TypeError, "a condition is one Scalar")
def mask_as_condition(x, n):
    with pl.when(pl.load(x, 0, 4) > 0):  # here
        pass


@mistake(pto.ProgramError, "TEXP of S32")
def wrong_type_for_the_device(x, n):
    pl.exp(pl.arange(4))  # here


@mistake(pto.ProgramError, "TLOAD of FP32 64x64")
def tile_too_large(x, n):
    pl.ops.tload("float32", 64, 64, x.address, 0)  # here


@mistake(pto.ProgramError, "powers? of two")
def odd_product(x, n):
    pl.zeros((3, 4)) @ pl.zeros((4, 4))  # here


@mistake(pto.ProgramError, "has aged out")
def too_many_tiles(x, n):
    pl.store(x, 0, sum([pl.zeros(4) for _ in range(80)]))  # here


@mistake(TypeError, "float32 and int32; convert")
def mixed_types(x, n):
    pl.zeros(4) + pl.arange(4)  # here


@mistake(TypeError, "is a float, where int32 is needed")
def float_beside_integers(x, n):
    pl.arange(4) * 0.5  # here


@mistake(OverflowError, "300 is outside the range of uint8")
def constant_out_of_range(x, n):
    pl.zeros(4, "uint8") + 300  # here


@mistake(ValueError, r"\(1, 4\) and \(1, 5\) do not broadcast")
def shapes_differ(x, n):
    pl.zeros(4) + pl.zeros(5)  # here


@mistake(IndexError, "x has 1 axes, and is given 2")
def too_many_indices(x, n):
    pl.load(x, (0, 0), 4)  # here


@mistake(pto.ProgramError, "reads `total` and then assigns to it")
def rebinding_a_tile(x, n):
    total = pl.zeros(4)
    for _ in pl.range(n):  # here
        total = total + 1
        pl.store(x, 0, total)


@mistake(pto.ProgramError, "reads `offset` and then assigns to it")
def rebinding_a_number(x, n):
    offset = 0
    for _ in pl.range(n):  # here
        x[offset] = 1
        offset += 1


@mistake(pto.ProgramError, "reads `n` and then assigns to it")
def rebinding_in_a_condition(x, n):
    for _ in pl.while_(lambda: n > 0):  # here
        n = x[0]


@mistake(pto.ProgramError, "which has ended; keep it in a pl.Var")
def value_outlives_its_scope(x, n):
    with pl.when(n):
        n = n + 1
    x[0] = n  # here


@mistake(pto.ProgramError, "must list it in `carry`")
def not_carried(x, n):
    total = pl.Var(pl.zeros(4))
    for _ in pl.range(n):
        total.value += 1  # here


@mistake(pto.ProgramError, "`break` or `return` cannot leave this loop")
def python_break(x, n):
    for _ in pl.range(n):  # here
        break


@mistake(pto.ProgramError, "`return` cannot leave a condition")
def python_return(x, n):
    with pl.when(n):  # here
        return
    x[0] = 1


@mistake(pto.ProgramError, "`continue`")
def python_continue(x, n):
    for i in pl.range(n):
        with pl.when(i):  # here
            continue
        x[0] = 1


@mistake(pto.ProgramError, "must follow a when")
def lone_otherwise(x, n):
    with pl.otherwise():  # here
        pass


@mistake(pto.ProgramError, "cannot hold a tile operation")
def tile_in_a_transaction(x, n):
    with pl.atomic():
        pl.zeros(4)  # here


@mistake(ValueError, "keep_shared=True")
def shared_from_nowhere(x, n):
    pl.shared(0, 4)  # here


@mistake(ValueError, "pes=4")
def shared_on_one_pe(x, n):
    pl.share(0, pl.zeros(4))  # here


@mistake(TypeError, "one of the kernel's positional arguments")
def handler_from_outside(x, n):
    pl.trap(print)  # here


@mistake(IndexError, "out of bounds for axis 0 of x")
def index_past_the_end(x, n):
    x[0] = 1 // n
    x[n] = 1  # here


@mistake(IndexError, "negative index of x")
def tile_before_the_start(x, n):
    pl.load(x, -n, 4)  # here


@mistake(ZeroDivisionError, "by zero")
def scalar_division_by_zero(x, n):
    x[0] = 1 // (n - 4)  # here


@mistake(AssertionError, "n is too large")
def failed_assertion(x, n):
    pl.assert_(n < 4, "n is too large")  # here


@mistake(pto.TrapError, "zero")
def tile_division_by_zero(x, n):
    pl.arange(4) // pl.arange(4)  # here


@mistake(pto.TrapError, "not mapped for reading")
def wild_address(x, n):
    pl.ops.tload("float32", 1, 4, n, 0)  # here


@pytest.mark.parametrize("function, error, words", MISTAKES)
def test_a_mistake_names_its_line(device, function, error, words):
    lines, first = inspect.getsourcelines(function)
    line = first + next(index for index, text in enumerate(lines) if "# here" in text)
    with pytest.raises(error, match=words) as raised:
        pto.kernel(function)(pto.zeros(4, "float32"), 4)
        device.synchronize()
    in_traceback = [frame.lineno for frame in traceback.extract_tb(raised.tb)
                    if frame.name == function.__name__]
    assert in_traceback == [line] or f"test_kernel_errors.py:{line}" in str(raised.value)


@pto.kernel
def fill(*arrays):
    for array in arrays:
        array[0] = 1


@pytest.mark.parametrize("call, error, words", [
    (lambda x: fill(np.zeros(1)), TypeError, "argument 0 is a ndarray.*pto.asarray"),
    (lambda x: fill(*[x] * 13), ValueError, "at most 12 arrays"),
    (lambda x: fill(*[1] * 30), ValueError, "at most 29 scalars"),
    (lambda x: fill(1 << 63), OverflowError, "outside the range of int64"),
    (lambda x: fill(x, pto.zeros(1, device=pto.Device("emu"))), ValueError, "two open devices"),
    (lambda x: fill[-1](x), ValueError, "none negative"),
    (lambda x: fill[1 << 20, 1 << 20](x), ValueError, "at most 2147483647 programs"),
    (lambda x: fill[1.5](x), TypeError, "integer"),
    (lambda x: pto.kernel(lambda x: x[0])(x), TypeError, "a kernel returns nothing"),
    (lambda x: pto.kernel(lambda: pl.load(x, 0, 1))(), TypeError, "that are its arguments"),
    (lambda x: pto.kernel(lambda x: fill(x))(x), RuntimeError, "cannot launch another"),
    (lambda x: pto.kernel(pes=2)(lambda: None), ValueError, "1 or 4"),
    (lambda x: pl.zeros(4), RuntimeError, "only inside a function"),
])
def test_a_wrong_call_is_refused(call, error, words):
    with pytest.raises(error, match=words):
        call(pto.zeros(1, "float32"))
