# SPDX-License-Identifier: MIT
"""The checkout, the build that $PTO_BUILD names, and a way to run programs on them."""

import json
import os
import pathlib
import re
import subprocess

TOP = pathlib.Path(__file__).resolve().parents[2]
INCLUDE = TOP / "libpto/include"
BUILD = pathlib.Path(os.environ["PTO_BUILD"])
OPTIONS = {option["name"]: option["value"] for option in
           json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())}
VERSION = json.loads((BUILD / "meson-info/intro-projectinfo.json").read_text())["version"]

# An application, and what it prints: x[i] = i + (8192 + i).
APPLICATION = TOP / "examples/vector_add.c"
APPLICATION_OUTPUT = "x[0] = 8192, x[8191] = 24574\n"


def run(*command, env={}, **options):
    """The output of a command that succeeds, with no way into the build but those it is given."""
    clean = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          env={**clean, "PTO_DEVICE": "emu", **env}, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def defined_symbols(*arguments):
    listing = run("nm", "--defined-only", "--extern-only", *arguments)
    return set(re.findall(r"^\w+ [^A] (\w+)", listing, re.M))


def declared_functions():
    """Each function of the public headers, as GCC sees it, and whether it is inline."""
    listing = run("gcc", "-I", INCLUDE, "-fsyntax-only", "-aux-info", "/dev/stdout", "-xc",
                  INCLUDE / "pto/pto.h")
    return {name: storage == "static" for storage, name in
            re.findall(r"\*/ (extern|static) [^(]*\b(pto_\w+) \(", listing)}


def code_block(page, language, containing):
    """The one block of code in a page of docs/ that has this text."""
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (TOP / "docs" / page).read_text(),
                        re.M | re.S)
    [block] = [block for block in blocks if containing in block]
    return block
