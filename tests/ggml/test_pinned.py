# SPDX-License-Identifier: MIT
"""The back end, loaded by the ggml that ./dev test ggml has built from source."""

import os
import re
import subprocess
from pathlib import Path

import operations
import pytest

PROGRAM = [Path(os.environ["PTO_GGML_PROGRAMS"]) / "test-backend-ops"]
BUILD = Path(os.environ["GGML_BACKEND_PATH"]).parent


def load(**variables):
    return subprocess.run([*PROGRAM, "support", "-o", "SQR"], env=os.environ | variables,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          check=True).stdout


def test_each_operation_and_type():
    operations.run_sample(PROGRAM, operations.sample(PROGRAM))


@pytest.mark.parametrize("version", ["0.12.0", "0.27.01"])
def test_another_ggml_gets_no_device(version):
    output = load(LD_PRELOAD=str(BUILD / "tests/ggml/libother-ggml.so"), OTHER_GGML_VERSION=version)
    assert re.search(rf"built for ggml \d+\.\d+\.\d+, and the program has ggml {version};", output)
    assert "PTO0" not in output and "CPU" in output


def test_a_device_that_cannot_be_opened_is_named():
    output = load(PTO_DEVICE="emu,colour=red")
    assert re.search(r"PTO0: .*colour", output)
    assert "Testing 1 devices" in output
