# SPDX-License-Identifier: MIT
"""The command's streams, signals and exit status. scripts/guest/agent.c is the other end."""

import os
import select
import signal
import socket
import struct
import termios
import threading
import time
import tty
from contextlib import ExitStack, suppress
from enum import IntEnum

from console import Console
from machine import Machine

MESSAGE = struct.Struct("<II")
# Bad page, oops, warning and soft lockup: set even if the console was told to be quiet.
BAD_TAINTS = 1 << 5 | 1 << 7 | 1 << 9 | 1 << 14
# A guest sends no heartbeat while it boots, however short the hang timeout.
BOOT_SECONDS = 90
# By QEMU's word for each.
ENDINGS = {
    "guest-reset": "the guest rebooted, which ends a run",
    "host-qmp-system-reset": "the guest was reset, which ends a run",
    "guest-shutdown": "the guest shut down before the command ended",
}


class Kind(IntEnum):
    STDOUT = 1
    STDERR = 2
    TAINT = 3
    ALIVE = 4
    EXIT = 5
    SIGNAL = 6
    WINDOW = 7


class GuestFailure(Exception):
    """The guest, rather than the command, went wrong."""


def on_terminal() -> bool:
    """Whether all three streams are a terminal, and this process is in its foreground."""
    try:
        return all(os.tcgetpgrp(fd) == os.getpgrp() for fd in range(3))
    except OSError:
        return False


def write_all(fd: int, data: bytes) -> None:
    while data:
        select.select([], [fd], [])
        with suppress(BlockingIOError):
            data = data[os.write(fd, data):]


def send_job(port: socket.socket, job: bytes) -> None:
    with suppress(OSError):
        port.sendall(job)
        port.shutdown(socket.SHUT_WR)


def send_input(port: socket.socket) -> None:
    with suppress(OSError):
        while select.select([0], [], []) and (data := os.read(0, 65536)):
            port.sendall(data)
    with suppress(OSError):
        port.shutdown(socket.SHUT_WR)


class Session:
    def __init__(self, machine: Machine, console: Console, terminal: bool) -> None:
        self._machine = machine
        self._console = console
        self._terminal = terminal

    def run(self, job: bytes, timeout: int | None, hang_timeout: int) -> int:
        """Return the command's exit status."""
        threading.Thread(target=send_job, args=(self._machine.job, job), daemon=True).start()
        self._wait_for_guest(max(hang_timeout, BOOT_SECONDS))
        started = time.monotonic()
        with ExitStack() as cleanup:
            self._attach(cleanup)
            while timeout is None or time.monotonic() - started < timeout:
                kind, value = MESSAGE.unpack(self._receive(MESSAGE.size, hang_timeout))
                if kind == Kind.EXIT:
                    return int(value)
                if kind != Kind.ALIVE:
                    self._deliver(kind, self._receive(value, hang_timeout))
        raise GuestFailure(f"the command was still running after {timeout} seconds")

    def _attach(self, cleanup: ExitStack) -> None:
        if self._terminal:
            cleanup.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            tty.setraw(0, termios.TCSADRAIN)
            signal.signal(signal.SIGWINCH, lambda *_: self._send_window_size())
            self._send_window_size()
        # In the background, a read of the terminal then ends the input and does not stop the run.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        signal.signal(signal.SIGINT, lambda *_: self._interrupt())
        threading.Thread(target=send_input, args=(self._machine.input,), daemon=True).start()

    def _send(self, kind: Kind, value: int) -> None:
        with suppress(ConnectionError):
            self._machine.control.sendall(MESSAGE.pack(kind, value))

    def _send_window_size(self) -> None:
        columns, rows = os.get_terminal_size(0)
        self._send(Kind.WINDOW, rows << 16 | columns)

    def _interrupt(self) -> None:
        """The first Ctrl-C is the command's to handle. The second ends the guest."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self._send(Kind.SIGNAL, signal.SIGINT)

    def _deliver(self, kind: int, data: bytes) -> None:
        if kind != Kind.TAINT:
            write_all(kind, data)
        elif int(data) & BAD_TAINTS and not self._console.complaint:
            raise GuestFailure(f"the guest's kernel warned or oopsed (its taint is {int(data)})")

    def _wait_for_guest(self, patience: int) -> None:
        if not select.select([self._machine.control], [], [], patience)[0]:
            raise GuestFailure(f"the guest hung: no sign of life for {patience} seconds")

    def _receive(self, length: int, patience: int) -> bytes:
        data = b""
        while len(data) < length:
            self._wait_for_guest(patience)
            more = b""
            with suppress(ConnectionError):
                more = self._machine.control.recv(length - len(data))
            if not more:
                raise GuestFailure(self._why_it_ended())
            data += more
        return data

    def _why_it_ended(self) -> str:
        if status := self._machine.quit():
            return f"QEMU ended with status {status}"
        self._console.wait_for_end()
        # To QEMU a panic looks like a reboot.
        if self._console.panicked:
            return "the guest panicked before the command ended"
        return ENDINGS.get(self._machine.end_reason(), "QEMU quit before the command ended")
