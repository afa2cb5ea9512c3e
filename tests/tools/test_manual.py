# SPDX-License-Identifier: MIT
"""The command's and the assembly pages, and the examples' instructions, agree with the command."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

from command import EXAMPLES, TOP, succeed, write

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


def test_the_assembly_pages_programs_do_what_it_says():
    doubles, table = re.findall(r"```asm\n(.*?)```", (TOP / "docs/assembly.md").read_text(), re.S)
    tiles = np.arange(3 * 256, dtype="f4").reshape(3, 16, 16)
    np.save("x.npy", tiles)
    succeed("run", write("doubles.s", doubles), "inout:x.npy", 3)
    assert (np.load("x.npy") == 2 * tiles).all()
    registers = succeed("run", "--registers", write("table.s", table))
    a0, a1, end = (int(x, 16) for x in re.findall(r"(?:a0|a1|ra) +(\w{16})", registers))
    assert (a0, a1) == (42, end - 8)


def test_the_assembly_pages_spellings_are_accepted_and_the_first_is_canonical():
    table = re.search(r"\| Canonical .*?\n\n", (TOP / "docs/assembly.md").read_text(), re.S)[0]
    rows = [row.split("|")[1:3] for row in table.strip().splitlines()[2:]]
    for canonical, others in rows:
        for text in re.findall(r"`(.*?)`", canonical) + re.findall(r"`((?:C\.)?B.*?)`", others):
            text = re.sub(r"\b(label|callee|back)\b", ".+64", text)
            succeed("as", "--raw", write("in.s", text), "-o", "code")
            if f"`{text}`" in canonical:
                assert succeed("dis", "--raw", "code").strip() == text


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.s")), ids=lambda path: path.name)
def test_an_examples_instructions_work_as_typed(example):
    script = "\n".join(re.findall(r"^#   (.*)", example.read_text(), re.M))
    folders = map(os.path.dirname, (os.environ["PTO"], sys.executable))
    os.symlink(EXAMPLES, "examples")
    subprocess.run(["/bin/sh", "-ec", script], check=True, timeout=120,
                   env={**os.environ, "PATH": ":".join(folders), "PTO_DEVICE": "emu"})
    assert os.path.getsize(re.search(r"out:([^:]+)", script)[1])
