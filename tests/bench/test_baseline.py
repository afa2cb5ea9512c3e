# SPDX-License-Identifier: MIT
"""The benchmark's choice of rows and of its baseline. Nothing here depends on a figure."""

import os
import re
import subprocess
from pathlib import Path

import pytest


def bench(*words, **variables):
    return subprocess.run([os.environ["PTO_BENCH"], "--device=emu", *words], text=True,
                          capture_output=True, env=os.environ | variables)


@pytest.mark.skipif(" avx2 " not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2")
def test_the_environment_cannot_slow_openblas():
    run = bench("gemm-fp32", OPENBLAS_CORETYPE="Nehalem", OPENBLAS_L2_SIZE="1")

    assert run.returncode == 0, run.stderr
    kernel = re.search(r"OpenBLAS runs its (\w+) kernel", run.stdout)[1]
    assert kernel in ("Haswell", "Zen", "SkylakeX", "Cooperlake", "SapphireRapids")


def test_a_name_chooses_a_family_of_rows():
    rows = [line.split()[0] for line in bench("--list", "gemm", "add").stdout.splitlines()]

    assert rows == ["gemm-fp32", "gemm-fp16", "gemm-bf16", "gemm-int8", "add", "add-36mib"]
    assert "there is no row 'gem'" in bench("gem").stderr
