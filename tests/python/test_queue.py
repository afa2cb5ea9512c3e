# SPDX-License-Identifier: MIT
"""The queue: failures, lifetimes, threads, signals, fork, graphs and timelines."""

import concurrent.futures
import itertools
import json
import os
import threading

import numpy as np
import pytest

import pto
from programs import GATE
from pto import low
from pto._errors import struct
from pto._libpto import lib
from samples import assert_same, rounds, run_python

HERE = os.path.dirname(__file__)


def hold(device):
    """Stops the device's queue until the host writes to the array that this returns."""
    flag = pto.zeros(1, "int64", device=device)
    word, program = np.asarray(flag), low.assemble(GATE)
    launch = struct("launch", program=program._handle)
    device._queue.submit(lib.pto_stream_run_program, [flag._storage],
                         struct("program_step", launch=launch, tensor=[flag._tensor()]))
    return word


@pytest.fixture
def patient():
    with pto.Device("emu,timeout-ms=600000") as device:
        yield device


def test_devices(device):
    assert (pto.Device("emu,cores=3").cores, pto.Device("emu").name) == (3, "emu")
    assert pto.default_device() is device is pto.zeros(1).device
    with pytest.raises(ValueError, match="colour"):
        pto.Device("emu,colour=red")
    with pytest.raises(FileNotFoundError, match="absent"):
        pto.Device(os.path.join(HERE, "absent"))
    with pytest.raises(ValueError, match="no card"):
        pto.Device(len(pto.cards()))
    with pytest.raises(TypeError, match="pto.Device"):
        pto.zeros(1, device="emu")


@pytest.mark.card
def test_arrays_move_between_devices_only_when_asked(device):
    x, y = pto.ones((2, 2), "bfloat16"), pto.ones((2, 2), "bfloat16", device=pto.Device("emu"))
    for mix in lambda: x + y, lambda: x @ y, lambda: x.fill(y), lambda: pto.stack([x, y]):
        with pytest.raises(ValueError, match="to_device"):
            mix()
    assert (x + y.to_device(device)).tolist() == [[2, 2], [2, 2]]


def test_work_is_queued_and_a_wait_releases_the_gil(patient):
    done = pto.ones(3)
    patient.synchronize()
    word = hold(patient)
    result = done + 1
    assert done.size == 3 and pto.asarray([5]).item() == 5
    with pytest.raises(TimeoutError):
        patient.synchronize(timeout=0.01)
    threading.Timer(0.05, word.fill, [1]).start()
    assert result.tolist() == [2, 2, 2]


@pytest.mark.parametrize("wait", ["np.asarray(x)", "x.item()", "np.from_dlpack(x)",
                                  "device.synchronize()", "job.wait()"])
def test_ctrl_c_interrupts_a_wait(wait):
    assert run_python(f"""
        import os, signal, threading
        from test_queue import GATE, hold
        signal.signal(signal.SIGINT, signal.default_int_handler)
        device = pto.Device("emu,cores=2,timeout-ms=600000")
        flag = pto.zeros(1, "int64", device=device)
        job = pto.low.Context(device).submit(pto.low.assemble(GATE), flag)
        word = hold(device)
        x = pto.ones(1, device=device)
        try:
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            {wait}
        except KeyboardInterrupt:
            word[0] = 1
            print(x)
        """, cwd=HERE) == "[1.]\n"


def test_ctrl_c_while_queuing_loses_no_memory_in_use():
    assert run_python("""
        import signal
        def interrupt(*arguments):
            raise KeyboardInterrupt
        import sys
        sys.unraisablehook = lambda unraisable: None
        signal.signal(signal.SIGALRM, interrupt)
        x = pto.ones(50)
        for attempt in range(200):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-4 + attempt * 1e-6)
                for _ in range(500):
                    x + x
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt:
                pass
            fresh = pto.asarray(np.full(50, attempt))
            assert (fresh + x).sum().item() == 50 * (attempt + 1)
        print("right")
        """) == "right\n"


