# SPDX-License-Identifier: MIT
"""The files that the commands write: whole or not at all, and refused before any work."""

import os
import resource
import stat
import subprocess

import pytest

from command import pto, read, succeed, write

# Each takes an output's name, and runs in.s if it runs a program.
WRITERS = {
    "as": lambda name: ["as", "--raw", "in.s", "-o", name],
    "gemm": lambda name: ["gemm", "--random", "9x9x9", "-o", name],
    "run": lambda name: ["run", "-v", "in.s", f"out:{name}:int8:300"],
    "trace": lambda name: ["run", "-v", "in.s", "--trace", name],
}


@pytest.fixture(params=WRITERS.values(), ids=WRITERS)
def writer(request):
    write("in.s", 30 * "BSTART.STD\nBSTOP\n")
    return request.param


def is_whole(writer, content):
    succeed(*writer("reference"))
    # A timeline's times differ from run to run.
    return content.endswith(b"]}\n") if "--trace" in writer("") else content == read("reference")


@pytest.mark.parametrize("name, cause", [
    ("absent/out", "No such file"), ("absent/", "No such file"), (".", "Is a directory"),
    ("in.s/out", "Not a directory"), ("x" * 256, "too long"),
], ids=["no folder", "slash", "folder", "file as folder", "long"])
def test_a_bad_name_is_refused_before_anything_runs(writer, name, cause):
    run = pto(*writer(name))
    assert (run.returncode, run.stdout) == (1, "")
    assert f"{name}: " in run.stderr and cause in run.stderr
    assert os.listdir() == ["in.s"]


def test_a_full_disk_is_an_error(writer):
    run = pto(*writer("/dev/full"))
    assert run.returncode == 1 and "/dev/full: No space left" in run.stderr


def test_a_write_that_is_cut_short_keeps_the_old_file(writer):
    run = pto(*writer(write("out", "old")),
              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert run.returncode == 1 and "out: File too large" in run.stderr
    assert sorted(os.listdir()) == ["in.s", "out"] and read("out") == b"old"


def test_a_read_only_file_is_not_replaced(writer):
    os.chmod(write("out", "old"), 0o444)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    run = subprocess.run([*as_a_user, os.environ["PTO"], *writer("out")], capture_output=True,
                         text=True, env={**os.environ, "PTO_DEVICE": "emu"})
    if run.stderr.startswith("setpriv"):
        pytest.skip("root cannot give up its right to write every file here")
    assert run.returncode == 1 and "out: Permission denied" in run.stderr
    assert read("out") == b"old"


@pytest.mark.parametrize("name", ["x" * 255, "a b%s\u00e9"], ids=["longest", "odd"])
def test_a_new_file_has_any_name_and_the_usual_mode(writer, name):
    succeed(*writer(name), umask=0o027)
    assert sorted(os.listdir()) == sorted(["in.s", name]) and is_whole(writer, read(name))
    assert stat.S_IMODE(os.stat(name).st_mode) == 0o640


def test_an_old_file_keeps_its_mode_and_its_link(writer):
    os.chmod(write("file", "old"), 0o604)
    os.symlink("file", "link")
    succeed(*writer("link"))
    assert os.path.islink("link") and is_whole(writer, read("file"))
    assert stat.S_IMODE(os.stat("file").st_mode) == 0o604


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_is_appended_to_and_gets_the_file_alone(writer, name):
    with open(write("out", "old"), "ab") as out:
        subprocess.run([os.environ["PTO"], *writer(name)], stdout=out, check=True,
                       env={**os.environ, "PTO_DEVICE": "emu"})
    assert read("out")[:3] == b"old" and is_whole(writer, read("out")[3:])
    assert not os.path.exists("-")


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["info"]], ids=" ".join)
def test_a_report_that_cannot_be_written_is_an_error(arguments):
    run = pto(*arguments, preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert run.returncode == 1 and "cannot write to standard output" in run.stderr
