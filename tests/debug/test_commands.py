# SPDX-License-Identifier: MIT
"""Running, stopping and looking, on the embedded core. tests/guest/debug.sh has the card agree."""

import json
import os
import random
import re

import numpy as np
import pytest

from command import TOP, pto, read, succeed, write
from debugger import TOUR, TRAPS, at, attempt, debug, line_of

RELEASED = TOP / "tests/released/7251f35"
A = np.arange(256, dtype="f4").reshape(16, 16) / 4
ADD = ["add.s", "a.npy", "a.npy", "out:sum.npy:float32:16x16"]


@pytest.fixture(autouse=True)
def an_input(folder_with_programs):
    np.save("a.npy", A)


def stops(output):
    return re.findall(r"^(PE\d) is before (\S+) at (\S+)$", output, re.M)


@pytest.mark.parametrize("stop", [[], ["break TSTORE"], ["catch nan", "watch a0"]])
def test_a_run_gives_what_pto_run_gives(stop):
    succeed("run", *TOUR)
    expected = read("n.npy"), read("r.npy")
    os.remove("r.npy")
    output = attempt(TOUR, *stop, "run", *["continue"] * 9).stdout
    assert "The program has finished, after 40 blocks\n" in output
    assert (read("n.npy"), read("r.npy")) == expected
    assert (np.load("r.npy") == np.add.outer(range(4), range(8))).all()


def test_steps_go_block_by_block():
    output = debug(ADD, "start", "step", "s 2", "step 100")
    assert stops(output) == [("PE0", name, at("add.s", f"{word}")) for name, word in [
        ("STD", "BSTART.STD"), ("TLOAD", "TLOAD"), ("TADD", "TADD")]]
    assert output.endswith("The program has finished, after 5 blocks\n")
    assert (np.load("sum.npy") == 2 * A).all()


def test_a_step_counts_the_blocks_of_the_chosen_pe():
    output = debug(TOUR, "start", "pe 2", "step 3", "info pes", "print T#1[0, 0]")
    assert re.findall(r"^([* ]) PE(\d) is before (\w+)", output, re.M) == [
        (" ", "0", "TCVT"), (" ", "1", "TCVT"), ("*", "2", "TCVT"), (" ", "3", "TCI")]
    assert output.endswith("T#1[0, 0] = 2\n")


@pytest.mark.parametrize("place, name, text", [
    ("share", "TMOV", "PUBLISH"),
    ("trecip", "TRECIP", "TRECIP"),
    ("_start", "SYS", "BSTART.SYS"),
    ("*0", "SYS", "BSTART.SYS"),
    ("{}", "TSUB", "TSUB"),
    ("tour.s:{}", "TSUB", "TSUB"),
    ("{} + 2", "TSUB", "TSUB"),  # inside the block
    ("{} - 1", "TSUB", "TSUB"),  # the empty line before it
    ("store", "FENTRY", "FENTRY"),
    ("TSTORE", "FENTRY", "FENTRY"),  # a job cannot pause between the two
    ("back", "FRET.STK", "FRET.STK"),
])
@pytest.mark.parametrize("form", ["source", "image"])
def test_a_breakpoint_stops_each_pe_once(place, name, text, form):
    arguments = list(TOUR)
    if form == "image":
        succeed("as", "tour.s", "-o", "tour.elf")
        arguments[2] = "tour.elf"
    output = attempt(arguments, "break " + place.format(line_of("tour.s", text)), "run",
                     *["continue"] * 4).stdout
    assert re.findall(r"PE\d", " ".join(re.findall("reached by (.*)", output))) == [
        "PE0", "PE1", "PE2", "PE3"]
    assert {stop[1:] for stop in stops(output)} == {(name, at("tour.s", text))}
    assert read("tour.s").decode().splitlines()[line_of("tour.s", text) - 1] in output
    assert "has finished, after 40 blocks" in output


def test_a_loop_of_one_block_stops_on_every_pass_that_meets_the_condition():
    write("loop.s", "x: BSTART.STD COND, x\naddi a1, 1, ->a1\nsetc.ne a1, a0\nBSTOP\n")
    output = debug(["loop.s", 10], "break x if a1 % 3 == 0", "run", *["p a1", "c"] * 4, "i b")
    assert re.findall(r"^a1 = (\d+)", output, re.M) == ["0", "3", "6", "9"]
    assert output.endswith("Breakpoint 1: STD at loop.s:1, if a1 % 3 == 0, hit 4 times\n")


