# SPDX-License-Identifier: MIT
"""Runs ggml's test-backend-ops, which counts a declined case as no failure, and counts the rest."""

import csv
import math
import re
import subprocess

VERDICT = re.compile(r"  (\w+\(.*\)): (?:\x1b\[[\d;]+m)?(OK|FAIL)")


def run(command, *arguments):
    """Gives the cases that ran, all of which passed."""
    result = subprocess.run([*command, "-b", "PTO0", *arguments], capture_output=True, text=True)
    verdicts = VERDICT.findall(result.stdout)
    assert [case for case, verdict in verdicts if verdict != "OK"] == [], result.stderr[-4000:]
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    # Some cases look at what a graph wrote, and not at whether it failed.
    assert not re.findall(r"^PTO0: (?!ran ).*", result.stderr, re.M)
    return [case for case, _ in verdicts]


def supported(command, device):
    table = subprocess.check_output([*command, "support", "-b", device, "--output", "csv"],
                                    text=True, stderr=subprocess.DEVNULL)
    return {f"{row['op_name']}({row['op_params']})" for row in csv.DictReader(table.splitlines())
            if row["supported"] == "1"}


def kind(case):
    """The operation and its types."""
    return case.split("(")[0], *re.findall(r"=([a-z]+\d+\w*)", case)


def size(case):
    return math.prod(int(number) or 1 for number in re.findall(r"[=,[](\d+)(?![\d.])", case))


def sample(command):
    """The smallest case of each operation and mix of types that the CPU can check."""
    cases = supported(command, "PTO0") & supported(command, "CPU")
    by_size = sorted(cases, key=lambda case: (size(case), case), reverse=True)
    return sorted({kind(case): case for case in by_size}.values())


def run_sample(command, cases):
    ran = set(run(command, "-o", ",".join(cases)))
    print(f"{len(ran)} of the sample's {len(cases)} cases ran")
    # A case of several nodes is listed as supported if its last is, and may yet be declined.
    assert {kind(case)[0] for case in ran} == {kind(case)[0] for case in cases}
    assert len(ran) > 250
