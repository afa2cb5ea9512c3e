# SPDX-License-Identifier: MIT
"""pto dump, on two dumps that the driver wrote in tests/guest/doctor.sh, and on edits of them.

Every later release must read these files, so they are never replaced.
"""

import random
import re
import struct
import subprocess

import pytest

from command import TOP, pto, succeed, write

DUMPS = TOP / "tests/tools/dumps"
TIMEOUT = (DUMPS / "timeout-v1.dump").read_bytes()
HEADER_SIZE = 72
DEVICE, QUEUE, JOB, LAUNCH, STATE = range(1, 6)


def split(dump):
    """The sections as (type, contents), by uapi/pto_coredump.h."""
    sections, at = [], HEADER_SIZE
    while at < len(dump):
        kind, size = struct.unpack_from("<II", dump, at)
        sections.append((kind, dump[at + 8:at + 8 + size]))
        at += 8 + size + -size % 8
    return sections


def patch(data, at, form, value):
    return data[:at] + struct.pack(form, value) + data[at + struct.calcsize(form):]


def join(sections, header=TIMEOUT[:HEADER_SIZE]):
    body = b"".join(struct.pack("<II", kind, len(contents)) + contents + bytes(-len(contents) % 8)
                    for kind, contents in sections)
    return patch(patch(header, 12, "<I", len(header)), 16, "<Q", len(header + body)) + body


SECTIONS = split(TIMEOUT)
FIRST = dict(reversed(SECTIONS))


def changed(kind, contents):
    """The dump with these contents in each section of one type, or with None, without them."""
    edited = [(its, contents if its == kind else old) for its, old in SECTIONS]
    return join([section for section in edited if section[1] is not None])


def show(dump):
    return succeed("dump", write("x.dump", dump))


def test_a_timeout():
    output = show(TIMEOUT)
    assert output.startswith("""\
dump:  x.dump
cause: a job outran the timeout, and was stopped
time:  2026-12-26 07:44:33 UTC
card:  0000:01:00.0, hardware 1.0, ISA 0.58.2, cores 2, timeout 300 ms, resets 0
""")
    assert "job 1 on core 0: context 1 in slot 0, of process 210 (pto)\n" in output
    # The rest follows from endless.s and its arguments. Its loop is its last four bytes.
    assert "code at 0x10000003000, 38 bytes, entered at +0; block 0 of 1\n" in output
    for pe in range(4):
        assert re.search(rf"PE{pe} started with .* a0=0x1234,", output)
        assert re.search(rf"PE{pe}: running at 0x100000030(2[24]) \(code \+ 0x\1\)\n"
                         r".* a0   0000000000001234 ", output)
    assert output.count("  U#1  FP32 4x8 of 4x8, ND, 128 B, mask 1111\n") == 4
    assert output.endswith("  S3   U8 2x64 of 2x64, ND, 128 B, mask 1111, initialised 1111\n")


def test_a_reset():
    output = succeed("dump", DUMPS / "reset-v1.dump")
    assert "cause: the card did not answer, and was reset\n" in output
    # Core 1 was hung, with one command.
    assert """
queue     STATUS    ERROR      submitted  completed   consumed
control   00000001  00000000          45         45         45
core 0    00000001  00000000          26         26         26
core 1    00000003  00000000           4          3          3
""" in output
    assert "job 1 on core 1: " in output and output.endswith("its state was not saved\n")


def test_a_pipe_reads_as_a_file_does():
    with subprocess.Popen(["cat", DUMPS / "timeout-v1.dump"], stdout=subprocess.PIPE) as cat:
        piped = succeed("dump", "-", stdin=cat.stdout)
    assert piped.replace("/dev/stdin", "x.dump") == show(TIMEOUT)