def test_stops_can_be_temporary_disabled_and_deleted():
    output = debug(ADD, "tbreak TLOAD", "break TADD", "break TSTORE", "disable 2 3", "enable 3",
                   "run", "continue", "delete 3", "info break", "run")
    assert [stop[1] for stop in stops(output)] == ["TLOAD", "TSTORE"]
    assert output.endswith(f"Breakpoint 2: TADD at {at('add.s', 'TADD')}, disabled\n"
                           "The program has finished, after 5 blocks\n")


def test_with_nothing_to_stop_for_a_program_is_not_stepped():
    """Block by block, this would take hours."""
    write("loop.s", "x: BSTART.STD COND, x\naddi a1, 1, ->a1\nsetc.ne a1, a0\nBSTOP\n")
    output = debug(["loop.s", 10**8], "break x", "run", "delete", "step 50000000", "p a1", "c")
    assert "a1 = 50000000 " in output and "after 100000000 blocks" in output


def test_a_watchpoint_names_the_block_the_element_and_both_values():
    output = debug(TOUR, "watch a0", "watch a1 + 2 * 32 + 4, 8", "run", *["continue"] * 4)
    assert re.findall(r"^Watchpoint \d: (.*) changed 0x\w+ (.*)", output, re.M) == [
        *((f"STD at tour.s:{line_of('tour.s', 'count:') + 1} on PE{pe}",
           f"(n.npy[0]) from {pe} to {pe + 1}") for pe in range(4)),
        (f"TSTORE at {at('tour.s', 'TSTORE')} on PE2", "(r.npy[2, 1]) from 0 to 3, and 1 more")]


def test_a_watchpoint_sees_a_command_that_is_no_block():
    write("set.s", "BSTART.STD\nMSET [a0, a1, a2]\nBSTART.STD\nBSTOP\n")
    output = debug(["set.s", "out:x.npy:uint8:8", 7, 8], "watch/xh *(a0 + 2)", "run")
    assert re.search(r"MSET at set.s:2 on PE0 or .* from 0x0000 to 0x0707\n", output)


def test_catch_nan_stops_where_one_is_made_and_not_where_it_is_passed_on():
    output = debug(TOUR, "catch nan", "run", "continue", "continue")
    assert re.findall(r"^Catchpoint 1: (.* made .*)", output, re.M) == [
        f"TRECIP at {at('tour.s', 'TRECIP')} on PE0 made inf in U#1[0, 0]",
        f"TSUB at {at('tour.s', 'TSUB')} on PE0 made nan in M#1[0, 0]"]
    assert "has finished" in output


def test_catch_nan_tells_a_new_infinity_from_one_in_the_same_tile():
    a = np.ones((16, 16), "f4")
    a[1, 2], a[9, 4], a[12, 0] = -np.inf, 3e38, 3e38
    np.save("a.npy", a)
    assert re.findall("made (.*)", debug(ADD, "catch nan", "run", "c", "c", "c")) == [
        "-inf in T#1[1, 2]", "-inf in T#1[1, 2]", "inf in T#1[9, 4], and 1 more"]


def test_catch_nan_in_a_shared_register_and_in_a_gpr():
    np.save("h.npy", np.array([[1, 2], [3, np.nan]], "f2"))
    write("in.s", "BSTART.TLOAD FP16; B.DIM LB0, 2; B.DIM LB1, 2; B.DIM LB2, 2; B.IOR a0, a1\n"
                  "B.IOS mask=1000, ->S200<128B>\n"
                  "BSTART.FP; subi zero, 1, ->a5; fdiv.fs a2, a3, ->a4\n"
                  "BSTART.FP; fadd.fs a4, a2, ->a6; BSTOP\n")
    output = debug(["in.s", "h.npy", 4, 0x3f800000], "catch nan", "run", "c", "c")
    assert re.findall("made (.*)", output) == ["nan in S200[1, 1]", "inf in a4"]


