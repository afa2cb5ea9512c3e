# SPDX-License-Identifier: MIT
"""Makes captures and replays them, on the embedded core."""

import os
import re
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PTO = Path(os.environ["PTO"])
SCENES = PTO.parent / "tests/replay/scenes"
MODEL = [PTO.parent / "examples/llama-style", "--tokens", 3]


def run(*command, capture=None, device="emu", **options):
    env = {**os.environ, "PTO_DEVICE": device, "PTO_CAPTURE": str(capture or "")}
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env,
                          timeout=300, **options)


def record(*command, capture="app.cap", **options):
    """The application's output."""
    result = run(*command, capture=capture, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def faulty(fault):
    return f"emu,inject-wrong-result={fault}"


def agreeing(capture="app.cap"):
    """How many jobs agree, on a device with no fault."""
    result = run(PTO, "replay", capture, "--against", "emu")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return int(re.search(r"^(\d+) jobs? agree", result.stdout, re.M)[1])


class Report:
    """Of a replay that must name a block that the fault spoiled, and write a vector of it."""

    def __init__(self, fault, capture="app.cap"):
        result = run(PTO, "replay", capture, "-d", faulty(fault), "-o", "vector.jsonl")
        assert (result.returncode, result.stderr) == (1, ""), result.stdout
        self.text = result.stdout
        self.job = int(re.search(r"^job (\d+) of", self.text, re.M)[1])
        block = re.search(r"^block (\d+) is the first that differs: (\w+) at (.*)", self.text, re.M)
        self.block, self.place = int(block[1]), block[3]
        self.pe, self.what = re.search(r"^PE(\d), (.*):$", self.text, re.M).groups()
        (_, wrong), (self.right, right) = re.findall(r"  (\S+) \((0x\w+)\)$", self.text, re.M)
        self.flipped = int(wrong, 16) ^ int(right, 16)

        assert block[2] == fault.split(":")[0], self.text
        assert bin(self.flipped).count("1") == 1, self.text
        assert run(PTO, "conform", "vector.jsonl").stdout.endswith("1 passed, 0 failed\n")
        assert run(PTO, "conform", "vector.jsonl", device=faulty(fault)).stdout.endswith(
            "0 passed, 1 failed\n"), self.text
