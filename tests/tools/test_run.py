# SPDX-License-Identifier: MIT
"""pto run, and the examples that are written for it."""

import json
import os
import pathlib
import re
import signal
import time

import numpy as np
import pytest

from command import EXAMPLES, pto, read, start, succeed, write

ADD, SOFTMAX, COLLATZ = (EXAMPLES / f"{name}.s" for name in ("add", "softmax", "collatz"))
A, B = np.random.default_rng(1).standard_normal((2, 16, 16), np.float32)
SUM = "out:sum.npy:float32:16x16"
NOTHING = "BSTART.STD\nBSTOP\n"
ENDLESS = "again: BSTART.STD DIRECT, again\nBSTOP\n"


def save(name, array):
    np.save(name, array)
    return name


def line_of(path, text):
    return 1 + next(i for i, line in enumerate(path.read_text().splitlines()) if text in line)


@pytest.mark.parametrize("form", ["source", "image", "code"])
def test_add(form):
    program = [ADD]
    if form != "source":
        raw = ["--raw"] * (form == "code")
        succeed("as", *raw, ADD, "-o", "add")
        program = [*raw, "add"]
    assert succeed("run", *program, save("a.npy", A), "in:" + save("b.npy", B), SUM) == ""
    assert read("sum.npy") == read(save("expected.npy", A + B))


def test_an_array_arrives_row_major_and_little_endian():
    succeed("run", ADD, save("a.npy", np.asfortranarray(A)), save("b.npy", B.astype(">f4")), SUM)
    assert (np.load("sum.npy") == A + B).all()


def test_inout_saves_in_place_or_elsewhere():
    write("in.s", "BSTART.STD\nshi a1, [a0, 2]\nBSTOP")
    save("x.npy", np.int16([[1, 2], [3, 4]]))
    succeed("run", "in.s", "inout:x.npy:y.npy", -7)
    succeed("run", "in.s", "inout:x.npy", 9)
    assert np.load("y.npy").tolist() == [[1, -7], [3, 4]]
    assert np.load("x.npy").tolist() == [[1, 9], [3, 4]]


def test_integers_fill_a0_to_a7():
    stores = "".join(f"sdi a{i}, [a7, {8 * i}]\n" for i in range(7))
    succeed("run", write("in.s", f"BSTART.STD\n{stores}BSTOP"),
            -1, "010", "0xFf", "-0x10", "+5", 2**64 - 1, -2**63, "out:r.npy:int64:7")
    assert np.load("r.npy").tolist() == [-1, 10, 255, -16, 5, -1, -2**63]


@pytest.mark.parametrize("dtype, shape",
                         [("bool", (3,)), ("uint16", (2, 0)), ("float16", (1, 2, 3))])
def test_an_output_starts_as_zeroes(dtype, shape):
    succeed("run", write("in.s", NOTHING), f"out:a:b.npy:{dtype}:{'x'.join(map(str, shape))}")
    assert read("a:b.npy") == read(save("expected.npy", np.zeros(shape, dtype)))


def test_the_launch_options_reach_the_pes():
    write("in.s", "BSTART.SYS\nssrget THREAD_ID, ->a1\nssrget BLOCKID, ->a2\n"
                  "ssrget BLOCKNUM, ->a3\nBSTOP\n")
    text = succeed("run", "--pes", "0101", "--block-id", 5, "--block-count", 6, "--registers", "-v",
                   "in.s")
    assert re.match(r"emu, core \d: .* 2 blocks", text)
    assert re.findall(r"^PE(\d):", text, re.M) == ["1", "3"]
    assert [int(x, 16) for x in re.findall(r"a[123] +(\w{16})", text)] == [1, 5, 6, 3, 5, 6]


def test_the_programs_exit_status_is_the_commands():
    write("in.s", "BSTART.SYS\naddi zero, 94, ->x1\nacrc 1\nBSTOP\n")
    assert pto("run", "in.s", 7, SUM).returncode == 7
    assert pto("run", "in.s", 256, SUM).returncode == 1
    assert os.listdir() == ["in.s"]
    succeed("run", "in.s", 0, SUM)