def test_each_pe_has_its_lane_and_its_registers():
    output = debug(TOUR, "break TSUB", "run", "save S3 0.npy", "pe 3", 'save S3 "3 #.npy"',
                   "print a2", "info tiles")
    with np.errstate(divide="ignore"):
        assert (np.load("0.npy") == 1 / np.arange(8, dtype="f4")).all()
    assert (np.load("3 #.npy") == 1 / np.arange(3, 11, dtype="f4")).all()
    assert "a2 = 3 (0x3)\n" in output
    assert re.findall(r"^  (\S+) +(\w+) 1x8", output, re.M) == [
        ("T#1", "FP32"), ("T#2", "S32"), ("U#1", "FP32"), ("S3", "FP32")]


def test_traps_stop_and_can_be_mended():
    output = debug([*TRAPS, "-x", "traps.txt"])
    assert output.startswith("traps.s:3: PE0: -7\n")
    assert re.findall(r"^(\w+) on PE0 at (\S+):", output, re.M) == [
        ("Breakpoint", at("traps.s", "ebreak")),
        ("PostCommit", f"traps.s:{line_of('traps.s', 'CATR') - 1}"),
        ("DataPage", at("traps.s", "sdi"))]
    assert re.search(r"=> \w+  sdi a1", output)
    assert np.load("n.npy").tolist() == [0, 42]


def test_a_step_goes_through_a_print_and_from_a_trap():
    output = debug(TRAPS, "start", "step", "step", "step", "print a1")
    assert "PE0: -7\nPE0 is before SYS at traps.s:10\n" in output
    assert stops(output)[-1][2] == "traps.s:14" and output.endswith("a1 = 1 (0x1)\n")


def test_pto_runs_options_hold():
    output = debug(["--resume", "-v", "--trace", "t.json", "collatz.s", 6, "out:n.npy:int64:1"],
                   "break done", "run", "continue")
    assert output.count("PostCommit on PE0") == 8 and np.load("n.npy") == 8
    counts = re.search(r"\d+ instructions, (\d+) blocks", output)
    assert counts[0] in pto("run", "--resume", "-v", "collatz.s", 6, "out:n.npy:int64:1").stdout
    assert sum(event["ph"] == "X" for event in json.loads(read("t.json"))["traceEvents"]) == int(
        counts[1])


def test_set_changes_a_register_and_the_pc():
    debug(ADD, "start", "step", "set a1 = a2", "set $pc = pc + 16", "set var a0=a0", "step",
          "set pc pc - 32", "step", "set pc = pc + 16", "continue")
    assert (np.load("sum.npy") == A).all()


def test_a_second_run_starts_from_the_first_arrays():
    np.save("n.npy", np.full(8, 10))
    arguments = [*TOUR[:3], "inout:n.npy:m.npy", TOUR[4]]
    assert debug(arguments, "run", "start", "x a0", "x a1 + 4", "run").count(":  10\n") == 1
    assert np.load("m.npy")[0] == 14


@pytest.mark.parametrize("typed, name", [
    ("'a #1.npy' # a comment", "a #1.npy"), ("it's.npy # a comment", "it's.npy"),
    ("'5\" #.npy'", '5" #.npy'), ('5".npy # a comment', '5".npy'),
])
def test_either_quote_keeps_a_hash_in_a_name(typed, name):
    assert debug(ADD, "break TSTORE", "run", f"save T#1 {typed}").endswith(f" in {name}\n")
    assert os.path.exists(name)


def test_a_tile_is_not_saved_over_its_core_dump():
    dump = read(RELEASED / "timeout.dump")
    run = attempt(["--core", write("core", dump)], "pe 2", "save U#1 core")
    assert "would overwrite" in run.stderr and read("core") == dump


def test_a_program_that_is_left_saves_nothing():
    debug(ADD, "break TSTORE", "run", "kill", "start", "quit")
    assert not os.path.exists("sum.npy")


