# SPDX-License-Identifier: MIT
"""Calling kernels: the cache, the queue, graphs, traps, prints, and the examples."""

import dataclasses
import functools
import gc
import importlib
import pathlib
import re
import threading
import types

import numpy as np
import pytest

import pto
import pto.language as pl

pytestmark = pytest.mark.usefixtures("device")

TOP = pathlib.Path(__file__).parents[2]
FACTOR = 2
settings = types.ModuleType("settings")


def values(array):
    return np.asarray(array).tolist()


def add_to(x, y):
    pl.store(x, 0, pl.load(x, 0, 8) + y)


increase = pto.kernel(add_to)


def test_sizes_addresses_and_scalars_are_data():
    kernel = pto.kernel(add_to)
    for size in range(2, 8):
        x = pto.zeros(size, "float32")
        kernel(x, y=size / 2)
        assert values(x) == [size / 2] * size
    assert kernel.cache_info() == (5, 1)
    kernel(x, 1)
    kernel(pto.zeros(4, "float16"), 1)
    kernel(x[::2], 1)
    assert kernel.cache_info().misses == 4


def test_constants_that_are_equal_but_differ_build_apart(device):
    @pto.kernel
    def echo(handler, *, constant):
        pl.trap(handler, constant[0])

    given, seen = [1, 1.0, True, 0.0, -0.0, float("nan")], []
    for constant in given * 2:
        echo(seen.append, constant=[constant])
    device.synchronize()
    assert list(map(repr, seen)) == list(map(repr, given * 2))
    assert echo.cache_info() == (6, 6)


@dataclasses.dataclass(slots=True)
class Options:
    factor: int

    @property
    def doubled(self):
        return 2 * self.factor


@pto.kernel
def times_global(x):
    return x * FACTOR


def test_all_that_a_trace_reads_is_in_its_key(monkeypatch):
    enclosed, table, weights, options = 1, {"factor": [1]}, np.ones(1, int), Options(1)
    settings.factor = 1

    @pto.kernel
    def product(out):
        out[0] = (times_global.__wrapped__(enclosed) * table["factor"][0] * weights[0] *
                  options.doubled * settings.factor)

    def result():
        out = pto.zeros(1, "int32")
        product(out)
        return values(out)[0]

    assert result() == result() == 4
    assert product.cache_info() == (1, 1)
    enclosed = 2
    assert result() == 8
    monkeypatch.setitem(globals(), "FACTOR", 4)
    assert result() == 16
    table["factor"][0] = 2
    assert result() == 32
    weights[0] = 2
    assert result() == 64
    options.factor = 2
    assert result() == 128
    settings.factor = 2
    assert result() == 256


def test_a_function_is_a_constant_by_its_code_and_closure():
    @pto.kernel
    def apply(x, *, function):
        x[0] = function(x[0])

    x = pto.asarray([1])
    for n in 2, 3, 2:
        apply(x, function=lambda value: value * n)
        apply(x, function=functools.partial(pl.minimum, 5 * n))
    assert values(x) == [10]
    assert apply.cache_info() == (2, 4)


@pytest.mark.card
def test_kernels_keep_their_order_among_array_operations():
    x = pto.zeros(5, "float32")
    for _ in range(10):
        x = x * 2
        increase(x, 1)
    assert values(x) == [1023] * 5


def test_a_queued_kernel_keeps_its_arrays_and_its_handler(device):
    def make():
        @pto.kernel
        def late(x, wait, show):
            pl.trap(wait)
            pl.trap(show, pl.load(x, 0, 2))
        return late

    go, seen = threading.Event(), []
    make()(pto.asarray(np.full(1 << 16, 7)), go.wait, lambda tile: seen.append(tile.tolist()))
    gc.collect()
    others = [pto.asarray(np.zeros(1 << 16, int)) for _ in range(3)]
    go.set()
    device.synchronize()
    assert seen == [[[7, 7]]] and len(others) == 3


