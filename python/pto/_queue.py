# SPDX-License-Identifier: MIT
"""A device's stream, and the record of which of its steps have run or failed.

Each step has a *ticket*, counted from 1. Memory carries the ticket of its last use, and the host
may touch it once that step has finished.
"""

import atexit
import bisect
import errno
import os
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Container, Sequence
from threading import Thread, current_thread, get_ident
from typing import TYPE_CHECKING, Any, NamedTuple

from ._errors import check, create, exception, struct, text
from ._libpto import ffi, lib

if TYPE_CHECKING:
    from ._memory import Storage

# Python runs signal handlers between calls, so a wait is made of calls this long.
_SLICE_NS = 20_000_000
# A step takes the host's memory until it has run, so a program may get only this far ahead.
_MOST_PENDING = 1 << 16

# Storage.born for memory that no step has to fill, that the next step fills, and that a graph will.
GIVEN, NEXT, RECORDED = -1, 0, -2

_queues: "weakref.WeakSet[Queue]" = weakref.WeakSet()
# The threads that are inside a handler, each with the `raised` of the queue that waits for it.
_handling: dict[int, object] = {}


def wait_for(function: Callable[[Any, int], int], subject: Any, timeout: float | None) -> int:
    """Calls one of libpto's waits, without the GIL, so that Ctrl-C interrupts it."""
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"the timeout is {timeout}, and must be at least 0 seconds")
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        left_ns = max(deadline - time.monotonic(), 0) * 1e9
        status = function(subject, int(min(left_ns, _SLICE_NS)))
        if status != -errno.ETIME or left_ns <= _SLICE_NS:
            return status


class Handler:
    """A Python function for libpto to call, and the list that takes what it raises."""

    def __init__(self, function: Callable[[Any], Any], raised: list[BaseException]) -> None:
        self._call = function, raised
        self.data = ffi.new_handle(self._call)


def _run_handler(function: Callable[[Any], Any], raised: list[BaseException], subject: Any) -> Any:
    outer = _handling.get(get_ident())
    _handling[get_ident()] = raised
    try:
        return function(subject)
    except BaseException as error:
        raised.append(error)
        return None
    finally:
        if outer is None:
            del _handling[get_ident()]
        else:
            _handling[get_ident()] = outer


def _dispatch(subject: Any, data: Any) -> Any:
    function, raised = ffi.from_handle(data)
    return _run_handler(function, raised, subject)


def _print(line: Any, data: Any) -> None:
    _run_handler(sys.stdout.write, [], text(line.text) + "\n")


ffi.def_extern("python_diagnostic_handler")(_dispatch)
ffi.def_extern("python_step_handler")(_dispatch)
ffi.def_extern("python_trap_handler")(lambda *given: _dispatch(*given) or lib.PTO_TRAP_DISCARD)
ffi.def_extern("python_print_handler")(_print)


class Recording:
    """What one thread queues while it records a graph, on a stream that runs nothing."""

    def __init__(self, device: Any) -> None:
        self.stream = create("stream", lib.pto_stream_new, device, ffi.NULL)
        self.steps = 0
        self.storages: set[Storage] = set()
        self.results: list[Storage] = []
        self.kept: list[object] = []
        check(lib.pto_stream_begin_graph(self.stream))


class _Failure(NamedTuple):
    first: int
    last: int
    status: int
    sentence: str


