# SPDX-License-Identifier: MIT
"""A host whose DMA goes through bounce buffers would give wrong data, so the driver refuses it."""

from test_vm import vm


def test_the_probe_refuses_and_the_doctor_names_the_cause(tmp_path):
    run = vm("--append=swiotlb=force", "sh", "-c", "ls /dev/accel; env -u PTO_DEVICE pto doctor",
             cwd=tmp_path, input="", text=True)

    assert run.returncode == 1, run.stderr
    assert "accel0" not in run.stdout
    assert "probe gave up" in run.stdout and "bounce buffers" in run.stdout
    assert run.stderr.endswith("the first rung that fails is: DMA\n")