def test_list_finds_the_source_beside_an_image_and_disassemble_needs_none():
    os.mkdir("moved")
    write("in.s", b"\xef\xbb\xbfBSTART.STD # \x1b[2J\r\n\rBSTOP\r\n")
    succeed("as", "in.s", "-o", "moved/k")
    os.rename("in.s", "moved/in.s")
    assert debug(["moved/k"], "list") == (
        "      1  BSTART.STD # ?[2J\n      2  \n      3  BSTOP\n")
    os.remove("moved/in.s")
    assert "cannot read in.s" in attempt(["moved/k"], "list").stderr
    assert re.search(r"at in.s:1\n  => 000000  BSTART.STD FALL", debug(["moved/k"], "start"))


def test_bare_code_has_offsets():
    succeed("as", "--raw", "add.s", "-o", "code")
    output = debug(["--raw", "code", *ADD[1:]], "b TADD", "r")
    assert "PE0 is before TADD at offset 0x28\n" in output


def test_a_core_dump_of_the_first_release():
    core = ["--core", RELEASED / "timeout.dump"]
    output = debug(core, "pe 2", "print a2", "save U#1 u.npy", "save S3 s.npy", "info jobs")
    assert "PE2 is before offset 0x42\n" in output and "a2 = 4658 (0x1232)\n" in output
    assert (np.load("s.npy") == np.arange(128).reshape(2, 64)).all()
    assert (np.load("u.npy") == 2 * np.load("s.npy")).all()
    assert "BSTART.STD COND, spin" in debug([*core, RELEASED / "program.s"], "list")
    assert "=> 000042" in debug([*core, RELEASED / "program.elf"], "disassemble")
    assert "add.s is not the dump's program" in attempt([*core, "add.s"]).stderr
    for command in "run", "step", "continue", "x a0", "set a0 = 1", "break 1", "list", "job 1":
        assert attempt(core, command).stderr.count("\n") == 1


def test_a_dump_with_no_state_and_a_damaged_one():
    run = attempt(["--core", TOP / "tests/tools/dumps/reset-v1.dump"], "print a0", "info tiles")
    assert "was reset" in run.stdout and run.stderr.count("has no registers or tiles") == 2
    run = attempt(["--core", write("cut", read(RELEASED / "timeout.dump")[:999])])
    assert run.returncode == 1 and "cut short" in run.stderr


@pytest.mark.parametrize("command, cause", [
    ("frobnicate", "no command 'frobnicate'"),
    ("sa", "expected a tile"),
    ("st", "may mean start or step"),
    ("info", "takes tiles"),
    ("print", "print what"),
    ("print N#9", "PE2 has no tile N#9"),
    ("print T#17", "T#1 to T#16"),
    ("print T#", "T#1 to T#16"),
    ("print S4", "has no tile S4"),
    ("print S256", "S0 to S255"),
    ("print M#1", "placeholder"),
    ("print T#1[1]", "valid rows are 0:1"),
    ("print T#1[0, 2:9]", "valid columns are 0:8"),
    ("print T#1[0, 4:4]", "are none"),
    ("print T#1[0", "expected ']'"),
    ("print T#1[0, 0, 0]", "expected ']'"),
    ("print/FP16 T#1", "its own type"),
    ("print/q a0", "no format"),
    ("print a9", "found 'a9'"),
    ("print 1.5", "64-bit integer"),
    ("print 99999999999999999999", "64-bit integer"),
    ("print " + "(" * 999, "nests"),
    ("print " + "1" * 9000, "at most 8191 bytes"),
    ("print $u#1", "no u#1"),
    ("x 0", "nothing is mapped at 0x0"),
    ("x/2000 a0", "nothing is mapped.*into a0's array"),
    ("x/99999999999 a0", "at most 65536"),
    ("x -1", "nothing is mapped"),
    ("watch 64", "nothing is mapped at 0x40"),
    ("watch a0, 0", "1 byte to 64 MiB"),
    ("watch a0, 1 << 40", "1 byte to 64 MiB"),
    ("watch T#1", "takes an address"),
    ("break nowhere", "no label or operation 'nowhere'"),
    ("break 999", "no block at or after line 999"),
    ("break other.s:3", "no lines from other.s"),
    ("break end", "no block at or after"),
    ("break count if", "expected"),
    ("catch throw", "catch nan"),
    ("delete 7", "no breakpoint 7"),
    ("step 0", "from 1 to"),
    ("step -1", "not -1"),
    ("pe 4", "from 0 to 3"),
    ("set zero = 1", "zero cannot"),
    ("set T#1 = 1", "a tile cannot"),
    ("set a0 =", "expected"),
    ("save T#1", "a file's name"),
    ("save T#1 none/x.npy", "No such file"),
    ("save T#1 /dev/full", "No space"),
    ("save T#1 tour.s", "would overwrite"),
    ("list 999", "ends before"),
    ("source none", "No such file"),
    ("run 5", "command line"),
    ("job", "only a core dump"),
], ids=lambda text: text[:24])
def test_a_mistake_gets_one_line_and_the_session_goes_on(command, cause):
    run = attempt(TOUR, "tbreak store if pe == 2", "run", command, "print a2")
    assert re.fullmatch(f"pto debug: .*{cause}.*\n", run.stderr)
    assert run.returncode == 1 and run.stdout.endswith("a2 = 2 (0x2)\n")


