# SPDX-License-Identifier: MIT
"""The totals of ./dev test: no way of failing may be counted as a pass."""

import subprocess
import sys
from pathlib import Path

import pytest

TALLY = Path(__file__).resolve().parents[2] / "scripts" / "tally.py"


@pytest.mark.parametrize("output, status, skipped, passed, failed", [
    ("[  PASSED  ] 3 test(s).\n[  SKIPPED ] 1 test(s), listed below:\n", 0, 1, 3, 0),
    ("1..3\nok 1 a\nnot ok 2 b\nok 3 c # SKIP no card\n", 1, 1, 1, 1),
    ("1..3\nok 1 a\n", 0, 0, 1, 2),
    ("5 passed, 2 failed\n", 1, 0, 5, 2),
    ("5 passed, 0 failed\n", 139, 0, 5, 1),
    ("", 0, 0, 0, 1),
    ("", 77, 1, 0, 0),
    ("# 1..2\n# ok 1 a\n# ok 2 b\nnot ok 1 selftests: pto: x # TIMEOUT\n", 0, 0, 2, 1),
])
def test_totals(tmp_path, output, status, skipped, passed, failed):
    (tmp_path / "program.log").write_text(output)
    (tmp_path / "program.status").write_text(f"{status}\n")

    run = subprocess.run([sys.executable, TALLY, tmp_path], capture_output=True, text=True)

    assert run.stdout.splitlines()[-2:] == [
        f"{skipped} skipped", f"{passed} passed, {failed} failed"]
    assert run.returncode == (failed > 0)


def test_a_program_that_ran_twice_counts_twice(tmp_path):
    for folder, output in (tmp_path, "ok 1 a\n"), (tmp_path / "1.0", "not ok 1 a\n"):
        folder.mkdir(exist_ok=True)
        (folder / "program.log").write_text(output)
        (folder / "program.status").write_text("0\n")

    run = subprocess.run([sys.executable, TALLY, tmp_path], capture_output=True, text=True)

    assert "FAIL 1.0/program " in run.stdout and run.stdout.endswith("1 passed, 1 failed\n")


def test_a_second_run_does_not_hide_a_failure(tmp_path):
    for command in "false", "true":
        subprocess.run([TALLY.with_name("record"), tmp_path, "--one-case", "program", command])

    run = subprocess.run([sys.executable, TALLY, tmp_path], capture_output=True, text=True)

    assert run.stdout.endswith("1 passed, 1 failed\n")


@pytest.mark.parametrize("output", [
    "ok 1 a # SKIP no card\nok 2 b # SKIP no card\n",
    "# SKIP no card\n[  SKIPPED ] a\n# SKIP no card\n[  SKIPPED ] 2 test(s), listed below:\n",
    "# #   SKIP   no card\n# ok 1 a # SKIP no card\n# ok 2 b # SKIP no card\nok 1 selftests: x\n",
])
def test_skips_are_explained(tmp_path, output):
    (tmp_path / "program.log").write_text(output)
    (tmp_path / "program.status").write_text("0\n")

    run = subprocess.run([sys.executable, TALLY, tmp_path], capture_output=True, text=True)

    assert " 2 skipped: no card\n" in run.stdout
