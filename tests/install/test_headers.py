# SPDX-License-Identifier: MIT
"""The public headers keep their own conventions, and docs/api.md agrees with them."""

import re
import subprocess

import pytest

from project import INCLUDE, TOP, declared_functions, run

HEADERS = sorted(INCLUDE.glob("pto/*.h"))
API = (TOP / "docs/api.md").read_text()
STRICT = ["-I", INCLUDE, "-fsyntax-only", "-Wall", "-Wextra", "-Wconversion", "-Wshadow",
          "-Wundef", "-Wcast-qual", "-pedantic", "-Werror"]


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c99 -Wstrict-prototypes", "gcc -xc -std=c2x",
                                      "g++ -xc++ -std=c++11", "g++ -xc++ -std=c++20"])
def test_each_header_compiles_alone(compiler):
    run(*compiler.split(), *STRICT, *HEADERS)


def test_one_header_includes_the_rest():
    included = re.findall(r"#include <pto/(.*)>", (INCLUDE / "pto/pto.h").read_text())
    assert sorted([*included, "pto.h"]) == [header.name for header in HEADERS]


def test_every_struct_opens_with_its_size_or_is_a_stated_value():
    text = "".join(header.read_text() for header in HEADERS)
    fixed = re.findall(r"struct (\w+) \{\n(?!    size_t struct_size;)", text)
    stated = re.search(r"covers\.(.*)are plain values", API, re.S)[1]
    assert sorted(fixed) == sorted(re.findall(r"`(\w+)`", stated))


def test_no_struct_that_can_grow_has_padding():
    """A field that took the place of padding would get an older caller's garbage."""
    warnings = subprocess.run(["gcc", "-I", INCLUDE, "-fsyntax-only", "-Wpadded", "-xc",
                               INCLUDE / "pto/pto.h"], capture_output=True, text=True).stderr
    # This one is pto_scalar's.
    assert re.findall(r"(\w+\.h):\d+:\d+: warning: .*?(\w+)\W* \[", warnings) == [
        ("builder.h", "offset")]


def test_the_reference_lists_each_function_once():
    cells = re.findall(r"^\| (`.*?) \|", API, re.M)
    assert sorted(re.findall(r"`(\w+)`", " ".join(cells))) == sorted(declared_functions())


def test_the_reference_names_each_header():
    assert set(re.findall(r"pto/(\w+\.h)", API)) == {header.name for header in HEADERS}


def test_the_reference_quotes_the_conventions():
    comment = re.search(r" \* \*\*Errors.*?(?= \*/)", (INCLUDE / "pto/base.h").read_text(), re.S)
    assert re.sub(r"^ \* ?", "", comment[0], flags=re.M) in API


def test_a_binding_can_reach_everything():
    """Another language sees only exported symbols: no inline function, and no macro's work."""
    functions = declared_functions()
    text = "".join(header.read_text() for header in HEADERS)
    macros = re.findall(r"^#\s*define (\w+)\(", text, re.M)
    operations = re.findall(r"^\| (\w+) \| (?:VEC|SFU|TLSU|CUBE) \|",
                            (TOP / "docs/isa.md").read_text(), re.M)
    assert [name for name, inline in functions.items() if inline] == []
    assert [name for name in macros if name.lower() not in functions] == []
    assert len(operations) == 109
    assert [name for name in operations if f"pto_{name.lower()}" not in functions] == []
