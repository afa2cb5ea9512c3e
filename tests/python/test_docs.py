# SPDX-License-Identifier: MIT
"""docs/python.md works as written, and its reference is whole."""

import re
import subprocess
import sys

import pto
from programs import TOP

MANUAL = (TOP / "docs/python.md").read_text()


def test_its_code_runs(tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", MANUAL, re.M | re.S)
    assert len(blocks) > 8
    (tmp_path / "manual.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, "-W", "error", "manual.py"], cwd=tmp_path, check=True)


def test_it_has_every_public_name():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", MANUAL.replace("```", "`")))))
    assert {*pto.__all__, *pto.low.__all__} - words == set()


def test_nothing_else_is_public():
    assert {name for name in vars(pto) if name[0] != "_"} - {"language"} <= set(pto.__all__)