def run_softmax(*options):
    x = 30 * np.random.default_rng(2).standard_normal((128, 64), np.float32)
    run = pto("run", "--pes", 4, *options, SOFTMAX, save("x.npy", x),
              "out:y.npy:float32:128x64", 128)
    powers = np.exp(x.astype("f8") - x.max(axis=1, keepdims=True))
    assert run.returncode == 0
    np.testing.assert_allclose(np.load("y.npy"), powers / powers.sum(axis=1, keepdims=True),
                               rtol=2e-5, atol=1e-37)
    return run


def tracks(path):
    events = json.loads(read(path))["traceEvents"]
    timed = [e for e in events if e["ph"] != "M"]
    return {track["args"]["name"]: [e for e in timed if e["tid"] == track["tid"]]
            for track in events if track["name"] == "thread_name"}


def test_the_timeline_has_each_pes_blocks_and_regions():
    assert run_softmax("--trace", "t.json").stderr == ""
    found = tracks("t.json")
    inner = ["TROWMAX", "TROWEXPANDEXPDIF", "TROWSUM", "TROWEXPANDDIV"]
    assert len(found) == 8
    for pe in range(4):
        blocks, edges = found[f"PE{pe}"], found[f"PE{pe} TRACE"]
        assert [e["name"] for e in blocks] == ["SYS"] + 2 * [
            "TLOAD", "STD", *inner, "STD", "TSTORE", "STD"]
        assert blocks[1]["args"]["line"] == line_of(SOFTMAX, "TLOAD")
        assert all(round(a["ts"] + a["dur"], 3) <= b["ts"] for a, b in zip(blocks, blocks[1:]))
        assert [e["ph"] for e in edges] == list("BEBE")
        assert [e["name"] for e in blocks
                if edges[0]["ts"] <= e["ts"] <= edges[1]["ts"] and e["name"] in inner] == inner


def test_a_full_trace_is_reported_and_its_regions_are_closed():
    run = run_softmax("--trace", "t.json", "--trace-records", 16)
    assert "lacks the last 60 blocks" in run.stderr
    assert [e["ph"] for e in tracks("t.json")["PE3 TRACE"]] == ["B", "E"]


def test_a_files_name_stays_text_in_the_timeline():
    name = write('a "b"\\\n%s\u00e9.s', NOTHING)
    succeed("run", "--trace", "t.json", name)
    assert json.loads(read("t.json"))["traceEvents"][0]["args"]["name"] == name


def test_a_name_that_is_not_utf_8_leaves_the_timeline_json():
    name = write(os.fsdecode(b"\xe9\xc3\xa9\xed\xa0\x80.s\xc3"), NOTHING)
    succeed("run", "--trace", "t.json", name)
    assert json.loads(read("t.json"))["traceEvents"][0]["args"]["name"] == "?\u00e9???.s?"


def test_a_trap_shows_the_block_the_rule_the_registers_and_the_tiles():
    run = pto("run", "--trace", "t.json", ADD, save("a.npy", A), "a.npy", "a.npy")
    line = line_of(ADD, "TSTORE")
    assert (run.returncode, run.stdout) == (1, "")
    assert f"DataPage on PE0 at {ADD}:{line}: " in run.stderr
    assert "rule 11 WRITE_PAGE" in run.stderr
    assert re.findall(r"^  (=>|  ) \w{6}  (\S+).*# line (\d+)", run.stderr, re.M) == [
        ("=>", "BSTART.TSTORE", str(line)), ("  ", "B.IOR", str(line + 1)),
        ("  ", "B.IOT", str(line + 2)), ("  ", "BSTOP", str(line + 3))]
    assert "a3   0000000000000040" in run.stderr
    assert re.search(r"T#1.* FP32 16x16 of 16x16, ND, 1024 B", run.stderr)
    assert "a.npy, in a2, is an input" in run.stderr
    assert [e["name"] for e in tracks("t.json")["PE0"]] == ["STD", "TLOAD", "TLOAD", "TADD"]


def test_a_fault_at_commit_is_not_blamed_on_the_next_block():
    run = pto("run", ADD)
    assert f"{ADD}:{line_of(ADD, 'TLOAD')}: " in run.stderr
    assert run.stderr.count("BSTART") == 1
    assert "as if an array were missing" in run.stderr


