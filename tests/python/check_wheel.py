# SPDX-License-Identifier: MIT
"""A wheel and a git URL each install a package that works outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from programs import TOP

FIRST_PROGRAM = re.search(r"```python\n(.*?)```", (TOP / "docs/python.md").read_text(), re.S)[1]
OFFLINE = ["--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]


def run(folder, *command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=folder, env=environment, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


@pytest.fixture
def python(tmp_path):
    run(tmp_path, sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    return tmp_path / "venv/bin/python"


def check_installed(python, folder):
    maps = run(folder, python, "-c", FIRST_PROGRAM + "print(open('/proc/self/maps').read())")
    assert f"{folder}/venv/" in maps and "libpto.so" not in maps and f"{TOP}/" not in maps


def test_a_wheel(python, tmp_path):
    run(tmp_path, python, "-m", "pip", "wheel", "--no-deps", *OFFLINE, TOP)
    (wheel,) = tmp_path.glob("pto-*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert [name for name in names if not re.match(r"pto/|pto-[\d.]+\.dist-info/", name)] == []
    assert {name for name in names if name.endswith((".py", ".pyi", ".typed"))} == {
        str(path.relative_to(TOP / "python")) for path in (TOP / "python/pto").rglob("*")
        if path.suffix in (".py", ".pyi", ".typed")}
    run(tmp_path, python, "-m", "pip", "install", *OFFLINE, wheel)
    check_installed(python, tmp_path)

    (tmp_path / "user.py").write_text(FIRST_PROGRAM + "reveal_type((1 - c.T).sum(axis=0) > 0)\n")
    assert '"pto._array.Array"' in run(tmp_path, python, "-m", "mypy", "--strict", "user.py")


def test_a_git_url(python, tmp_path):
    """This installs the last commit."""
    run(tmp_path, python, "-m", "pip", "install", *OFFLINE, f"git+{TOP.as_uri()}")
    check_installed(python, tmp_path)
