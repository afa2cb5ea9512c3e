# SPDX-License-Identifier: MIT
"""Every conformance vector on the card, with QEMU held to each vector path in turn."""

import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
PATHS = ["plain", "portable", "avx2", "avx512"]


@pytest.mark.parametrize("path", PATHS)
def test_the_card_conforms(path, tmp_path, monkeypatch):
    monkeypatch.setenv("PTO_VECTOR_PATH", path)
    console = tmp_path / "console"
    result = subprocess.run([TOP / "dev", "vm", "--trace", "pto_realize", "--console", console,
                             "tests/guest/conform.sh"], cwd=TOP, stdin=subprocess.DEVNULL,
                            capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    taken = re.search(r"pto_realize vector path (\w+)", console.read_text())[1]
    if PATHS.index(taken) < PATHS.index(path):
        pytest.skip(f"this host's best path is {taken}")
    files = Path(__file__).parent.glob("*.jsonl")
    vectors = sum(len(file.read_text().splitlines()) for file in files)
    assert taken == path
    assert re.search(rf"^{vectors} passed, 0 failed$", result.stdout, re.M), result.stdout[-400:]