def test_a_long_block_is_shown_around_the_fault():
    filler = "addi a1, 1, ->a1\n" * 1000
    run = pto("run", write("in.s", f"BSTART.STD\n{filler}lwi [a0], ->a2\n{filler}BSTOP\n"), 4096)
    assert re.search(r"=> \w+  lwi .*# line 1002", run.stderr)
    assert 20 < run.stderr.count("addi") < 80


def test_validation_comes_first_unless_it_is_turned_off():
    write("in.s", "BSTART.STD\nB.CATR aq\nB.CATR rl\nBSTOP\n")
    assert pto("run", "in.s").stderr == pto("check", "in.s").stderr
    run = pto("run", "--no-validate", "--resume", "in.s")
    assert run.returncode == 1
    assert re.search(r"IllegalBlock on PE0 at in.s:3: .*Decision 005", run.stderr)
    assert re.search(r"=> \w+  B.CATR rl", run.stderr)


def test_post_commit_traps_are_printed_and_resumed():
    arguments = COLLATZ, 6, "out:steps.npy:int64:1"
    run = pto("run", *arguments)
    assert run.returncode == 1 and "--resume" in run.stderr and os.listdir() == []
    run = pto("run", "--resume", *arguments)
    assert run.returncode == 0 and np.load("steps.npy").tolist() == [8]
    values = re.findall(r"a0 +(\w{16})", run.stderr)
    assert [int(x, 16) for x in values] == [3, 10, 5, 16, 8, 4, 2, 1]


def test_an_array_that_is_too_small_is_named():
    run = pto("run", SOFTMAX, save("x.npy", np.zeros((1, 64), "f4")), "out:y.npy:float32:1x64", 1)
    assert run.returncode == 0 and "wrote past the end of y.npy" in run.stderr
    run = pto("run", "--pes", 4, SOFTMAX, "x.npy", "out:z.npy:float32:64x64", 64)
    assert run.returncode == 1 and "byte 4096 of x.npy, in a0, which has 256 bytes" in run.stderr


@pytest.mark.parametrize("moved, dtype, suits", [
    ("FP32", "float64", False), ("FP32", "float16", False), ("FP32", "int32", False),
    ("BF16", "float16", False), ("S32", "int64", False), ("S32", "float32", False),
    ("FP32", "uint32", True), ("FP32", "uint8", True), ("BF16", "uint16", True),
    ("U32", "float32", True), ("S32", "int32", True), ("TF32", "float32", True),
])
def test_an_array_of_another_type_gets_a_warning(moved, dtype, suits):
    write("in.s", f"BSTART.TLOAD {moved}\nC.B.DIMI 4, ->LB0\nB.IOR a0\n"
                  "B.IOT mask=1111, last, ->T<128B>\nBSTOP\n")
    run = pto("run", "in.s", save("a.npy", np.ones(4, dtype)), 7)
    assert run.returncode == 0
    assert run.stderr == ("" if suits else f"pto run: warning: a.npy is {dtype}, but the program "
                                           f"moves {moved}; arrays are not converted\n")


@pytest.mark.parametrize("argument, status, cause", [
    ("1.5", 2, "none of a 64-bit integer"),
    (str(2**64), 2, "none of a 64-bit integer"),
    ("in:", 2, "lacks a file's name"),
    ("out:x.npy", 2, "out:FILE:TYPE:SHAPE"),
    ("out:x.npy:real:4", 2, "not 'real'"),
    ("out:x.npy:int8:4x", 2, "the shape"),
    ("out:x.npy:int8:65536x65536", 2, "at most 268435456"),
    ("absent.npy", 1, "No such file or directory; an output is out:"),
    ("in:in.s", 1, "not a .npy file"),
    ("cut.npy", 1, "truncated"),
    ("out:absent/x.npy:int8:4", 1, "No such file"),
    ("out:in.s:int8:4", 1, "named twice"),
    (SUM, 1, "named twice"),
    ("out:./sum.npy:int8:4", 1, "named twice"),
])
def test_a_bad_argument_is_named_and_nothing_is_written(argument, status, cause):
    write("cut.npy", read(save("cut.npy", A))[:-1])
    run = pto("run", write("in.s", NOTHING), SUM, argument)
    assert run.returncode == status and cause in run.stderr
    assert any(part in run.stderr for part in argument.split(":")[-3:])
    assert sorted(os.listdir()) == ["cut.npy", "in.s"]


