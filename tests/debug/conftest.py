# SPDX-License-Identifier: MIT
"""Each test runs in a folder that has only the programs, with the command's own test helpers."""

import pathlib
import shutil
import sys

import pytest

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tools"))


@pytest.fixture(autouse=True)
def folder_with_programs(tmp_path, monkeypatch):
    for path in (*HERE.glob("*.s"), *HERE.glob("*.txt"), *HERE.parents[1].glob("examples/*.s")):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PTO_DEBUG", raising=False)
