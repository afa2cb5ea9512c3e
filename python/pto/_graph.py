# SPDX-License-Identifier: MIT
"""Graphs: work that is recorded once, and queued again with one call."""

from threading import get_ident
from typing import Any, Self

from ._device import Device, resolve
from ._errors import create
from ._libpto import ffi, lib
from ._queue import NEXT, Recording


class Graph:
    """Within `with Graph(device) as graph:`, this thread's operations are recorded and not run.

    Each run() then reads and writes the same arrays, which the graph keeps alive. To give it new
    input, write into them: `x[...] = batch`.
    """

    def __init__(self, device: Device | None = None) -> None:
        self._device = resolve(device)
        self._recording: Recording | None = None
        self._handle: Any = None

    @property
    def device(self) -> Device:
        return self._device

    def __enter__(self) -> Self:
        recordings = self._device._queue.recordings
        if self._recording is not None:
            raise RuntimeError("a graph is recorded once; make another")
        if get_ident() in recordings:
            raise RuntimeError("this thread is recording a graph already")
        self._thread = get_ident()
        recordings[self._thread] = self._recording = Recording(self._device._handle)
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        recording = self._device._queue.recordings.pop(self._thread)
        try:
            if failure is None:
                self._handle = create("graph", lib.pto_stream_end_graph, recording.stream)
        finally:
            ffi.release(recording.stream)

    def run(self) -> None:
        """Queues all that was recorded."""
        recording = self._recording
        if recording is None or self._handle is None:
            raise RuntimeError("the graph has not been recorded to its end")
        births = [storage.born for storage in recording.results]
        for storage in recording.results:
            storage.born = NEXT
        try:
            self._device._queue.submit(lib.pto_stream_run_graph, list(recording.storages),
                                       self._handle, ffi.NULL, 0, steps=recording.steps,
                                       keep=recording.kept or None)
        except BaseException:
            for storage, born in zip(recording.results, births):
                storage.born = born
            raise