@pytest.mark.parametrize("command", ["continue", "print T#1", "info tiles", "set a0 = 1", "where"])
def test_before_a_run(command):
    assert re.fullmatch("pto debug: the program is not running; .*\n", attempt(ADD, command).stderr)


@pytest.mark.parametrize("change", [
    lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    lambda text: text.replace(b"\n", b"\r"),
    lambda text: text.replace(b"\n", b" \t\n\n  ").replace(b"print ", b"PRINT\xc2\xa0").rstrip(),
], ids=["BOM and CRLF", "CR", "blanks"])
def test_a_script_as_people_save_it(change):
    clean = debug([*TOUR, "-x", "tour.txt"])
    assert clean.endswith(":  4\n")
    assert debug([*TOUR, "-x", write("saved", change(read("tour.txt")))]) == clean


def test_a_script_stops_at_its_first_failure_and_names_the_line():
    run = attempt([*ADD, "-x", write("s", "start\n\nprint T#1\nprint 1\n")], "print 2")
    assert run.stderr.startswith("s:3: PE0 has no tile T#1") and run.returncode == 1
    assert "1 = 1" not in run.stdout and "2 = 2" in run.stdout
    assert "nest at most" in attempt([*ADD, "-x", write("s", "source s\n")]).stderr
    assert "UTF-16" in attempt([*ADD, "-x", write("s", "run\n".encode("utf-16"))]).stderr
    assert "at most 8191" in attempt([*ADD, "-x", "/dev/zero"]).stderr


def test_exit_statuses():
    assert attempt(ADD, "quit 7", "frobnicate").returncode == 7
    assert pto("debug", "-batch", "-ex", "run", *TRAPS).returncode == 0
    assert pto("debug").returncode == 2
    assert attempt(["none.s"]).returncode == 1
    run = pto("debug", *ADD, input="frobnicate\nprint 1")
    assert (run.returncode, run.stdout) == (0, "(pto) (pto) 1 = 1 (0x1)\n(pto) quit\n")


def test_the_manual_has_each_command():
    names = re.findall(r"^([a-z]+) ", debug(ADD, "help"), re.M)
    table = re.search(r"## Commands.*?\n## ", (TOP / "docs/debugging.md").read_text(), re.S)[0]
    assert sorted(names) == sorted(set(re.findall(
        r"`([a-z]+)", " ".join(re.findall(r"^\| (`.*?) \|", table, re.M)))))
    assert "Also: b\n" in debug(ADD, "help b")


def test_scrambled_commands_never_crash_it():
    words = re.findall(r"[\w#]+|\S", read("tour.txt").decode().split("tour.s.")[1])
    words = [word for word in words if word != "save"] + ["-1", "0", "1 << 63", "*", "$t#1", "pc"]
    starts = re.findall(r"^([a-z]+) ", debug(ADD, "help"), re.M)
    chance = random.Random(15)
    lines = [" ".join([chance.choice([start for start in starts if start not in ("quit", "set")]),
                       *chance.choices(words, k=chance.randrange(4))]) for _ in range(5000)]
    run = pto("debug", *TOUR, input="\n".join(lines))
    assert run.returncode == 0 and run.stdout.count("(pto) ") == len(lines) + 1
