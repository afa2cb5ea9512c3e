# SPDX-License-Identifier: MIT
"""Replay names the block that a faulty unit spoiled."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from captures import MODEL, PTO, TOP, Report, agreeing, faulty, record, run

SHAPE = "C.B.DIMI 8, ->LB0; C.B.DIMI 4, ->LB1"
LOAD = f"BSTART.TLOAD FP32; {SHAPE}; B.IOR a0, a2; B.IOT mask=1111, last, ->T<128B>"
STORE = "BSTART.TSTORE FP32; B.IOR a1, a2; B.IOT T#1, mask=1111, last"
X = np.linspace(-3, 3, 32, dtype="f4").reshape(4, 8)


def unary(name, hand="T", mask="1111"):
    return f"BSTART.TEPL {name}, FP32; {SHAPE}; B.IOT T#1, mask={mask}, last, ->{hand}<128B>"


def repeat(count, body=""):
    return (f"BSTART.STD; hl.addi zero, {count}, ->a3; 1: {body}; "
            "BSTART.STD COND, 1b; subi a3, 1, ->a3; setc.ne a3, zero")


def capture(*lines, pes=1):
    """Runs the lines on X, and gives the output."""
    np.save("x.npy", X)
    Path("k.s").write_text("\n".join([*lines, "BSTOP\n"]))
    record(PTO, "run", "--pes", pes, "k.s", "x.npy", "out:y.npy:float32:4x8", 32)
    return np.load("y.npy")


def element(report):
    return tuple(map(int, re.match(r"element \[(\d+), (\d+)\]", report.what).groups()))


def test_the_report_has_the_block_its_line_the_element_and_both_values():
    y = capture(LOAD, unary("TEXP"), unary("TNEG"), STORE)
    report = Report("TEXP")
    assert (report.job, report.block, report.place, report.pe) == (1, 2, "k.s:2", "0")
    assert np.float32(report.right) == -y[element(report)] and report.flipped == 1 << 30
    assert re.search(r"=> \w+  BSTART.SFU TEXP, FP32", report.text)


def test_the_block_is_found_deep_in_a_job():
    capture(LOAD, repeat(100000), unary("TEXP"), repeat(70000), STORE)
    assert Report("TEXP").block == 100003


def test_a_difference_that_is_overwritten_is_still_the_first():
    capture(LOAD, unary("TEXP", "U"), repeat(16, unary("TABS", "U")), unary("TEXP"), STORE)
    assert Report("TEXP").place == "k.s:2"


def test_differences_that_come_and_go_do_not_mislead():
    coming_and_going = "; ".join([unary("TEXP", "U"), *[unary("TABS", "U")] * 40])
    capture(LOAD, repeat(700), repeat(300, coming_and_going), unary("TEXP"), STORE)
    assert Report("TEXP").place in ("k.s:3", "k.s:4")


def test_a_difference_in_memory_alone():
    y = capture(LOAD, repeat(500), STORE, repeat(500))
    report = Report("TSTORE")
    assert (report.block, report.place) == (503, "k.s:3")
    assert np.float32(report.right) == y[element(report)]


def test_a_spoiled_store_that_is_read_and_then_put_back():
    spill = "BSTART.TSTORE FP32; B.IOR a4, a2; B.IOT T#1, mask=1111, last"
    capture("BSTART.STD; subi sp, 256, ->a4", LOAD, spill, repeat(300), LOAD.replace("a0", "a4"),
            "BSTART.STD; addi zero, 128, ->a5", "MCOPY [a4, a1, a5]", repeat(300))
    assert Report("TSTORE").place == "k.s:3"


def test_the_pe_is_the_one_that_ran_the_operation():
    capture(LOAD, unary("TEXP", "U", "0010"), STORE, pes=4)
    assert Report("TEXP").pe == "2"
    assert json.loads(Path("vector.jsonl").read_text())["pes"] == 4


def test_a_block_after_a_return():
    capture(LOAD, "BSTART.CALL callee, back, ->ra", "back: " + unary("TEXP"), STORE,
            "BSTART.STD DIRECT, end", "callee: FENTRY [ra ~ s2], sp!, 32",
            "FRET.STK [ra ~ s2], sp!, 32", "end: BSTART.STD")
    assert Report("TEXP").place == "k.s:3"


def test_a_rare_fault_spoils_about_one_input_in_n_and_the_same_ones_each_time():
    np.save("x.npy", np.random.default_rng(1).standard_normal((2000, 32), "f4"))
    step = "BSTART.STD; addi a0, 128, ->a0; addi a1, 128, ->a1"
    Path("k.s").write_text(repeat(2000, f"{LOAD}; {unary('TNEG')}; {STORE}; {step}") + "; BSTOP")

    def spoiled(fault):
        record(PTO, "run", "k.s", "x.npy", "out:y.npy:float32:2000x32", 32, device=faulty(fault),
               capture=None)
        flips = np.load("y.npy").view("u4") ^ (-np.load("x.npy")).view("u4")
        assert set(flips.flat) <= {0, 1 << 30}
        return list(np.count_nonzero(flips, axis=1))

    assert spoiled("TNEG") == [1] * 2000 and spoiled("TEXP") == [0] * 2000
    assert 140 < sum(spoiled("TNEG:10")) < 260 and spoiled("TNEG:10") == spoiled("tneg:10")


@pytest.mark.parametrize("fault", ["", "TEXPP", "TEXP:", "TEXP:0", "TEXP:-1", "TEXP:2x",
                                   "TEXP:4294967296", "TPREFETCH"])
def test_a_wrong_fault_is_refused(fault):
    result = run(PTO, "info", device=faulty(fault))
    assert result.returncode == 1 and "needs a tile operation that has a result" in result.stderr


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.cap"
    record(*MODEL, capture=path)
    return path


@pytest.mark.parametrize("fault", ["TEXP", "TCMPS", "TSEL", "TCVT:40", "TMATMUL_ACC:1000"])
def test_a_model(model, fault):
    assert re.fullmatch(r".*libpto/ops/.*\.c:\d+", Report(fault, model).place)


def test_a_model_that_was_captured_on_the_faulty_board():
    record(*MODEL, device=faulty("TEXP"))
    assert agreeing() > 3 and Report("TEXP").flipped == 1 << 30


def test_the_vector_goes_beside_the_capture_and_never_over_it():
    capture(LOAD, unary("TEXP"), STORE)
    assert run(PTO, "replay", "app.cap", "-o", "app.cap").returncode == 2
    assert agreeing() == 1 and not os.path.exists("app.cap.jsonl")
    assert run(PTO, "replay", "app.cap", device=faulty("TEXP")).returncode == 1
    assert run(PTO, "conform", "app.cap.jsonl").returncode == 0


def test_a_core_or_a_device_that_is_absent():
    capture(LOAD)
    for options, cause in ([["--core", 7], "has no core 7"], [["--against", "none"], "none"]):
        result = run(PTO, "replay", "app.cap", *options)
        assert result.returncode == 2 and cause in result.stderr


def test_the_manual_has_every_type_of_record():
    types = re.search(r"enum capture_type \{(.*?)\}",
                      (TOP / "libpto/capture/format.h").read_text(), re.S)[1]
    listed = re.findall(r"^\| (\d+) \| `(\w+)`", (TOP / "docs/capture.md").read_text(), re.M)
    assert listed == [(str(number + 1), name) for number, name in
                      enumerate(re.findall(r"^    CAPTURE_(\w+)", types, re.M))]