def test_a_timeline_does_not_replace_an_input():
    run = pto("run", "--trace", save("a.npy", A), write("in.s", NOTHING), "a.npy")
    assert run.returncode == 1 and "a.npy is named twice" in run.stderr
    assert (np.load("a.npy") == A).all()


@pytest.mark.parametrize("source", [ENDLESS, "BSTART.STD\nagain: j again\nBSTOP\n"])
def test_an_endless_program_ends_at_the_timeout(source):
    run = pto("run", "--device", "emu,timeout-ms=100", write("in.s", source), SUM)
    assert run.returncode == 1 and "timeout of 100 ms" in run.stderr
    assert os.listdir() == ["in.s"]


def test_a_timeout_is_reported_as_a_trap_is():
    source = """BSTART.VEC TEXPANDS, FP32\nC.B.DIMI 8, ->LB0\nC.B.DIMI 4, ->LB1\nB.IOR zero
        B.IOT mask=1111, last, ->U<128B>\n""" + ENDLESS
    run = pto("run", "-d", "emu,timeout-ms=100", "--pes", "1100", write("in.s", source), 0x123)
    assert run.returncode == 1
    assert re.findall(r"^PE(\d): running at the timeout", run.stderr, re.M) == ["0", "1"]
    assert re.search(r"=> \w{6}  (BSTART.STD DIRECT.*# line 6|BSTOP.*# line 7)", run.stderr)
    places = re.findall(r"pc +(\w{16})  code (\w{16})", run.stderr)
    assert len(places) == 2 and all(int(pc, 16) - int(code, 16) in (16, 20) for pc, code in places)
    assert run.stderr.count("a0   0000000000000123") == run.stderr.count("U#1  FP32 4x8") == 2
    assert "--long-running" in run.stderr


def test_a_long_running_job_outlasts_the_timeout():
    count = write("in.s", "again: BSTART.STD COND, again\naddi a2, 1, ->a2\nsdi a2, [a0, 0]\n"
                          "setc.ne a2, a1\nBSTOP")
    words = "run", "--device", "emu,timeout-ms=1", count, "out:n.npy:int64:1", 20_000_000
    assert "timeout of 1 ms" in pto(*words).stderr
    succeed(*words, "--long-running")
    assert np.load("n.npy").tolist() == [20_000_000]


def test_a_trap_gives_the_cause_that_the_validator_gives():
    source = write("in.s", """BSTART.VEC TEXPANDS, FP32\nC.B.DIMI 64, ->LB0\nC.B.DIMI 4, ->LB1
        B.IOR zero\nB.IOT mask=1111, last, ->U<128B>\nBSTOP""")
    cause = re.search(r"error: (.*?);", pto("check", source).stderr)[1]
    rule = re.search(r"^PE0: .*", pto("run", "--no-validate", source).stderr, re.M)[0]
    assert "128" in cause and cause in rule


def test_a_page_fault_names_the_nearest_array():
    load = write("in.s", "BSTART.STD\nadd a1, a2, ->t\nldi [t#1, 0], ->a3\nBSTOP")
    run = pto("run", load, 0, save("x.npy", np.zeros(4096, "u1")), 4096 + 24)
    assert run.returncode == 1
    assert "24 bytes past the end of a1's array x.npy" in run.stderr.splitlines()[0]


def interrupt_once(ready, *arguments):
    # A test that was started in the background would hand down an ignored SIGINT.
    child = start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    with child:
        try:
            while not ready(child):
                assert child.poll() is None
                time.sleep(0.01)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == -signal.SIGINT
        finally:
            child.kill()


def has_threads(child):
    return len(os.listdir(f"/proc/{child.pid}/task")) > 1


def test_ctrl_c_stops_a_running_program():
    interrupt_once(has_threads,
                   "run", "--device", "emu,timeout-ms=600000", write("in.s", ENDLESS), SUM)
    assert os.listdir() == ["in.s"]


def test_ctrl_c_leaves_no_half_written_file():
    os.mkfifo("pipe")  # Nothing reads it, so the second output waits while the first is unfinished.
    interrupt_once(lambda child: has_threads(child) and any(pathlib.Path().glob("pto-part-*")),
                   "run", write("in.s", NOTHING), SUM, "out:pipe:int8:1")
    assert sorted(os.listdir()) == ["in.s", "pipe"]
