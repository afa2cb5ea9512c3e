# SPDX-License-Identifier: MIT
"""The prompt, as a person at a terminal has it."""

import fcntl
import os
import pty
import re
import select
import subprocess
import termios
import time

import pytest

from command import write

UP, LEFT, CTRL_A, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x01", "\x03", "\x04"
PATIENCE = 100


class Terminal:
    def __init__(self, *command, **environment):
        self.fd, other = pty.openpty()
        self.process = subprocess.Popen(
            command, stdin=other, stdout=other, stderr=other, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            env={**os.environ, "PTO_DEVICE": "emu", "TERM": "xterm", "EDITRC": os.devnull,
                 **environment})
        os.close(other)
        self.unread = ""

    def is_editing(self):
        return not termios.tcgetattr(self.fd)[3] & termios.ICANON

    def expect(self, pattern):
        while not (found := re.search(pattern, self.unread, re.S)):
            assert select.select([self.fd], [], [], PATIENCE)[0], self.unread
            self.unread += os.read(self.fd, 4096).decode().replace("\r", "")
        self.unread = self.unread[found.end():]
        return found

    def prompt(self):
        """Waits until the editor has shown its prompt, and takes keys one by one."""
        self.expect(r"\(pto\) ")
        while not self.is_editing():
            time.sleep(0.01)

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def ask(self, keys, pattern):
        self.send(keys + "\n")
        found = self.expect(pattern)
        self.prompt()
        return found

    def abandon_line(self):
        """A Ctrl-C just before the editor's read does not end that, so it is repeated."""
        deadline = time.monotonic() + PATIENCE
        while "Quit" not in self.unread:
            assert time.monotonic() < deadline, self.unread
            self.send(CTRL_C)
            while select.select([self.fd], [], [], 1)[0]:
                self.unread += os.read(self.fd, 4096).decode()
        self.unread = ""
        self.ask("print 77", "77 = 77")


@pytest.fixture
def open_terminal():
    terminals = []

    def start(*command, **environment):
        terminals.append(Terminal(*command, **environment))
        terminals[-1].prompt()
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.fd)


ENDLESS = "x: BSTART.STD DIRECT, x\naddi a0, 1, ->a0\nBSTOP\nnever: BSTART.STD\nBSTOP\n"


def test_editing_history_and_the_empty_line(open_terminal):
    terminal = open_terminal(os.environ["PTO"], "debug", write("endless.s", ENDLESS))
    terminal.ask("step 3", "is before STD")
    terminal.ask("", "is before STD")
    terminal.ask("p a0", r"a0 = 6 ")
    terminal.ask(UP + UP, "is before STD")
    terminal.ask(UP + UP, r"a0 = 9 ")
    terminal.ask("a0 1" + LEFT + "+" + CTRL_A + "p ", r"a0 \+1 = 10 ")
    terminal.ask("disas\t", r"addi a0, 1, ->a0")
    terminal.ask("stpe", "no command 'stpe'")
    terminal.send(CTRL_D)
    terminal.expect("quit\n")
    assert terminal.process.wait(PATIENCE) == 0 and not terminal.is_editing()


@pytest.mark.parametrize("stop", ["info break", "break never"], ids=["freely", "block by block"])
def test_ctrl_c_pauses_the_program_and_only_clears_a_line(open_terminal, stop):
    terminal = open_terminal(os.environ["PTO"], "debug", write("endless.s", (
        "BSTART.SYS; addi zero, 8, ->x0; addi zero, 257, ->x1; acrc 1\n" + ENDLESS)))
    terminal.ask(stop, "reakpoint")
    terminal.send("run\n")
    terminal.expect("PE0: 0\n")
    terminal.send(CTRL_C)
    terminal.expect(r"Interrupted\nPE0 is (in|before) \w+ at endless.s:")
    terminal.prompt()
    terminal.ask("step 2", "is before")
    count = int(terminal.ask("p a0", r"a0 = (\d+)")[1])
    terminal.send("half a comm")
    terminal.abandon_line()
    terminal.ask("step 5", "is before")
    terminal.ask("p a0", f"a0 = {count + 5} ")
    terminal.send("quit\n")
    assert terminal.process.wait(PATIENCE) == 0


def test_ctrl_c_clears_a_line_that_the_editor_is_still_taking_in(open_terminal):
    terminal = open_terminal(os.environ["PTO"], "debug", write("endless.s", ENDLESS))
    terminal.send("x" * 3000)
    terminal.expect("x")
    terminal.abandon_line()


def test_ctrl_c_at_an_applications_prompt_does_not_end_the_application(open_terminal):
    terminal = open_terminal(os.environ["PTO_APPLICATION"], "run", PTO_DEBUG="1",
                             PATH=os.path.dirname(os.environ["PTO"]))
    terminal.abandon_line()
    terminal.ask("set a1 = a0 + 16", "\n")
    terminal.send("continue\n")
    terminal.expect("result: done\nword 5: -22\n")
    assert terminal.process.wait(PATIENCE) == 0
