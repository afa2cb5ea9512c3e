# SPDX-License-Identifier: MIT
"""The times of a device's steps, for Perfetto."""

import dataclasses
import json
import os
from typing import Any, Self

from ._device import Device, resolve
from ._errors import check, text
from ._libpto import ffi, lib
from ._queue import Handler


@dataclasses.dataclass(frozen=True, kw_only=True)
class Step:
    """One finished operation. Its start and end are on the clock of time.monotonic_ns()."""

    name: str
    label: str
    start_ns: int
    end_ns: int
    device_ns: int


class Timeline:
    """Within `with Timeline(device) as timeline:`, each step that is queued is timed.

    Leaving the block waits for them. A timed step has jobs of its own, so small ones run slower.
    """

    def __init__(self, device: Device | None = None) -> None:
        self._device = resolve(device)
        steps: list[Step] = []

        def note(record: Any) -> None:
            steps.append(Step(name=text(record.name), label=text(record.label),
                              start_ns=record.start_ns, end_ns=record.end_ns,
                              device_ns=record.device_ns))

        self._steps = steps
        self._handler = Handler(note, self._device._queue.raised)

    @property
    def steps(self) -> list[Step]:
        """Those that have finished, in order."""
        return self._steps.copy()

    def __enter__(self) -> Self:
        queue = self._device._queue
        if queue.tracer is not None:
            raise RuntimeError("the device has a timeline already")
        check(lib.pto_stream_set_trace(queue.stream, lib.python_step_handler, self._handler.data))
        queue.tracer = self._handler
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        queue = self._device._queue
        check(lib.pto_stream_set_trace(queue.stream, ffi.NULL, ffi.NULL))
        queue.keep(self._handler, queue.queued)
        queue.tracer = None
        if failure is None:
            queue.wait()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the Trace Event format, which ui.perfetto.dev and chrome://tracing open."""
        track: dict[str, object] = {"pid": os.getpid(), "tid": 0}
        events: list[dict[str, object]] = [
            {"ph": "M", "name": "thread_name", "args": {"name": self._device.name}, **track}]
        events += [{"ph": "X", "name": step.name, "cat": "pto", "ts": step.start_ns / 1000,
                    "dur": (step.end_ns - step.start_ns) / 1000,
                    "args": {"label": step.label, "device_ns": step.device_ns}, **track}
                   for step in self.steps]
        with open(path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": events, "displayTimeUnit": "ns"}, file)
