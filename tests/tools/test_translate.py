# SPDX-License-Identifier: MIT
"""pto as, pto dis and pto check."""

import os
import random
import re

import pytest

from command import EXAMPLES, pto, read, succeed, write

LIMIT = 64 << 20
# From the tests of the PTO LLVM toolchain.
WORDS = {
    "BSTART.VEC TADD, FP16": 0x20019181,
    "B.IOR [zero, sp, a0], ->x3": 0x10100B93,
    "B.IOS S1, mask=0001": 0x00109013,
    "B.IOS mask=1111, ->S255<8KB>": 0x0FF79E13,
    "B.IOT t#1, mask=0011, last, ->u<128B>": 0x0009D293,
    "B.IOT t#1, u#2, mask=1111": 0x4407C013,
}
SOURCE = "".join(line + "\n" for line in WORDS)
CODE = b"".join(word.to_bytes(4, "little") for word in WORDS.values())
SECOND_IOR = "BSTART.TLOAD FP32\nB.IOR a0, a1\nB.IOR a2, a3\nBSTOP\n"


def code_of(source):
    succeed("as", "--raw", write("in.s", source), "-o", "out.bin")
    return read("out.bin")


@pytest.mark.parametrize("source", [
    SOURCE,
    SOURCE.lower(),
    SOURCE.upper(),
    SOURCE.rstrip(),
    SOURCE.replace("\n", "\r"),
    SOURCE.replace(" ", "\t"),
    "\ufeff" + SOURCE.replace("\n", "  # caf\u00e9\r\n\r\n"),
], ids=["clean", "lower", "upper", "no last newline", "CR", "tabs", "BOM and CRLF"])
def test_the_toolchains_words(source):
    assert code_of(source) == CODE


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_source_can_come_through_a_pipe(name):
    succeed("as", "--raw", name, "-o", "out.bin", input=SOURCE)
    assert read("out.bin") == CODE


def test_a_listing_is_canonical():
    assert succeed("dis", "--raw", write("code", code_of("b.ior [r2,r16],[]"))).split() == [
        "B.IOR", "a0,", "s5"]
    assert re.search(r"TADD, FP16 +#.*20019181",
                     succeed("dis", "--raw", "--offsets", write("code", CODE)))


@pytest.mark.parametrize("size", [1, 3, 100001])
def test_any_bytes_survive_dis_and_as(size):
    code = random.Random(size).randbytes(size)
    assert code_of(succeed("dis", "--raw", write("code", code))) == code


def test_an_image_survives_dis_and_as_with_its_entry():
    succeed("as", write("in.s", ".8byte -1\n_start:\n" + SOURCE), "-o", "first")
    succeed("as", write("again.s", succeed("dis", "first")), "-o", "second")
    assert read("first") == read("second")
    assert read("first").startswith(b"\x7fELF") and CODE in read("first")
    assert "not at _start" in pto("as", "--raw", "in.s", "-o", "code").stderr


def test_each_error_has_its_place_and_the_old_output_stays():
    run = pto("as", write("bad.s", "BSTOP\n  frob a0\nBSTART.STD DIRECT, nowhere\n"),
              "-o", write("out", "old"))
    assert run.returncode == 1
    assert re.fullmatch(r"bad.s:2:3: error: .*frob.*\nbad.s:3:20: error: .*nowhere.*\n", run.stderr)
    assert sorted(os.listdir()) == ["bad.s", "out"] and read("out") == b"old"


@pytest.mark.parametrize("content, message", [
    ("addi a1, \x1b[1m%tpcrel_lo(x), ->a1", "1:10: error: .*byte 0x1b"),
    ("x: addi a1, %tpcrel_lo(x)\x1b[0m, ->a1", "1:26: error: .*byte 0x1b"),
    ("B.IO\u200bR a0", "1:5: error: .*not ASCII"),
    ("BSTOP ; the end", "1:9: error: .*'the'.*'#' a comment"),
    (SOURCE.encode("utf-16"), "1:1: error: .*save it as UTF-8"),
])
def test_a_slip_of_the_text_is_named(content, message):
    assert re.match("in.s:" + message, pto("as", write("in.s", content), "-o", "out").stderr)


def test_an_empty_source_gets_a_warning():
    run = pto("as", "--raw", write("in.s", ""), "-o", "out")
    assert (run.returncode, read("out")) == (0, b"")
    assert run.stderr == "in.s: warning: it holds no code\n"