def test_cancel(patient):
    before = pto.ones(2)
    patient.synchronize()
    hold(patient)
    after = before + 1
    patient.cancel()
    with pytest.raises(pto.CancelledError):
        np.asarray(after)
    assert (before + 2).tolist() == [3, 3]


@pytest.mark.card
def test_a_failure_spoils_only_what_it_dropped(device):
    table, wrong = pto.arange(5), pto.asarray([7])
    before = table * 2
    bad = table[wrong]
    after = table + 1
    with pytest.raises(IndexError, match="indices holds 7"):
        device.synchronize()
    device.synchronize()
    assert_same(before, np.arange(5) * 2)
    for read in np.asarray, np.from_dlpack, memoryview, pto.Array.tolist, pto.negative:
        for x in bad, after[1:]:
            with pytest.raises(IndexError, match="never computed"):
                read(x)
    assert "shape=(1,)" in repr(bad)
    assert_same(table + 1, np.arange(1, 6))


def test_numpy_does_not_swallow_the_failure_of_a_write(device):
    x = pto.asarray([1, 2])
    x[pto.asarray([2])] = 5
    with pytest.raises(IndexError):
        np.asarray(x)
    assert_same(x, [1, 2])


def test_each_thread_learns_that_its_work_was_dropped(patient):
    x, wrong = pto.asarray([1]), pto.asarray([9])
    with concurrent.futures.ThreadPoolExecutor(1) as other:
        word = hold(patient)
        x[wrong]
        other.submit(x.fill, 2).result()
        word[0] = 1
        with pytest.raises(IndexError):
            patient.synchronize()
        with pytest.raises(IndexError):
            other.submit(x.item).result()
        assert other.submit(x.item).result() == 1


def test_a_new_thread_does_not_inherit_the_failure_of_one_that_has_ended(patient):
    """The C library gives a new thread the identifier of the last that ended."""
    def in_new_thread(function):
        with concurrent.futures.ThreadPoolExecutor(1) as thread:
            task, result = thread.submit(lambda: (threading.get_native_id(), function())).result()
        while os.path.exists(f"/proc/self/task/{task}"):
            os.sched_yield()
        return result

    x, wrong = pto.asarray([1]), pto.asarray([9])
    assert (x + 1).item() == 2  # The stream's own thread has started by then.
    in_new_thread(lambda: x[wrong])
    with pytest.raises(IndexError):
        patient.synchronize()
    assert in_new_thread(lambda: (x + 1).item()) == 2


@pytest.mark.card
def test_threads_share_a_device(device):
    def work(seed):
        for i in rounds(150):
            host = np.full(seed * 1000 + i, seed)
            x = pto.asarray(host, device=device)
            assert_same(x * x + i, host * host + i)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_memory_in_use_is_not_given_to_the_host(patient):
    word, results = hold(patient), []
    for size, value in itertools.product((10, 100000), range(4)):
        results.append((pto.asarray(np.full(size, value)) + 1).max())
    word[0] = 1
    assert [x.item() for x in results] == [1, 2, 3, 4] * 2


def mapped_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def test_the_pool_reuses_memory_and_gives_it_back(patient):
    x = pto.ones(10)
    assert len({(x + 1).address for _ in range(100)}) == 1
    patient.synchronize()
    before = mapped_bytes()
    arrays = [pto.empty(size, "uint8") for size in [50 << 20] * 20 + [60000] * 2000]
    assert mapped_bytes() - before > 1100 << 20
    del arrays
    assert mapped_bytes() - before < 400 << 20
    patient.empty_cache()
    assert mapped_bytes() - before < 20 << 20


@pytest.mark.card
def test_objects_go_in_any_order_while_work_runs():
    assert run_python("""
        import gc, itertools, os
        descriptors = len(os.listdir("/proc/self/fd"))
        orders = list(itertools.permutations(range(4)))
        for order in orders[::1 if os.environ["PTO_DEVICE"] == "emu" else 8]:
            device = pto.Device()
            a = pto.ones((99, 99), "float32", device=device)
            with pto.Graph(device) as graph:
                b = a @ a
            graph.run()
            result = b[::2] + 1 if order[0] % 2 else None
            objects = [device, a, b, graph]
            del device, a, b, graph
            for index in order:
                objects[index] = None
            assert result is None or (np.asarray(result) == 100).all()
        del result
        print(len(os.listdir("/proc/self/fd")) - descriptors, len(os.listdir("/proc/self/task")))
        """, env=dict(os.environ, OPENBLAS_NUM_THREADS="1")) == "0 1\n"


