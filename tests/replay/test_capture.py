# SPDX-License-Identifier: MIT
"""What a capture holds, and what becomes of one that cannot be written or read."""

import os
import random
import re
import resource
import shutil
import signal
import struct
from pathlib import Path

import pytest

from captures import MODEL, PTO, SCENES, TOP, Report, agreeing, record, run

STORED = TOP / "tests/replay/version-1.cap"
HEADER = RECORD_HEAD = 24
JOB_TYPES = (10, 11, 12)


def records(data):
    """The position, type and end of each, as docs/capture.md lays them out."""
    position = HEADER
    while position < len(data):
        kind, _, _, size, _ = struct.unpack_from("<IIQII", data, position)
        yield position, kind, position + RECORD_HEAD + size
        position += RECORD_HEAD + size


def refusal(path):
    result = run(PTO, "replay", path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    return result.stderr


@pytest.mark.parametrize("scene, jobs, negating", [
    ("host-writes", 3, 3), ("dependencies", 4, 4), ("traps", 4, 4),
    ("shared-bank", 3, 3), ("mappings", 4, 4), ("two-devices", 3, 3),
    ("wrapped-and-gone", 2, 2),
])
def test_a_replay_computes_what_the_application_did(scene, jobs, negating):
    result = record(SCENES, scene).strip()
    assert agreeing() == jobs
    report = Report("TNEG")
    assert (report.job, report.right) == (negating, result)


@pytest.mark.parametrize("scene", ["shared-work", "pauses"])
def test_so_does_one_of_jobs_that_race(scene):
    result = record(SCENES, scene, device="emu,cores=4").strip()
    assert agreeing() >= 3
    assert Report("TNEG").right == result


def test_wrapped_weights_are_stored_once():
    size = 1 << 20
    Path("weights").write_bytes(random.Random(1).randbytes(size))
    result = record(SCENES, "wrapped").strip()
    assert size < os.path.getsize("app.cap") < 1.2 * size
    assert Report("TNEG").right == result


def test_a_model_gives_the_same_bits_and_its_weights_are_stored_once():
    record(*MODEL, "--logits", "plain", capture=None)
    record(*MODEL, "--logits", "captured")
    assert Path("plain").read_bytes() == Path("captured").read_bytes()
    record(*MODEL, "--tokens", 13, capture="longer.cap")
    assert os.path.getsize("longer.cap") < 1.2 * os.path.getsize("app.cap")


def test_each_child_has_a_file_of_its_own():
    results = record(SCENES, "children").split()
    assert Report("TNEG").right == results[2]
    children = [Report("TNEG", path).right for path in Path().glob("app.cap.[0-9]*")]
    assert sorted(children) == sorted(results[:2])


def test_a_process_that_runs_no_job_keeps_the_capture_and_so_does_a_replay():
    record(SCENES, "traps")
    before = Path("app.cap").read_bytes()
    record(PTO, "info")
    record(PTO, "replay", "app.cap")
    assert Path("app.cap").read_bytes() == before


def test_a_new_run_replaces_a_longer_capture():
    record(SCENES, "everything")
    record(SCENES, "host-writes")
    assert agreeing() == 3


def test_a_file_that_was_there_becomes_private():
    Path("app.cap").touch()
    os.chmod("app.cap", 0o644)
    record(SCENES, "host-writes")
    assert os.stat("app.cap").st_mode & 0o777 == 0o600


def test_a_killed_process_has_the_job_that_was_running():
    assert run(SCENES, "killed", capture="app.cap").returncode == -signal.SIGKILL
    assert Report("TNEG").right == "-8"


def test_a_job_that_waited_for_another_is_stopped_and_said_to_be():
    assert record(SCENES, "partners", device="emu,timeout-ms=4000") == "-9\n"
    assert "3 jobs agree; 1 of them did not end" in run(PTO, "replay", "app.cap").stdout


def test_a_capture_replays_up_to_any_cut():
    record(SCENES, "traps")
    data = Path("app.cap").read_bytes()
    ends = [end for _, kind, end in records(data) if kind in JOB_TYPES]
    for number, (position, _, end) in enumerate(records(data)):
        size = (position, position + 5, end - 1)[number % 3]
        Path("cut.cap").write_bytes(data[:size])
        assert agreeing("cut.cap") == sum(end <= size for end in ends)
    Path("cut.cap").write_bytes(data[:-1])
    assert f"cut short after byte {position}\n" in run(PTO, "replay", "cut.cap").stdout


def test_a_size_limit_stops_the_capture_and_not_the_application():
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    result = run(SCENES, "mappings", capture="app.cap", preexec_fn=limit)
    assert (result.returncode, result.stdout) == (0, "-48\n")
    assert "the capture app.cap has stopped: File too large" in result.stderr
    assert 0 < agreeing() < 4
    assert re.search(r"stopped early, at byte \d+: File too large",
                     run(PTO, "replay", "app.cap").stdout)


def test_so_does_a_full_disk():
    result = run(PTO, "gemm", "--random", "30x20x10", "--check", capture="/dev/full")
    assert result.returncode == 0 and "checked: all 600 elements" in result.stdout
    assert result.stderr == "pto gemm: the capture /dev/full has stopped: No space left on device\n"


def test_and_a_pipe_that_closes():
    result = run("bash", "-c", 'PTO_CAPTURE=>(head -c 100 >/dev/null) "$@"', "-", *MODEL)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_name_that_cannot_be_written_is_an_error():
    result = run(SCENES, "traps", capture="absent/app.cap")
    assert result.returncode == 1
    assert "PTO_CAPTURE: cannot write absent/app.cap: No such file" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become privileged")
def test_a_privileged_program_ignores_the_variable():
    """With real and effective groups that differ, the kernel marks a program as privileged."""
    linked = "-I", TOP / "libpto/include", "-L", PTO.parent / "libpto", "-lpto"
    record("cc", "-D_GNU_SOURCE", "-I", TOP, TOP / "tests/replay/scenes.c", *linked,
           f"-Wl,-rpath,{PTO.parent}/libpto", capture=None)
    assert record("./a.out", "traps", preexec_fn=lambda: os.setregid(65534, 0)) == "-103\n"
    assert not os.path.exists("app.cap")
    record("./a.out", "traps")
    assert agreeing() == 4


def test_damage_anywhere_is_refused_with_its_place():
    data = STORED.read_bytes()
    firsts = {kind: (position, end) for position, kind, end in reversed(list(records(data)))}
    assert sorted(firsts) == list(range(1, 14))
    for position, end in [(0, HEADER), *firsts.values()]:
        for at in (position + 17, end - 1):
            Path("bad.cap").write_bytes(data[:at] + bytes([data[at] ^ 0x40]) + data[at + 1:])
            assert re.search(f"bad.cap is damaged at byte {position}, .*checksum",
                             refusal("bad.cap"))


def test_a_record_that_is_lost_is_refused():
    data = STORED.read_bytes()
    position, _, end = next(records(data))
    Path("bad.cap").write_bytes(data[:position] + data[end:])
    assert "at byte 24, after 0 jobs: there is no device 1" in refusal("bad.cap")


@pytest.mark.parametrize("content, cause", [
    (b"", "is empty"), (b"PTOCAP", "ends inside its header"), (b"hello\n" * 9, "is not a capture"),
    (b"PTOCAPTR\2" + bytes(15), "format version 2"),
])
def test_other_files_are_refused(content, cause):
    Path("other").write_bytes(content)
    assert cause in refusal("other")


def test_so_are_a_pipe_a_folder_and_nothing():
    os.mkfifo("pipe")
    assert "not a regular file" in refusal("pipe") and "not a regular file" in refusal(".")
    assert "absent: No such file" in refusal("absent")


def test_a_capture_of_version_1_opens_whole():
    """It is the scene "everything". Never make it anew."""
    shutil.copy(STORED, "app.cap")
    assert agreeing() == 11
    report = Report("TNEG")
    assert (report.job, report.right, report.place) == (4, "-1016", "scene.s:4")
