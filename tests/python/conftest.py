# SPDX-License-Identifier: MIT
import os
import zlib

import numpy as np
import pytest

import pto


def pytest_configure(config):
    config.addinivalue_line("markers", "card: part of the sample that also runs in a guest")


@pytest.fixture(scope="session")
def device():
    """The device that PTO_DEVICE names, which in a guest must not be the embedded core."""
    opened = pto.Device()
    assert opened.embedded == os.environ["PTO_DEVICE"].startswith("emu")
    with opened:
        yield opened


@pytest.fixture
def rng(request, device):
    """Seeded by the test's name and by PTO_TEST_SEED."""
    seed = int(os.environ.get("PTO_TEST_SEED", 0))
    with np.errstate(all="ignore"):
        yield np.random.default_rng([seed, zlib.crc32(request.node.name.encode())])
