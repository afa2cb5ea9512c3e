# SPDX-License-Identifier: MIT
"""./dev vm as its users see it. A boot is slow, so each test asks several things of one."""

import os
import subprocess
from pathlib import Path

import pytest

DEV = Path(__file__).resolve().parents[2] / "dev"
GUEST_FAILED = 125
ALLOW_REBOOT = '{"execute": "set-action", "arguments": {"reboot": "reset"}}'


def vm(*words, **settings):
    return subprocess.run([DEV, "vm", "--timeout=300", *words], capture_output=True, **settings)


def test_the_command_runs_as_if_it_ran_here(tmp_path):
    folder = tmp_path / "it's a, folder"
    folder.mkdir()
    awkward = ["a b", "", "$(exit 1)", "'\"\\", "--cards", "\n"]
    data = os.urandom(200_000)
    script = 'cat; printf "%s\\0" "$@" "$NOTE" >seen; pto info >info; echo oops >&2; exit 7'

    run = vm("sh", "-c", script, "sh", *awkward, cwd=folder, input=data,
             env=os.environ | {"NOTE": "x=`y`"})

    assert run.returncode == 7, run.stderr
    assert run.stdout == data
    assert run.stderr.endswith(b"oops\n")
    assert (folder / "seen").read_text().split("\0") == [*awkward, "x=`y`", ""]
    assert "/dev/accel/accel0" in (folder / "info").read_text()


def test_a_kernel_warning_fails_a_command_that_succeeds(tmp_path):
    run = vm("sh", "-c", "echo '<4>WARNING: CPU: 0 PID: 1 at a test' >/dev/kmsg; sleep 1",
             cwd=tmp_path, input=b"")

    assert run.returncode == GUEST_FAILED
    assert b"the guest's kernel logged" in run.stderr
    assert b"WARNING: CPU: 0 PID: 1 at a test" in run.stderr


def test_a_panic_fails_the_run_and_shows_the_console(tmp_path):
    run = vm("sh", "-c", "echo c >/proc/sysrq-trigger", cwd=tmp_path, input=b"")

    assert run.returncode == GUEST_FAILED
    assert b"Kernel panic" in run.stderr
    assert b"the guest panicked before" in run.stderr


@pytest.mark.parametrize("script, message", [
    ("reboot", b"the guest rebooted, which ends a run"),
    ("poweroff", b"the guest shut down before the command ended"),
    (f"echo '{ALLOW_REBOOT}' >$PTO_QMP; sleep 1; reboot", b"the guest rebooted, which ends a run"),
], ids=["reboot", "poweroff", "reboot_that_qemu_allows"])
def test_a_guest_that_ends_itself_says_how(tmp_path, script, message):
    run = vm("sh", "-c", f"{script}; sleep 100", cwd=tmp_path, input=b"")

    assert run.returncode == GUEST_FAILED
    assert run.stderr.endswith(b"dev: " + message + b"\n")
    assert b"Kernel panic" not in run.stderr


def test_a_guest_that_stops_fails_the_run(tmp_path):
    stop = """echo '{"execute": "stop"}' >"$PTO_QMP"; sleep 100"""

    run = vm("--hang-timeout=5", "sh", "-c", stop, cwd=tmp_path, input=b"")

    assert run.returncode == GUEST_FAILED
    assert b"the guest hung" in run.stderr


def test_a_wrong_option_is_named():
    run = vm("--no-such-option", "true")

    assert run.returncode == 2
    assert b"no option '--no-such-option'" in run.stderr
