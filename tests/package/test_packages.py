# SPDX-License-Identifier: MIT
"""The Debian packages, as installed in a clean root that ./dev has made."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
PACKAGES = Path(os.environ["PTO_PACKAGES"])
ROOT = Path(os.environ["PTO_PACKAGE_ROOT"])
MODULES = ROOT / "lib/modules" / os.environ["PTO_KERNEL_RELEASE"]

GEMM = ["pto", "gemm", "--check", "--random", "100x200x300", "--device"]
PRODUCT = """
import sys, numpy as np, pto
a = np.arange(12, dtype=np.float32).reshape(3, 4)
x = pto.asarray(a, device=pto.Device(sys.argv[1]))
np.testing.assert_array_equal(np.asarray(x @ x.T), a @ a.T)
"""


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def in_root(*command):
    return ["chroot", str(ROOT), "/usr/bin/env", "-i", "PATH=/usr/bin:/usr/sbin", *command]


def run_in_root(*command, **options):
    return run(*(["sudo"] if os.geteuid() else []), *in_root(*command), **options)


def test_lintian_finds_no_error():
    changes, = PACKAGES.glob("*.changes")
    run("lintian", "--fail-on", "error", changes)


def test_the_command_runs_a_checked_gemm():
    assert "bit for bit" in run_in_root(*GEMM, "emu")


def test_python_uses_the_packaged_library():
    script = PRODUCT + "import ctypes, os; ctypes.CDLL('libpto.so.0', os.RTLD_NOLOAD)"
    run_in_root("python3", "-c", script, "emu")


@pytest.mark.parametrize("library", [
    "$(pkg-config --libs pto)", "-l:libpto.a -Wl,--as-needed $(pkg-config --static --libs pto)"])
def test_an_application_builds(library):
    run_in_root("sh", "-c", f"cc -x c - -o /tmp/add {library} && PTO_DEVICE=emu /tmp/add",
                input=(TOP / "examples/vector_add.c").read_text())


def test_the_udev_rule_is_installed():
    rule = "70-pto.rules"
    assert (ROOT / "lib/udev/rules.d" / rule).read_text() == (TOP / "kernel" / rule).read_text()


def test_the_module_that_dkms_built_drives_the_card():
    module, = MODULES.glob("updates/dkms/pto.ko*")
    card = "/dev/accel/accel0"
    script = ["set -e", "rmmod pto", shlex.join(["insmod", str(module)])]
    script += [shlex.join(["mount", "--rbind", f"/{name}", str(ROOT / name)])
               for name in ("dev", "proc", "sys")]
    script += [shlex.join(in_root(*command, card))
               for command in (GEMM, ["python3", "-c", PRODUCT])]
    assert "bit for bit" in run(TOP / "dev", "vm", "sh", "-c", "\n".join(script),
                                stdin=subprocess.DEVNULL)
