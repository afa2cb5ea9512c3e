# SPDX-License-Identifier: MIT
"""PTO_DEBUG=1, and the builder's lines and prints, with application.c."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from command import TOP, succeed, write
from debugger import debug, line_of

APPLICATION = os.environ["PTO_APPLICATION"]
SOURCE = TOP / "tests/debug/application.c"
STORE = f"application.c:{line_of(SOURCE, 'pto_tstore')}"


def run(*command, commands="", path=os.path.dirname(os.environ["PTO"]), setting="1"):
    return subprocess.run(command, input=commands, capture_output=True, text=True, timeout=120,
                          env={"PTO_DEVICE": "emu", "PTO_DEBUG": setting, "PATH": path})


def test_a_trap_opens_the_prompt_and_can_be_mended():
    shutil.copy(SOURCE, ".")
    done = run(APPLICATION, "run",
               commands="print T#1\nx/4d a0\nx 0\nstep\nlist\nset a1 = a0 + 16\ncontinue\n")
    assert re.match(f"DataPage on PE0 at .*{STORE}: ", done.stdout)
    assert "[[-11, -22, -33, -44]]\n" in done.stdout and ":  11  22  33  44\n" in done.stdout
    assert re.search(r"=> +\d+ +pto_tstore\(b, x", done.stdout)
    assert done.stdout.endswith("result: done\nword 5: -22\n")
    assert re.fullmatch(".*nothing is mapped at 0x0\n.*`step` needs a job that can pause.*\n",
                        done.stderr)


@pytest.mark.parametrize("commands, prompts", [("", 1), ("quit\n", 1), ("c\nc\nq\n", 3)])
def test_without_a_mend_the_application_gets_its_error(commands, prompts):
    done = run(APPLICATION, "run", commands=commands)
    assert done.stdout.count("has trapped") == prompts
    assert done.stdout.endswith(run(APPLICATION, "run", setting="").stdout)


def test_a_submitted_job_opens_it_once_and_keeps_its_trap():
    done = run(APPLICATION, "submit", commands="set a1 = 0\ncontinue\n")
    assert done.stdout.count("has trapped") == 1 and "only the application" in done.stderr
    assert done.stdout.endswith("result: the job trapped\nword 5: 0\nnext trap: DataPage\n")


def test_a_tensor_operation_opens_it_with_the_librarys_lines():
    done = run(APPLICATION, "kernel", commands="info tiles\n")
    assert re.match(r"DataPage on PE0 at \S*libpto/ops/\w+\.c:\d+: ", done.stdout)
    assert re.search(r"#1 +FP32", done.stdout) and "out of reach" in done.stdout


def test_threads_take_turns():
    done = run(APPLICATION, "threads", commands="set a1 = a0 + 16\ncontinue\n" * 3)
    assert done.stdout.count("result: done\n") == 3 and done.stderr == ""


def test_pto_run_opens_it_too():
    np.save("a.npy", np.ones((16, 16), "f4"))
    done = run(os.environ["PTO"], "run", "add.s", "a.npy", "0", "out:sum.npy:float32:16x16",
               commands="set a1 = a0\ncontinue\n")
    assert done.returncode == 0 and (np.load("sum.npy") == 2).all()


@pytest.mark.parametrize("how, setting", [("handler", "1"), ("print", "1"), ("run", "0")])
def test_a_handled_trap_does_not_open_it_and_the_library_prints_nothing(how, setting):
    done = run(APPLICATION, how, setting=setting)
    assert re.fullmatch("result: .*\nword 5: .*\n", done.stdout) and done.stderr == ""


@pytest.mark.parametrize("how", ["run", "submit"])
def test_a_missing_pto_is_named_in_the_error(how):
    assert re.match("result: .*; PTO_DEBUG cannot run pto from the PATH: No such file",
                    run(APPLICATION, how, path="/none").stdout)


def stand_in():
    """A `pto` that only notes how it was run."""
    os.chmod(write("pto", f"#!/bin/sh\necho ran \"$@\"\nexec {shutil.which('ls')} /proc/self/fd\n"),
             0o755)
    return os.getcwd()


def test_the_debugger_gets_four_descriptors_and_may_end_at_any_time():
    lines = run(APPLICATION, "run", path=stand_in()).stdout.splitlines()
    # The last is that of ls itself.
    assert lines[:6] == ["ran debug --attach 3", "0", "1", "2", "3", "4"]
    assert lines[6].startswith("result: DataPage")


def test_a_privileged_program_ignores_it():
    others = [65534] if os.geteuid() == 0 else [g for g in os.getgroups() if g != os.getgid()]
    if not others:
        pytest.skip("a set-group-ID program needs a second group")
    shutil.copy(APPLICATION, "application")
    assert run("./application", "run", path=stand_in()).stdout.startswith("ran debug")
    os.chown("application", -1, others[0])
    os.chmod("application", 0o2755)
    output = run("./application", "run", path=stand_in()).stdout
    if not output.startswith("privileged\n"):
        pytest.skip("this folder ignores the set-group-ID bit")
    assert re.fullmatch("privileged\nresult: DataPage[^;]*\nword 5: 0\n", output)


def test_a_built_program_prints_and_has_its_lines_under_pto_run_and_pto_debug():
    shutil.copy(SOURCE, ".")
    write("k.elf", subprocess.check_output([APPLICATION, "image"], env={"PTO_DEVICE": "emu"}))
    np.save("x.npy", np.array([1, 2, 3, 4], "i4"))
    arguments = ["k.elf", "x.npy", "out:y.npy:int32:4"]
    printed = (f"application.c:{line_of(SOURCE, 'pto_print_tile')}: PE0: negated = S32 1x4\n"
               "[[-1, -2, -3, -4]]\n")
    assert succeed("run", *arguments).endswith(printed)
    output = debug(arguments, f"break {STORE}", "run", "continue")
    assert printed + "Breakpoint 1: reached by PE0\nPE0 is before TSTORE" in output
    assert "pto_tstore(b, x" in output and np.load("y.npy").tolist() == [-1, -2, -3, -4]


def test_each_call_that_builds_has_its_macro():
    headers = {path.name: path.read_text() for path in TOP.glob("libpto/include/pto/*.h")}
    calls = re.findall(r"(pto_\w+)\(\s*struct pto_builder \*\w", "".join(headers.values()))
    assert set(calls) - set(re.findall(r"#define (pto_\w+)", headers["lines.h"])) == {
        "pto_builder_finish", "pto_builder_free", "pto_called_from", "pto_label_new",
        "pto_source_position"}
