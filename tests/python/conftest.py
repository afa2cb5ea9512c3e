# SPDX-License-Identifier: MIT
import os

import pytest

import pto


@pytest.fixture(scope="session")
def device():
    """The device that PTO_DEVICE names, which in a guest must not be the embedded core."""
    opened = pto.Device()
    assert opened.embedded == os.environ["PTO_DEVICE"].startswith("emu")
    with opened:
        yield opened
