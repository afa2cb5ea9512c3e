# SPDX-License-Identifier: MIT
"""The guide's hunt for a bug goes as it says."""

import os
import re
import shlex
import subprocess
import sys

import numpy as np

from command import TOP, pto, succeed, write

SECTION = re.search(r"^## Find a bug.*?(?=^## )", (TOP / "docs/guide.md").read_text(),
                    re.M | re.S)[0]


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", SECTION, re.M | re.S)[1]


def test_the_session_finds_the_bug_and_the_fix_mends_it():
    os.symlink(TOP / "examples", "examples")
    folders = map(os.path.dirname, (os.environ["PTO"], sys.executable))
    subprocess.run(["/bin/sh", "-ec", block("sh")], check=True, timeout=120,
                   env={"PATH": ":".join(folders), "PTO_DEVICE": "emu"})
    x = np.load("x.npy").astype("f8")
    assert np.isnan(np.load("y.npy")).any()

    first, session = block("console").split("\n", 1)
    arguments = shlex.split(first)[3:]
    commands = re.findall(r"^\(pto\) (.*\n)", session, re.M)
    run = pto("debug", *arguments, input="".join(commands))
    assert run.stderr == ""
    assert run.stdout == re.sub(r"^(\(pto\) ).*\n", r"\1", session, flags=re.M)

    wrong, right = re.search(r"Change `(\w+)` to `(\w+)`", SECTION).groups()
    write("bug.s", open("bug.s").read().replace(wrong, right))
    succeed("run", *arguments)
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    np.testing.assert_allclose(np.load("y.npy"), powers / powers.sum(axis=1, keepdims=True),
                               rtol=2e-5, atol=1e-37)
