# SPDX-License-Identifier: MIT
"""docs/command.md and the examples' own instructions agree with the command."""

import os
import re
import subprocess
import sys

import pytest

from command import EXAMPLES, TOP, succeed

COMMON = {"--help", "--usage", "--version", "--device"}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)) - COMMON


def test_each_command_has_a_section_with_just_its_options():
    sections = dict(re.findall(r"^## pto (\w+)\n(.*?)(?=^## |\Z)",
                               (TOP / "docs/command.md").read_text(), re.M | re.S))
    commands = re.findall(r"^  ([a-z]+)  ", succeed("--help"), re.M)
    assert sorted(sections) == sorted(commands)
    for name in commands:
        assert options_in(sections[name]) == options_in(succeed(name, "--help")), name


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.s")), ids=lambda path: path.name)
def test_an_examples_instructions_work_as_typed(example):
    script = "\n".join(re.findall(r"^#   (.*)", example.read_text(), re.M))
    folders = map(os.path.dirname, (os.environ["PTO"], sys.executable))
    os.symlink(EXAMPLES, "examples")
    subprocess.run(["/bin/sh", "-ec", script], check=True, timeout=120,
                   env={**os.environ, "PATH": ":".join(folders), "PTO_DEVICE": "emu"})
    assert os.path.getsize(re.search(r"out:([^:]+)", script)[1])
