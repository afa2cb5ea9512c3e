# SPDX-License-Identifier: MIT
"""Usage: python_rows.py matmul|queue

Prints a row's figure and its baseline, for pto-bench. Both run on one embedded core.
"""

import sys
import time

import numpy as np

import pto
from matmul_kernel import matmul

SIDE = 1024
CALLS = 2000
LEAST_RUNS, LEAST_SECONDS = 5, 1.5


def best_times(clock, device, *tasks):
    """The least time of each task. They run by turns, so that a busy moment meets both."""
    best, runs, start = [float("inf")] * len(tasks), 0, time.monotonic()
    while runs < LEAST_RUNS or time.monotonic() - start < LEAST_SECONDS:
        for index, task in enumerate(tasks):
            before = clock()
            task()
            best[index] = min(best[index], clock() - before)
            device.synchronize()
        runs += 1
    return best


def matmul_row(device):
    """GFLOP/s of the example's kernel and of libpto's product, by the CPU time of all threads."""
    random = np.random.default_rng(0)
    a, b = (pto.asarray(random.random((SIDE, SIDE), np.float32)) for _ in range(2))
    np.testing.assert_allclose(matmul(a, b), a @ b, rtol=1e-5)
    times = best_times(time.process_time, device, lambda: np.asarray(matmul(a, b)),
                       lambda: np.asarray(a @ b))
    return [2 * SIDE ** 3 / seconds / 1e9 for seconds in times]


def queue_row(device):
    """Microseconds of the calling thread for each add of two 16x16 arrays, and for NumPy's."""
    def adds(x):
        for _ in range(CALLS):
            x + x

    on_host = np.ones((16, 16), np.float32)
    on_device = pto.asarray(on_host)
    times = best_times(time.thread_time, device, lambda: adds(on_device), lambda: adds(on_host))
    return [seconds / CALLS * 1e6 for seconds in times]


if __name__ == "__main__":
    with pto.Device("emu,cores=1") as opened:
        print(*{"matmul": matmul_row, "queue": queue_row}[sys.argv[1]](opened))