def test_the_source_is_not_overwritten():
    run = pto("as", write("in.s", SOURCE), "-o", "./in.s")
    assert run.returncode == 1 and "named twice" in run.stderr
    assert read("in.s") == SOURCE.encode()


def test_a_missing_or_a_needless_raw_is_pointed_out():
    write("code", code_of(SECOND_IOR))
    succeed("as", "in.s", "-o", "image")
    for command in "dis", "check", "run":
        assert "bare code needs --raw" in pto(command, "code").stderr
        assert "image: warning: it is an ELF image" in pto(command, "--raw", "image").stderr


@pytest.mark.parametrize("damage, cause", [
    (lambda image: b"", "not an ELF file"),
    (lambda image: SOURCE.encode(), "not an ELF file"),
    (lambda image: image[:100], "truncated"),
    (lambda image: image.replace(b"0.58.2", b"0.58.3"), r"0\.58\.3"),
    (lambda image: read(os.environ["PTO"])[:1 << 20], "machine"),
], ids=["empty", "source", "cut", "other release", "other machine"])
def test_a_bad_image_is_named_with_its_cause(damage, cause):
    succeed("as", write("in.s", SOURCE), "-o", "good")
    run = pto("dis", write("bad", damage(read("good"))))
    assert (run.returncode, run.stdout) == (1, "")
    assert re.search(f"bad: .*{cause}", run.stderr)


READERS = [["as", "-o", "out"], ["dis"], ["dis", "--raw"], ["check"], ["check", "--raw"], ["run"]]


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_a_file_that_cannot_be_read_is_named(command):
    os.mkdir("folder")
    for name, cause in ("absent", "No such file"), ("folder", "Is a directory"):
        run = pto(*command, name)
        assert run.returncode == 1 and f"{name}: {cause}" in run.stderr


@pytest.mark.parametrize("command", READERS, ids=" ".join)
@pytest.mark.parametrize("size", [LIMIT + 1, 1 << 40])
def test_a_program_over_the_limit_is_refused(command, size):
    os.truncate(write("huge", b""), size)
    run = pto(*command, "huge")
    assert (run.returncode, run.stdout) == (1, "")
    # An image may be a little larger than its code.
    assert re.search("huge.*(64 MiB|not an ELF)" if command == ["dis"] else "huge.*64 MiB",
                     run.stderr)
    assert os.listdir() == ["huge"]


def test_an_endless_stream_and_a_swelling_source_are_refused():
    assert "64 MiB" in pto("check", "/dev/zero").stderr
    assert re.match("in.s:2:.*64 MiB",
                    pto("check", write("in.s", f".zero {LIMIT}\nBSTOP\n")).stderr)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.s")), ids=lambda path: path.name)
def test_check_says_nothing_of_a_good_program(example):
    assert succeed("check", example) == ""


def test_check_gives_the_place_the_rule_and_the_decision():
    run = pto("check", write("load.s", SECOND_IOR))
    assert run.returncode == 1
    assert run.stderr == ("load.s:3: error: second B.IOR in this block; the first is on line 2 "
                          "(ADR 0076, Decision 020) [rule 136, SECOND_IOR]\n")
    succeed("as", "load.s", "-o", "image")
    assert pto("check", "image").stderr.startswith("image:0x8: error: second B.IOR")
    assert pto("check", "--raw", write("code", code_of(SECOND_IOR))).stderr.startswith("code:0x8: ")


def test_check_knows_that_the_shared_bank_is_fresh():
    run = pto("check", write("in.s", "BSTART.TSTORE U8\nB.IOR a0, a1\nB.IOS S9, mask=1111\nBSTOP"))
    assert run.returncode == 0
    assert re.fullmatch(r"in.s:\d: warning: .*S9.*\n", run.stderr)


def test_check_can_be_told_which_pes_run():
    write("in.s", "BSTART.TSTORE U8\nB.IOR a0, a1\nB.IOS S9, mask=1111\nBSTOP")
    assert pto("check", "--pes", "4", "in.s").returncode == 0
    assert pto("check", "--pes", "1", "in.s").returncode == 1


@pytest.mark.parametrize("arguments", [
    ["as", "in.s"], ["as", "-o", "out"], ["dis"], ["dis", "a", "b"], ["check", "--pes", "2", "a"],
    ["run"], ["run", "a", *"123456789"], ["run", "--block-count", "0", "a"], ["frob"], [],
], ids=" ".join)
def test_a_usage_error_has_status_2(arguments):
    run = pto(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert "--help" in run.stderr
