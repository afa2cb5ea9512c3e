# SPDX-License-Identifier: MIT
"""The kernels that DKMS builds the driver for."""

import subprocess
from pathlib import Path

import pytest

CONF = Path(__file__).resolve().parents[2] / "dkms.conf"


@pytest.mark.parametrize("release, admitted", [
    ("5.15.0-91-generic", False),
    ("6.1.0-18-amd64", False),
    ("6.11.10+bpo-amd64", False),
    ("6.12.122+deb12-amd64", True),
    ("6.18.2", True),
    ("7.3.8+deb13-arm64", True),
    ("10.0.1", True),
])
def test_kernels_from_6_12_on_are_admitted(release, admitted):
    as_dkms_does = '. "$0"; [[ $1 =~ $BUILD_EXCLUSIVE_KERNEL ]]'

    run = subprocess.run(["bash", "-c", as_dkms_does, CONF, release])

    assert run.returncode == (0 if admitted else 1)