@pytest.mark.card
def test_a_graph_records_a_kernel():
    x = pto.zeros(3, "float32")
    with pto.Graph() as graph:
        increase(x, 1)
        y = x * 10
    assert values(x) == [0] * 3
    graph.run()
    graph.run()
    assert values(y) == [20] * 3


def test_threads_share_a_kernel(device):
    arrays = [pto.zeros(2, "int32") for _ in range(4)]
    kernel = pto.kernel(add_to)
    threads = [threading.Thread(target=lambda x=x: [kernel(x, 1) for _ in range(20)])
               for x in arrays]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [values(x) for x in arrays] == [[20, 20]] * 4
    assert kernel.cache_info().misses == 1


@pytest.mark.card
def test_a_handler_gets_values_from_each_pe_and_replies():
    @pto.kernel(pes=4)
    def ask(x, handler):
        row = pl.load(x, (pl.pe(), 0), 2)
        pl.store(x, (pl.pe(), 0), row * pl.trap(handler, pl.pe(), row, returns=float))

    x = pto.asarray(np.ones((4, 2), "float32"))
    ask(x, lambda pe, row: pe + row.sum() / 4)
    assert values(x) == [[pe + 0.5] * 2 for pe in range(4)]


@pytest.mark.card
def test_a_handlers_exception_reaches_the_caller_once(device):
    @pto.kernel
    def stop(x, handler):
        pl.trap(handler)
        x[0] = 1

    def refuse():
        raise KeyError("from the handler")

    x = pto.zeros(1, "int32")
    stop[8](x, refuse)
    with pytest.raises(KeyError, match="from the handler"):
        np.asarray(x)
    assert values(x) == [0]
    stop(x, lambda: None)
    assert values(x) == [1]
    assert not device._queue.raised


@pytest.mark.card
def test_a_kernel_prints(device, capsys):
    @pto.kernel
    def chatty(x, scale):
        pl.print("scale", scale)
        pl.print("tile", pl.load(x, 0, 2) * scale)

    chatty(pto.asarray(np.array([1, 2], "float32")), 1.5)
    device.synchronize()
    line = chatty.__wrapped__.__code__.co_firstlineno
    assert capsys.readouterr().out == (f"{__file__}:{line + 2}: PE0: scale = 1.5\n"
                                       f"{__file__}:{line + 3}: PE0: tile = FP32 1x2\n"
                                       "[[1.5,   3]]\n")


def test_the_assembly_has_the_python_lines_and_assembles():
    x = pto.zeros(2, "float32")
    text = increase.assembly(x, 1)
    assert "TADDS" in text and __file__ in text
    assert re.search(rf"\.loc .*\b{add_to.__code__.co_firstlineno + 1}\b", text)
    assert pto.low.assemble(text).code == increase.program(x, 1).code


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(TOP / "examples/python")
    return importlib.import_module


@pytest.mark.card
@pytest.mark.parametrize("name", ["softmax_kernel", "matmul_kernel"])
def test_the_examples_run(example, name, capsys):
    example(name).main()
    assert capsys.readouterr().out.count("agrees with NumPy") == 2


def test_the_product_example_takes_transposed_views(example):
    a, b = (np.arange(n * 70, dtype="float32").reshape(n, 70) % 5 for n in (129, 33))
    product = example("matmul_kernel").matmul(pto.asarray(a), pto.asarray(b).T)
    np.testing.assert_array_equal(product, a @ b.T)


def test_the_softmax_example_takes_a_masked_start(example):
    x = np.where(np.arange(600) < 590, -np.inf, 3).astype("float32").reshape(1, -1)
    np.testing.assert_allclose(example("softmax_kernel").softmax(pto.asarray(x)), (x > 0) / 10)


def test_the_manuals_code_prints_what_it_says(capsys):
    page = (TOP / "docs/python-kernels.md").read_text()
    blocks = re.findall(r"^```(python|output)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    code, output = ("".join(text for kind, text in blocks if kind == wanted)
                    for wanted in ("python", "output"))
    exec(compile(code, "manual.py", "exec"), {"__name__": "manual"})
    assert capsys.readouterr().out == output
    assert not [name for name in pl.__all__ if not re.search(rf"\b{name}\b", page)]