def test_what_a_later_driver_adds_is_skipped():
    assert join(SECTIONS) == TIMEOUT
    longer = [(kind, old + (b"" if kind == STATE else b"\xff" * 12)) for kind, old in SECTIONS]
    assert show(join([(99, b"new")] + longer, TIMEOUT[:HEADER_SIZE] + b"\xff" * 8)) == show(TIMEOUT)
    assert "cause: unknown\n" in show(patch(TIMEOUT, 32, "<I", 99))


def test_a_resumed_job_has_no_launch():
    assert "  resumed from a trap\n" in show(changed(LAUNCH, None))


def test_a_process_name_stays_text():
    assert "(?[2J?aaaaaaaaaaa)\n" in show(changed(JOB, patch(FIRST[JOB], 24, "16s",
                                                             b"\x1b[2J\n" + b"a" * 11)))


def test_a_damaged_state_leaves_the_rest_readable():
    run = pto("dump", write("x.dump", changed(STATE, b"\xff" * 64)))
    assert run.returncode == 1 and "PE3: running at 0x100000030" in run.stdout
    assert run.stderr.startswith("pto dump: x.dump: job 1: ")


def test_a_bad_file_does_not_hide_the_next():
    run = pto("dump", "absent", ".", DUMPS / "reset-v1.dump")
    assert run.returncode == 1 and "did not answer" in run.stdout
    assert run.stderr == ("pto dump: absent: No such file or directory\n"
                          "pto dump: .: Is a directory\n")


MALFORMED = {
    "is empty": b"",
    "is not a core dump of the pto driver": b"\x7fELF" + bytes(200),
    "it ends inside its header": TIMEOUT[:40],
    f"it has 1000 of its {len(TIMEOUT)} bytes": TIMEOUT[:1000],
    f"it has {len(TIMEOUT)} of its {1 << 62} bytes": patch(TIMEOUT, 16, "<Q", 1 << 62),
    "of version 2, and this libpto reads up to 1": patch(TIMEOUT, 8, "<I", 2),
    "the other byte order": patch(TIMEOUT, 8, ">I", 1),
    "an impossible version or size": patch(TIMEOUT, 12, "<I", 8),
    "at byte 72 runs past the end": patch(TIMEOUT, 76, "<I", 0xffffffff),
    "a section of over 1024 MiB": patch(patch(TIMEOUT, 16, "<Q", 1 << 62), 76, "<I", 1 << 31),
    "at byte 72 has no type": TIMEOUT[:HEADER_SIZE] + bytes(len(TIMEOUT)),
    "is too small for its type": changed(JOB, FIRST[JOB][:-1]),
    "follows no job": changed(JOB, None),
    "is a second state of one job": join(SECTIONS + SECTIONS[-1:]),
    "is one queue too many": join([(QUEUE, FIRST[QUEUE])] * 257),
    "is one job too many": join([(JOB, FIRST[JOB])] * 257),
    "no section describes the card": changed(DEVICE, None),
}


@pytest.mark.parametrize("cause", MALFORMED)
def test_a_malformed_dump_is_refused(cause):
    run = pto("dump", write("x.dump", MALFORMED[cause]))
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr.startswith("pto dump: x.dump ") and cause in run.stderr


def test_each_randomly_damaged_dump_is_printed_or_named():
    chance = random.Random(1)
    names = [f"{number}.dump" for number in range(1000)]
    for name in names:
        dump = bytearray(TIMEOUT)
        for _ in range(8):
            dump[chance.randrange(len(dump))] = chance.choice([0, 1, 0x80, 0xff])
        write(name, dump)
    run = pto("dump", *names)
    assert run.returncode == 1
    assert set(re.findall(r"dump: +(\d+\.dump)", run.stdout + run.stderr)) == set(names)


def test_the_feature_bits():
    assert "features 0x00000000 (none), FEATURES register 0x00000000\n" in show(TIMEOUT)
    assert "features 0x80000005 (pause, large-pages, unknown), FEATURES register 0x00000013\n" in (
        show(changed(DEVICE, patch(FIRST[DEVICE], 0, "<Q", 0x13_80000005))))
