# SPDX-License-Identifier: MIT
"""Runs the command that $PTO names, on the embedded core."""

import os
import pathlib
import subprocess

TOP = pathlib.Path(__file__).resolve().parents[2]
EXAMPLES = TOP / "examples"


def start(*arguments, **options):
    return subprocess.Popen([os.environ["PTO"], *map(str, arguments)], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                            env={**os.environ, "PTO_DEVICE": "emu"}, **options)


def pto(*arguments, **options):
    return subprocess.run([os.environ["PTO"], *map(str, arguments)], capture_output=True, text=True,
                          env={**os.environ, "PTO_DEVICE": "emu"}, timeout=120, **options)


def succeed(*arguments, **options):
    """The standard output of a run that has nothing to complain of."""
    run = pto(*arguments, **options)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def write(name, content):
    pathlib.Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def read(name):
    return pathlib.Path(name).read_bytes()
