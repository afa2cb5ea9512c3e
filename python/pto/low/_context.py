# SPDX-License-Identifier: MIT
"""Contexts, their jobs and their traps."""

import dataclasses
import errno
import operator
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

from .._array import Array
from .._device import Device, resolve
from .._errors import TrapError, check, check_program, create, struct, text
from .._libpto import ffi, lib
from .._queue import wait_for
from ._program import Program, pe_mask
from ._state import State, gpr_number, pe_number

_ARGUMENTS = lib.PTO_GPR_A7 - lib.PTO_GPR_A0 + 1


def _word(value: SupportsIndex) -> int:
    number = operator.index(value)
    if not -1 << 63 <= number < 1 << 64:
        raise OverflowError(f"a register cannot hold {number}")
    return number % (1 << 64)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Result:
    """What a job did."""

    core: int
    run_ns: int
    instructions: int
    blocks: int
    tile_blocks: int
    far_blocks: int
    exit_status: tuple[int, ...]  # for each PE

    @staticmethod
    def _of(job: Any) -> "Result":
        result = struct("result")
        check(lib.pto_job_get_result(job, result))
        fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(Result)}
        return Result(**dict(fields, exit_status=tuple(result.exit_status)))


class Trap:
    """Why a context is parked. The attributes are those of the lowest PE that trapped."""

    def __init__(self, handle: Any, context: "Context") -> None:
        record = lib.pto_trap_get_first(handle)
        self._handle = handle
        self._context = context
        self.pe: int = record.pe
        self.kind = text(lib.pto_trap_kind_name(record.kind))
        self.rule = text(lib.pto_rule_name(record.rule)) if record.rule else None
        self.pc: int = record.pc
        self.fault_address: int = record.fault_address
        self.message = text(lib.pto_trap_get_message(handle))

    def read_state(self) -> State:
        return self._context.read_state()

    def set_gpr(self, name: str, value: SupportsIndex, pe: int | None = None) -> None:
        """Changes a register at the resume, by default of the PE that trapped."""
        check(lib.pto_trap_set_gpr(self._handle, self.pe if pe is None else pe_number(pe),
                                   gpr_number(name), _word(value)))

    def resume(self) -> "Job":
        """Goes on after a post-commit trap, or runs the block again after a fault."""
        return Job(self._context, create("job", lib.pto_trap_resume, self._handle))

    def discard(self) -> None:
        """Abandons the program, so that the context takes new jobs."""
        check(lib.pto_trap_discard(self._handle))

    def __str__(self) -> str:
        return self.message


class Job:
    """Get one from Context.submit(). Dropping it leaves the job running."""

    def __init__(self, context: "Context", handle: Any) -> None:
        self._context = context
        self._handle = handle

    def done(self) -> bool:
        """Whether it has ended, in any way."""
        return self._wait(0) != -errno.ETIME

    def _wait(self, timeout: float | None) -> int:
        """A print is a trap, after which a new job goes on."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while (status := wait_for(lib.pto_job_wait, self._handle, timeout)) == -errno.ENOEXEC:
            trap = self._context.trap
            if trap is None or not lib.pto_trap_deliver_prints(trap._handle):
                break
            self._handle = trap.resume()._handle
            timeout = None if deadline is None else max(deadline - time.monotonic(), 0)
        return status

    def wait(self, timeout: float | None = None) -> Result:
        """Raises TrapError if it trapped. The context then stays parked on its `trap`."""
        status = self._wait(timeout)
        if status == -errno.ENOEXEC:
            sentence = text(lib.pto_last_error())
            raise TrapError(str(self._context.trap or sentence))
        check(status)
        return Result._of(self._handle)


class Context:
    """A virtual core, whose jobs run in order and share their tiles and Shared registers.

    Its jobs do not join the device's queue: wait for one before using the arrays that it writes.
    A `long_running` context has no timeout. Dropping a context cancels its jobs.
    """

    def __init__(self, device: Device | None = None, *, long_running: bool = False,
                 core: int | None = None) -> None:
        self._device = resolve(device)
        self._lock = threading.Lock()
        self._in_use: list[tuple[Any, list[Array]]] = []  # by job
        flags = (lib.PTO_CONTEXT_LONG_RUNNING * bool(long_running)
                 | lib.PTO_CONTEXT_PIN_CORE * (core is not None))
        context = create("context", lib.pto_context_new, self._device._handle,
                         struct("context_params", flags=flags, core=core or 0))
        # The destructor holds the arrays, which so outlive the jobs.
        self._handle = ffi.gc(context, lambda inner, arrays=self._in_use, release=ffi.release:
                              release(inner))

    @property
    def trap(self) -> Trap | None:
        """The trap that the context is parked on."""
        try:
            return Trap(create("trap", lib.pto_context_get_trap, self._handle), self)
        except OSError as error:
            if error.errno == errno.ENODATA:
                return None
            raise

    def submit(self, program: Program, /, *arguments: Array | SupportsIndex,
               pes: int | Iterable[int] = 1, validate: bool = True) -> Job:
        """Queues a job on so many PEs, or on a list of them, with the arguments in a0 to a7.

        An array gives its address, once the work that is queued on it has finished.
        """
        if len(arguments) > _ARGUMENTS:
            raise TypeError(f"a program takes at most {_ARGUMENTS} arguments, not {len(arguments)}")
        launch = struct("launch", program=program._handle, pe_mask=pe_mask(pes),
                        flags=0 if validate else lib.PTO_LAUNCH_NO_VALIDATE)
        for gpr, x in enumerate(arguments, lib.PTO_GPR_A0):
            if isinstance(x, Array):
                x._check_device(self._device)
                x._acquire()
            lib.pto_launch_set_gpr(launch, gpr, x.address if isinstance(x, Array) else _word(x))
        made = ffi.new("struct pto_job **")
        with self._lock:
            self._forget_finished()
            check_program(lib.pto_context_submit(self._handle, launch, made))
            job = ffi.gc(made[0], lib.pto_job_free)
            self._in_use.append((job, [x for x in arguments if isinstance(x, Array)]))
        return Job(self, job)

    def _forget_finished(self) -> None:
        """A job that trapped may yet be resumed, so its arrays stay until the context is idle."""
        status = struct("context_status")
        check(lib.pto_context_get_status(self._handle, status))
        if status.state == lib.PTO_CONTEXT_STATE_IDLE:
            self._in_use.clear()
        while self._in_use and not lib.pto_job_wait(self._in_use[0][0], 0):
            del self._in_use[0]

    def run(self, program: Program, /, *arguments: Array | SupportsIndex,
            pes: int | Iterable[int] = 1, validate: bool = True,
            handler: Callable[[Trap], object] | None = None) -> None:
        """Submits and waits. Each trap goes to the handler, and is resumed when that returns.

        Any exception, such as a trap with no handler or Ctrl-C, abandons the program.
        """
        job = self.submit(program, *arguments, pes=pes, validate=validate)
        try:
            while (status := job._wait(None)) == -errno.ENOEXEC:
                trap = self.trap
                if handler is None or trap is None:
                    raise TrapError(str(trap))
                handler(trap)
                job = trap.resume()
            check(status)
        except BaseException:
            lib.pto_context_cancel(self._handle)
            if wait_for(lib.pto_job_wait, job._handle, None) == -errno.ENOEXEC and self.trap:
                self.trap.discard()
            raise

    def cancel(self) -> None:
        """Stops the running job and cancels the queued ones, without waiting."""
        check(lib.pto_context_cancel(self._handle))

    def read_state(self) -> State:
        """Copies the state of an idle or parked context."""
        return State(create("state", lib.pto_context_read_state, self._handle))
