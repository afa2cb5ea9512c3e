# SPDX-License-Identifier: MIT
"""Runs the debugger in batch mode."""

import pathlib

from command import pto

TOUR = ["--pes", 4, "tour.s", "out:n.npy:int64:8", "out:r.npy:float32:4x8"]
TRAPS = ["traps.s", "out:n.npy:int64:2"]


def attempt(arguments, *commands):
    return pto("debug", "--batch", *arguments, *(word for c in commands for word in ("-ex", c)))


def debug(arguments, *commands):
    """The output of commands that all succeed."""
    run = attempt(arguments, *commands)
    assert run.returncode == 0, run.stderr
    return run.stdout


def line_of(path, text):
    lines = pathlib.Path(path).read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if text in line)


def at(path, text):
    """The place of the first line that has this text, as the debugger writes it."""
    return f"{path}:{line_of(path, text)}"