def test_exit_with_work_in_flight():
    assert run_python("""
        import threading
        from test_queue import hold
        device = pto.Device("emu,timeout-ms=600000")
        x = pto.ones(5, device=device)
        shared, capsule = np.from_dlpack(x), x.__dlpack__()
        pto.Timeline(device).__enter__()
        word = hold(device)
        for _ in range(1000):
            x += 1
        print("leaving")
        """, cwd=HERE) == "leaving\n"


@pytest.mark.card
def test_a_child_cannot_touch_its_parent_s_device():
    assert run_python("""
        import os, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x = pto.arange(4) + 1
        device = x.device
        if not os.fork():
            for use in lambda: x + 1, x.tolist, lambda: pto.asarray([9], device=device):
                try:
                    use()
                except RuntimeError as error:
                    print("fork" in str(error))
            del x, device
            print(pto.ones(2) + 1)
            raise SystemExit
        print(os.wait()[1], x * 2)
        """) == "True\nTrue\nTrue\n[2. 2.]\n0 [2 4 6 8]\n"


@pytest.mark.card
def test_a_graph_runs_again_on_new_input(rng, device):
    x, count = pto.zeros((4, 8), "float32"), pto.zeros((), "int32")
    with pto.Graph(device) as graph:
        y = (x @ x.T * 2).max(axis=0)
        count += 1
        with pytest.raises(RuntimeError, match="has not run"):
            np.asarray(y)
    assert count.item() == 0
    with pytest.raises(RuntimeError, match="has not run"):
        y + 1
    for _ in range(3):
        x[...] = host = rng.integers(9, size=(4, 8)).astype(np.float32)
        graph.run()
        pto.zeros((4, 4), "float32")
        assert_same(y, (host @ host.T * 2).max(axis=0))
    assert count.item() == 3


def test_a_graph_recovers_from_a_failure_and_records_one_thread(device):
    table, index = pto.arange(3), pto.asarray([5])
    with pto.Graph() as graph, concurrent.futures.ThreadPoolExecutor(1) as other:
        row = table[index]
        assert other.submit(lambda: (table + 1).tolist()).result() == [1, 2, 3]
    graph.run()
    with pytest.raises(IndexError):
        row.item()
    index[0] = 2
    graph.run()
    assert row.item() == 2
    with pytest.raises(KeyError), pto.Graph() as abandoned:
        raise KeyError
    with pytest.raises(RuntimeError, match="not been recorded"):
        abandoned.run()


@pytest.mark.card
def test_a_timeline(device, tmp_path):
    x = pto.ones((8, 8), "float32")
    with pto.Timeline(device) as timeline:
        with device.label('layer "1"\n'):
            y = x @ x
        pto.softmax(y)
    (x + 1).tolist()
    timeline.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    first, second = (event for event in events if event["ph"] == "X")
    assert [(e["name"], e["args"]["label"]) for e in (first, second)] == \
        [("matmul", 'layer "1"\n'), ("softmax", "")]
    assert first["ts"] < first["ts"] + first["dur"] <= second["ts"]


def test_a_handler_reads_what_is_there_and_cannot_wait_for_more(device):
    x, other, seen = pto.asarray([5]), pto.Device("emu"), []

    @pto.kernel
    def ask(x, handler):
        pto.language.trap(handler)

    def handler():
        seen.extend([x.item(), pto.ones((99, 99), device=other).sum().item()])
        (x + 1).item()

    ask(x, handler)
    with pytest.raises(RuntimeError, match="queued behind it"):
        device.synchronize()
    assert seen == [5, 9801]