class Queue:
    def __init__(self, device: Any) -> None:
        self.stream = create("stream", lib.pto_stream_new, device, ffi.NULL)
        self.queued = 0
        self.finished = 0
        self.recordings: dict[int, Recording] = {}
        self.labels: dict[int, bytes] = {}  # by thread, as are the recordings
        self.tracer: Handler | None = None
        self.raised: list[BaseException] = []  # by handlers
        self.forked = False
        self._device = device
        self._lock = threading.RLock()
        self._counters = struct("stream_counters")
        self._uncounted = 0  # tickets of steps that libpto will never count as finished
        self._failures: list[_Failure] = []
        # These outlast a thread, whose identifier the next may get.
        self._last_tickets = weakref.WeakKeyDictionary[Thread, int]()
        self._unreported = weakref.WeakKeyDictionary[Thread, _Failure]()
        self._kept: deque[tuple[int, object]] = deque()
        _queues.add(self)

    def __del__(self, handling: Container[int] = _handling,
                ident: Callable[[], int] = get_ident) -> None:
        # The stream must stop before what it uses goes, and cannot wait for its own thread.
        if not hasattr(self, "_kept"):
            return
        if ident() in handling:
            Thread(target=lambda: ffi.release(self.stream)).start()
        else:
            self.stream.__exit__(None, None, None)

    def submit(self, function: Callable[..., int], storages: Sequence["Storage"],
               *arguments: object, steps: int = 1, keep: object = None) -> None:
        """Calls function(stream, *arguments), which queues work on these storages."""
        thread = get_ident()
        if thread in self.labels:
            function = _labelled(function, self.labels[thread])
        if self._failures or self.recordings:
            for storage in storages:
                self._check_result(storage)
            if thread in self.recordings:
                self._record(self.recordings[thread], function, storages, arguments, steps, keep)
                return
        if self.queued - self.finished > _MOST_PENDING:
            self.wait()
        with self._lock:
            # Ctrl-C may come between any two lines, and a ticket with no step does no harm.
            self.queued = ticket = self.queued + steps
            for storage in storages:
                if storage.born == RECORDED:
                    self.queued -= steps
                    raise RuntimeError(_NOT_RUN)
                storage.used = ticket
                if storage.born == NEXT:
                    storage.born = ticket
            if keep is not None:
                self._kept.append((ticket, keep))
            status = function(self.stream, *arguments)
            if status:
                self.queued -= steps
                raise exception(status)
            self._last_tickets[current_thread()] = ticket

    def _record(self, recording: Recording, function: Callable[..., int],
                storages: Sequence["Storage"], arguments: Sequence[object], steps: int,
                keep: object) -> None:
        check(function(recording.stream, *arguments))
        recording.steps += steps
        recording.storages.update(storages)
        if keep is not None:
            recording.kept.append(keep)
        for storage in storages:
            if storage.born == NEXT:
                storage.born = RECORDED
                recording.results.append(storage)

    def keep(self, thing: object, ticket: int) -> None:
        """Holds a reference until a step has finished. A finalizer may call this."""
        if ticket > self.finished:
            self._kept.append((ticket, thing))

    def poll(self) -> int:
        """Gives the last ticket that has finished, without waiting."""
        with self._lock:
            self._advance(self._count_steps() + self._uncounted)
        return self.finished

    def _count_steps(self) -> int:
        check(lib.pto_stream_read_counters(self.stream, self._counters))
        return int(self._counters.steps)

    def _advance(self, ticket: int) -> None:
        self.finished = max(self.finished, ticket)
        while self._kept and self._kept[0][0] <= self.finished:
            self._kept.popleft()

    def _is_in_handler(self) -> bool:
        """Whether the stream is waiting for this thread, which so cannot wait for it."""
        return _handling.get(get_ident()) is self.raised

    def wait(self, timeout: float | None = None) -> None:
        """Waits for all that is queued. A failure is raised here, and in each thread it cost."""
        if self._is_in_handler():
            return
        with self._lock:
            ticket = self.queued
            event = create("event", lib.pto_stream_record_event, self.stream)
        status = wait_for(lib.pto_event_wait, event, timeout)
        if status == -errno.ETIME:
            raise TimeoutError(f"the device has not finished after {timeout} seconds")
        with self._lock:
            if status and ticket > self.finished:
                self._take_failure()
            elif ticket == self.queued:
                self._uncounted = ticket - self._count_steps()
            self._advance(ticket)
        self._report()

    def _report(self) -> None:
        if failure := self._unreported.pop(current_thread(), None):
            raise self.raised.pop() if self.raised else exception(failure.status, failure.sentence)

    def _take_failure(self) -> None:
        """With the lock, once the stream drops its steps: notes which, and lets it work again."""
        status = lib.pto_stream_wait(self.stream, lib.PTO_FOREVER)
        if not status:
            return
        sentence, steps = text(lib.pto_last_error()), self._count_steps()
        failure = _Failure(steps + self._uncounted + 1, self.queued, status, sentence)
        self._failures.append(failure)
        self._uncounted = self.queued - steps
        self._advance(self.queued)
        self._unreported[current_thread()] = failure
        for thread, ticket in self._last_tickets.items():
            if ticket >= failure.first:
                self._unreported[thread] = failure
        self._last_tickets.clear()

    def _failure_of(self, storage: "Storage") -> _Failure | None:
        """What dropped the step that should have filled this memory."""
        index = bisect.bisect(self._failures, storage.born, key=lambda failure: failure.first)
        failure = self._failures[index - 1] if index else None
        return failure if failure and storage.born <= failure.last else None

    def will_fill(self, storage: "Storage") -> bool:
        """Whether this memory has values, or as far as is known will have them after a wait."""
        return not (self.forked or storage.born == RECORDED or self._failure_of(storage))

    def _check_result(self, storage: "Storage") -> None:
        if failure := self._failure_of(storage):
            raise exception(failure.status, f"the array was never computed: {failure.sentence}")

    def acquire(self, storage: "Storage") -> None:
        """Returns once the host may read and write this memory."""
        if self.forked:
            check(lib.pto_device_check(self._device))
        if storage.born == RECORDED:
            raise RuntimeError(_NOT_RUN)
        if storage.used > self.finished:
            if self._is_in_handler() and storage.born > self.poll():
                raise RuntimeError("a handler cannot wait for work that is queued behind it")
            self.wait()
        if self._failures:
            self._report()
            self._check_result(storage)

    def cancel(self) -> None:
        if self._is_in_handler():
            raise RuntimeError("a handler cannot cancel the work that waits for it; raise instead")
        # The first call is without the lock, which a running handler may need.
        check(lib.pto_stream_cancel(self.stream))
        with self._lock:
            check(lib.pto_stream_cancel(self.stream))
            self._take_failure()
            self._advance(self.queued)
            self._unreported.pop(current_thread(), None)
            self.raised.clear()

    def submit_labelled(self, label: bytes, function: Callable[..., int],
                        storages: Sequence["Storage"], *arguments: object,
                        keep: object = None) -> None:
        """As submit(), for a step that errors and timelines call by a name."""
        self.submit(_labelled(function, label), storages, *arguments, keep=keep)


def _labelled(function: Callable[..., int], label: bytes) -> Callable[..., int]:
    def labelled(stream: Any, *arguments: object) -> int:
        try:
            lib.pto_stream_set_label(stream, label)
            return function(stream, *arguments)
        finally:
            lib.pto_stream_set_label(stream, ffi.NULL)

    return labelled


_NOT_RUN = "the array is the result of a graph that has not run yet"


def caller() -> bytes:
    """The file and line that called into this package, as a label."""
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__package__")).split(".")[0] == "pto":
        frame = frame.f_back
    return os.fsencode(f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}")


def _stop_all() -> None:
    """No handler may run once the interpreter has begun to shut down."""
    for queue in list(_queues):
        lib.pto_stream_cancel(queue.stream)


def _disown_all() -> None:
    _handling.clear()
    for queue in _queues:
        queue.forked = True
        queue._lock = threading.RLock()


atexit.register(_stop_all)
os.register_at_fork(after_in_child=_disown_all)
