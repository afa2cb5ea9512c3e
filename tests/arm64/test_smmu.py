# SPDX-License-Identifier: MIT
"""The card's DMA on the arm64 guest, as QEMU's model of the SMMU saw it."""

import re
import subprocess
from pathlib import Path

import pytest

DEV = Path(__file__).resolve().parents[2] / "dev"
PAGE = 4096
SIDE = 256
MATRIX_PAGES = SIDE * SIDE * 4 // PAGE
# The card is function 0 on bus 1, and its stream's ID is its requester ID.
TRANSLATION = re.compile(r"smmuv3_translate_success .* sid=0x100 iova=(\w+) translated=(\w+)")


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    """Of a guest that has run one checked GEMM."""
    path = tmp_path_factory.mktemp("smmu") / "console"
    subprocess.run([DEV, "vm", "--arm64", "--timeout=900", f"--console={path}",
                    "--trace=smmuv3_translate_*", "--trace=pto_dma_uncached",
                    "pto", "gemm", "--device=/dev/accel/accel0", "--check",
                    f"--random={SIDE}x{SIDE}x{SIDE}"], stdin=subprocess.DEVNULL, check=True)
    return path.read_text(errors="replace")


def translations(console):
    return [(int(bus, 16), int(physical, 16)) for bus, physical in TRANSLATION.findall(console)]


def test_every_page_of_three_matrices_is_translated(console):
    moved = {physical // PAGE for bus, physical in translations(console) if bus != physical}

    assert len(moved) >= 3 * MATRIX_PAGES
    assert not re.findall(r"smmuv3_translate_(?:bypass|disable|abort) .* sid=0x100 .*", console)


def test_the_card_keeps_no_answer_of_an_iommu_that_sends_no_notices(console):
    pages = [bus // PAGE for bus, _ in translations(console)]

    assert "smmuv3-iommu-memory-region may not report every invalidation" in console
    # A card that cached would ask about a page once for each of its three queues, and each way.
    assert max(map(pages.count, set(pages))) > 2 * 3
