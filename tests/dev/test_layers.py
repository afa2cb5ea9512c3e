# SPDX-License-Identifier: MIT
"""The check of includes in ./dev lint, on a small tree that has the project's folders."""

import subprocess
import sys
from pathlib import Path

import pytest

LAYERS = Path(__file__).resolve().parents[2] / "scripts" / "layers.py"
HEADERS = """isa/form.h core/core.h uapi/pto_accel.h kernel/pto_hw.h kernel/pto_job.h tests/rig.h
    qemu-device/pto.h libpto/include/pto/job.h libpto/error.h libpto/sized.h libpto/backend.h
    libpto/embedded/embedded.h libpto/ops/plan.h tools/error.h""".split()


def check(top, source, text):
    for name, content in (dict.fromkeys(HEADERS, "") | {source: text}).items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(content)
    return subprocess.run([sys.executable, LAYERS, source], cwd=top, capture_output=True, text=True)


@pytest.mark.parametrize("source, name", [
    ("core/exec/run.c", '"isa/form.h"'),
    ("kernel/pto_job.c", '"pto_hw.h"'),
    ("kernel/pto_job.c", '"uapi/pto_accel.h"'),
    ("qemu-device/job.c", '"kernel/pto_hw.h"'),
    ("qemu-device/job.c", '"core/core.h"'),
    ("qemu-device/job.c", '"qemu/osdep.h"'),
    ("libpto/runtime/job.c", '"libpto/backend.h"'),
    ("libpto/embedded/job.c", '"core/core.h"'),
    ("libpto/ops/rows.c", '"libpto/error.h"'),
    ("libpto/ops/rows.c", '"../sized.h"'),
    ("libpto/kernels/gemm.c", '"libpto/ops/plan.h"'),
    ("ggml-pto/backend.c", "<pto/job.h>"),
    ("python/module.c", "<pto/job.h>"),
    ("libpto/include/pto/pto.h", "<error.h>"),
    ("tests/core/rig.c", '"libpto/backend.h"'),
])
def test_an_include_along_an_arrow_passes(tmp_path, source, name):
    run = check(tmp_path, source, f"#include {name}\n")

    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("source, line, header", [
    ("libpto/runtime/job.c", '#include "core/core.h"', "core/core.h"),
    ("libpto/kernels/launch.c", '#include "core/core.h"', "core/core.h"),
    ("libpto/runtime/job.c", "#include <core/core.h>", "core/core.h"),
    ("libpto/runtime/job.c", '#include "../../core/core.h"', "core/core.h"),
    ("libpto/runtime/job.c", '  #  include"isa/../core/core.h" /* why */', "core/core.h"),
    ("libpto/runtime/job.c", '#include "../embedded/embedded.h"', "libpto/embedded/embedded.h"),
    ("libpto/runtime/job.c", '#include "tests/rig.h"', "tests/rig.h"),
    ("libpto/include/pto/pto.h", '#include "libpto/error.h"', "libpto/error.h"),
    ("libpto/ops/rows.c", '#include "isa/form.h"', "isa/form.h"),
    ("libpto/ops/rows.c", '#include "libpto/backend.h"', "libpto/backend.h"),
    ("isa/forms/all.def", '#include "core/core.h"', "core/core.h"),
    ("core/run.c", '#include "uapi/pto_accel.h"', "uapi/pto_accel.h"),
    ("kernel/pto_job.c", '#include "isa/form.h"', "isa/form.h"),
    ("kernel/pto_hw.h", '#include "pto_job.h"', "kernel/pto_job.h"),
    ("uapi/pto_coredump.h", '#include "../kernel/pto_hw.h"', "kernel/pto_hw.h"),
    ("qemu-device/job.c", '#include "kernel/pto_job.h"', "kernel/pto_job.h"),
    ("qemu-device/job.c", '#include "uapi/pto_accel.h"', "uapi/pto_accel.h"),
    ("tools/info.c", "#include <pto/../../backend.h>", "libpto/backend.h"),
    ("tools/info.c", "#include <../error.h>", "libpto/error.h"),
    ("ggml-pto/backend.cpp", '#include "libpto/ops/plan.h"', "libpto/ops/plan.h"),
    ("python/build.py", "source = '#include <isa/form.h>'", "isa/form.h"),
])
def test_an_include_against_the_arrows_is_named(tmp_path, source, line, header):
    run = check(tmp_path, source, f"#include <stdio.h>\n{line}\n")

    assert run.returncode == 1
    assert run.stderr.startswith(f"{source}:2: includes {header}; ")


def test_a_new_folder_needs_a_layer(tmp_path):
    run = check(tmp_path, "debugger/main.c", "#include <pto/job.h>\n")

    assert run.returncode == 1 and "in no layer" in run.stderr


def test_a_cycle_in_the_driver_is_named(tmp_path):
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/pto_ctx.h").write_text('#include "pto_job.h"\n')
    (tmp_path / "uapi").mkdir()
    (tmp_path / "uapi/pto_ctx.h").touch()
    harmless = '#include "pto_job.h"\n#include "uapi/pto_ctx.h"\n'
    assert check(tmp_path, "kernel/pto_job.c", harmless).returncode == 0

    run = check(tmp_path, "kernel/pto_job.c", '#include "pto_ctx.h"\n')

    assert run.returncode == 1 and "includes: pto_ctx -> pto_job -> pto_ctx" in run.stderr
