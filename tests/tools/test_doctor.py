# SPDX-License-Identifier: MIT
"""pto doctor on the embedded core. tests/guest/doctor.sh has the card's rungs."""

import re

from command import pto, succeed


def verdicts(output):
    return re.findall(r"^(\S.*?) +(ok|not checked|FAILED)  ", output, re.M)


def test_each_core_is_a_rung():
    output = succeed("doctor", "-d", "emu,cores=3")
    assert verdicts(output) == [
        (rung, "ok") for rung in ("MMU", "core 0", "core 1", "core 2", "trap", "far block")]
    assert output.endswith("Every rung passed.\n")


def test_a_rung_that_cannot_be_checked_is_not_called_passed():
    output = succeed("doctor", "-d", "emu,cores=1")
    assert verdicts(output)[-1] == ("far block", "not checked")
    assert output.endswith("No rung failed; 1 could not be checked.\n")


def test_the_climb_ends_at_the_first_failure():
    run = pto("doctor", "-d", "emu,tile-capacity=128")
    assert verdicts(run.stdout) == [("MMU", "ok"), ("core 0", "FAILED")]
    assert (run.returncode, run.stderr) == (1, "pto doctor: the first rung that fails is: core 0\n")


def test_a_wrong_device_is_no_verdict():
    for device, cause in ("emu,cores=0", "cores"), ("/dev/null", "is not the node of a card"):
        run = pto("doctor", "-d", device)
        assert (run.returncode, run.stdout) == (1, "") and cause in run.stderr
