# SPDX-License-Identifier: MIT
"""Each test runs in an empty folder."""

import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
