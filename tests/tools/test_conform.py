# SPDX-License-Identifier: MIT
"""pto conform: its verdicts, and files as people save them."""

import json
import os
import re

import pytest

from command import TOP, pto, read, succeed, write


@pytest.fixture
def case():
    """Stores a0 + 1 at address 16."""
    succeed("as", "--raw", write("in.s", "BSTART.STD\naddi a0, 1, ->a1\nswi a1, [zero, 16]\nBSTOP"),
            "-o", "code")
    return {"id": "mine/add", "what": "adds", "pes": 1, "code_base": "0x10000",
            "code": read("code").hex(), "gpr": {"2": "0x29"},
            "expect": {"fault": "none", "pc": "0x10010", "gpr": {"3": "0x2a"},
                       "mem": [{"addr": "0x10", "hex": "2a"}]}}


def conform(content, *options):
    run = pto("conform", *options, write("v.jsonl", content))
    passed, failed = re.fullmatch(r"(\d+) passed, (\d+) failed",
                                  run.stdout.splitlines()[-1]).groups()
    assert run.returncode == (0 if int(passed) and not int(failed) else 1)
    return run, int(passed), int(failed)


@pytest.mark.parametrize("layout", [
    "{0}\n{0}\n", "{0}\n{0}", "{0}\r\n{0}\r\n", "\n  {0} \t\n \r\n\n{0}\n\n",
    "\ufeff{0}\r\n{0}\r\n", "\ufeff{0}\n\ufeff{0}\n", "\ufeff\n{0}\n{0}\n",
], ids=["clean", "no last newline", "CRLF", "blanks", "BOM", "two joined files", "BOM alone"])
def test_a_file_as_people_save_it(case, layout):
    run, *counts = conform(layout.format(json.dumps(case)))
    assert (counts, run.stderr) == ([2, 0], "")


@pytest.mark.parametrize("change, shown", [
    ({"fault": "DataPage"}, "fault +DataPage +none"),
    ({"pc": "0x10004"}, "pc +0x10004 +0x10010"),
    ({"gpr": {"3": "0x2b"}}, "a1 +0x2b +0x2a"),
    ({"gpr": {}}, "a1 +0x0 +0x2a"),
    ({"mem": []}, "mem 0x010 +0{32} +2a0{30}"),
], ids=["fault", "pc", "register", "unexpected register", "unexpected store"])
def test_a_failure_shows_expected_beside_actual_and_the_code(case, change, shown):
    case["expect"].update(change)
    run, *counts = conform("\n" + json.dumps(case))
    assert counts == [0, 1]
    assert "FAIL mine/add (v.jsonl:2): adds" in run.stdout
    assert re.search(shown, run.stdout) and "addi a0, 1, ->a1" in run.stdout


@pytest.mark.parametrize("old, new, cause", [
    ('"pes": 1,', '"pes": 1,,', r"not one JSON object: .* at column 45"),
    ("}]}}", "}]}", "a case takes one line"),
    ("}]}}", "}]}}\r{}", "lone CR"),
    ('"code"', '"Code"', '"code" is missing'),
    ('"pc"', '"PC"', 'not "PC"'),
    ('"pes": 1', '"pes": 2', "1 or 4"),
    ('"2a"', '"2a0"', "pairs of hex digits"),
    ('"0x10",', '"0x1000",', "past the 4096 bytes"),
    ('"0x29"', '"-1"', "64-bit number"),
    ('"3":', '"24":', 'not "24"'),
    ('"none"', '"None"', "not a kind of fault"),
])
def test_a_malformed_case_is_named_and_the_others_run(case, old, new, cause):
    good = json.dumps(case)
    run, *counts = conform(f"{good}\n{good.replace(old, new)}\n{good}\n")
    assert counts == [2, 1]
    assert re.fullmatch(f"pto conform: v.jsonl:2: .*{cause}.*\n", run.stderr)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_gets_one_message(case, encoding):
    run, *counts = conform((100 * (json.dumps(case) + "\r\n")).encode(encoding))
    assert counts == [0, 1]
    assert re.fullmatch(".*v.jsonl:1: .*not UTF-8\n", run.stderr)


def test_a_file_of_another_kind_is_given_up(case):
    run, *counts = conform(json.dumps(100 * [case], indent=1))
    assert counts == [0, 10]
    assert "v.jsonl:1: " in run.stderr and run.stderr.endswith("the rest is not read\n")


@pytest.mark.parametrize("name, cause", [
    ("absent", "No such file"), ("folder", "Is a directory"), ("/dev/zero", "NUL byte")])
def test_a_file_that_cannot_be_read_is_a_failure(case, name, cause):
    os.mkdir("folder")
    run, *counts = conform(json.dumps(case), name)
    assert counts == [1, 1] and re.search(f"{name}.*{cause}", run.stderr)


def test_a_line_over_the_limit_is_refused():
    run = pto("conform", "/dev/stdin", input=" " * (130 << 20))
    assert run.returncode == 1 and "/dev/stdin:1: the line is over the limit" in run.stderr


def test_a_pattern_chooses_cases_and_none_is_a_failure(case):
    both = json.dumps(case) + "\n" + json.dumps({**case, "id": "other/add"})
    assert "PASS other/add\n1 passed" in conform(both, "-v", "--case", "oth*")[0].stdout
    assert "no case" in conform(both, "--case", "absent")[0].stderr
    assert "no case" in conform("")[0].stderr


def moves(run):
    """Pauses, saves, changes of slot and changes of core."""
    return [int(n) for n in re.findall(r"\d+", run.stdout.splitlines()[-2])]


@pytest.mark.parametrize("name", ["block", "machine", "scalar", "tile"])
def test_every_vector_is_the_same_when_moved_after_every_block(name):
    vectors = read(TOP / f"tests/conformance/{name}.jsonl")
    run, *counts = conform(vectors, "--pause")
    assert counts == [vectors.count(b"\n"), 0], run.stdout
    assert len(set(moves(run))) == 1 and moves(run)[0] >= counts[0]


def test_each_block_is_followed_by_a_pause(case):
    succeed("as", "--raw", write("in.s", 5 * "BSTART.STD\n" + "BSTOP"), "-o", "code")
    case.update(code=read("code").hex(), expect={"fault": "none"})
    # One is before the first block, and a job that has ended does not pause.
    assert moves(conform(json.dumps(case), "--pause")[0]) == [5, 5, 5, 5]
    assert moves(conform(json.dumps(case), "--pause", "-d", "emu,cores=1")[0]) == [5, 5, 5, 0]


def test_an_endless_case_fails_alone(case):
    succeed("as", "--raw", write("in.s", "x: BSTART.STD DIRECT, x\nBSTOP"), "-o", "code")
    endless = json.dumps({**case, "code": read("code").hex()})
    run, *counts = conform(f"{endless}\n{json.dumps(case)}", "--device", "emu,timeout-ms=500")
    assert counts == [1, 1] and "timeout of 500 ms" in run.stdout
