# SPDX-License-Identifier: MIT
"""libpto keeps its stored ABI, and the check tells an addition from a break."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from project import BUILD, INCLUDE, OPTIONS, TOP, run

STORED = TOP / "libpto/abi"

# A small library, with one of each thing that libpto has. Its header is what precedes the blank.
SAMPLE = """\
#include <stddef.h>
#define PTO_FLAG (1u << 0)
enum pto_kind {
    PTO_ONE,
    PTO_TWO
};
struct pto_object;
struct pto_value { int x; };
struct pto_params { size_t struct_size; int rows; int columns; /* more */ };

struct pto_object { int secret; };
int pto_use(struct pto_object *o, const struct pto_params *p, struct pto_value v) { return 0; }
int pto_count(unsigned n) { return 0; }
"""

ADDITIONS = {
    "function": ("int pto_count", "void pto_new(void) {}\nint pto_count"),
    "field at the end": ("/* more */", "long depth;"),
    "enumerator": ("PTO_TWO", "PTO_TWO,\n    PTO_THREE"),
    "constant": ("#define", "#define PTO_OTHER 2\n#define"),
    "private field": ("int secret;", "long first; int secret;"),
}

# Each has the text that the report must name.
BREAKS = {
    "lost function": ("int pto_count(unsigned n) { return 0; }", "", "pto_count"),
    "new parameter": ("unsigned n", "unsigned n, int m", "pto_count"),
    "wider parameter": ("unsigned n", "unsigned long n", "pto_count"),
    "field in the middle": ("int rows;", "long depth; int rows;", "pto_params"),
    "swapped fields": ("int rows; int columns;", "int columns; int rows;", "pto_params"),
    "retyped field beside a new one": ("int columns;", "float columns; long depth;", "columns"),
    "lost field": ("int columns;", "", "columns"),
    "longer value": ("int x;", "int x; int y;", "pto_value"),
    "renumbered enum": ("PTO_ONE,", "PTO_ZERO,\n    PTO_ONE,", "PTO_TWO is 1"),
    "changed constant": ("1u << 0", "1u << 1", "PTO_FLAG is 1"),
}


def check(*arguments):
    return subprocess.run([sys.executable, "-B", STORED / "abi.py", *arguments], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def check_sample(folder, source, stored, *options):
    header, _, code = source.partition("\n\n")
    (folder / "pto").mkdir()
    (folder / "pto/pto.h").write_text(header + "\n")
    (folder / "sample.c").write_text('#include "pto/pto.h"\n' + code)
    run("cc", "-g", "-shared", "-fPIC", "sample.c", "-o", "sample.so", cwd=folder)
    return check(*options, folder / "sample.so", folder, stored)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    assert check_sample(folder, SAMPLE, folder, "--update").returncode == 0
    return folder


@pytest.mark.skipif(not OPTIONS["debug"], reason="abidw needs debug information")
def test_libpto_keeps_its_abi():
    done = check(BUILD / "libpto/libpto.so", INCLUDE, STORED)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not OPTIONS["debug"], reason="abidw needs debug information")
@pytest.mark.parametrize("dropped, status", [(-1, 0), (1, 1)], ids=["at the end", "before it"])
def test_libpto_may_gain_a_field_only_at_the_end(tmp_path, dropped, status):
    """The description becomes that of an older libpto, whose launch had one field less."""
    corpus = ElementTree.parse(STORED / "libpto.xml").getroot()
    for launch in corpus.findall(".//class-decl[@name='pto_launch']"):
        *offsets, size = (member.get("layout-offset-in-bits") for member in launch)
        launch.set("size-in-bits", size)
        del launch[dropped]
        for member, offset in zip(launch, offsets):
            member.set("layout-offset-in-bits", offset)
    (tmp_path / "libpto.xml").write_text(ElementTree.tostring(corpus, "unicode").replace('"', "'"))
    (tmp_path / "constants.txt").write_text("")
    done = check(BUILD / "libpto/libpto.so", INCLUDE, tmp_path)
    assert done.returncode == status, done.stdout


def test_the_description_has_no_path_and_no_private_type():
    text = (STORED / "libpto.xml").read_text()
    assert "/" not in text.replace("</", "").replace("/>", "")
    headers = "".join(path.read_text() for path in INCLUDE.glob("pto/*.h"))
    for name in re.findall(r"<class-decl name='(\w+)' size-in-bits", text):
        assert f"struct {name} {{" in headers


@pytest.mark.parametrize("name", ADDITIONS)
def test_an_addition_passes(sample, tmp_path, name):
    assert ADDITIONS[name][0] in SAMPLE
    done = check_sample(tmp_path, SAMPLE.replace(*ADDITIONS[name]), sample)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", BREAKS)
def test_a_break_fails_and_is_not_stored(sample, tmp_path, name):
    old, new, named = BREAKS[name]
    before = (sample / "libpto.xml").read_text(), (sample / "constants.txt").read_text()
    done = check_sample(tmp_path, SAMPLE.replace(old, new), sample, "--update")
    assert done.returncode == 1 and named in done.stdout and "ABI is broken" in done.stdout
    assert before == ((sample / "libpto.xml").read_text(), (sample / "constants.txt").read_text())
