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
        self._receive(MESSAGE.size, max(hang_timeout, BOOT_SECONDS))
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

    def _receive(self, length: int, patience: int) -> bytes:
        data = b""
        while len(data) < length:
            if not select.select([self._machine.control], [], [], patience)[0]:
                raise GuestFailure(f"the guest hung: no sign of life for {patience} seconds")
            more = b""
            with suppress(ConnectionError):
                more = self._machine.control.recv(length - len(data))
            if not more:
                status = self._machine.quit()
                if status:
                    raise GuestFailure(f"QEMU ended with status {status}")
                raise GuestFailure("the guest panicked or shut down before the command ended")
            data += more
        return data
