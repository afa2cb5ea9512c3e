# SPDX-License-Identifier: MIT
"""The llama-style example against the same model in NumPy, in double precision."""

import os
import re
import subprocess

import numpy as np
import pytest
from llama import TINY, Model

TOKENS = 150
# No load on the machine can cut a job short of this timeout.
DEVICE = "emu,cores={},timeout-ms=10000000"


def decode(folder, weights, cores):
    path = folder / "logits"
    output = subprocess.run(
        [os.environ["PTO_LLAMA"], f"--weights={weights}", f"--tokens={TOKENS}", f"--logits={path}"],
        env={**os.environ, "PTO_DEVICE": DEVICE.format(cores)},
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    found = re.fullmatch(r"tokens: (.*)\n(\d+) jobs, (\d+) programs .*\n", output)
    logits = np.fromfile(path, np.float32).reshape(TOKENS, -1)
    return list(map(int, found[1].split())), logits, int(found[2]), int(found[3])


# FP16 holds the seeded weights exactly. Q8_0 rounds them and the activations, for 2e-3 each.
@pytest.mark.parametrize("weights, error", [("FP32", 1e-10), ("FP16", 1e-10), ("Q8_0", 4e-3)])
def test_the_logits_match_and_a_growing_cache_builds_nothing(tmp_path, weights, error):
    tokens, logits, jobs, built = decode(tmp_path, weights, 2)
    model = Model(np.float64, TOKENS, **TINY)
    expected = np.array([model.logits(tokens[position], position) for position in range(TOKENS)])

    assert (np.sum((logits - expected) ** 2, -1) / np.sum(expected**2, -1)).max() < error
    assert tokens[1:] == list(logits.argmax(-1))
    assert len(set(tokens)) > 20
    assert built == 0
    assert TOKENS <= jobs <= 2 * TOKENS


def test_the_bits_are_the_same_for_any_number_of_cores(tmp_path):
    assert decode(tmp_path, "FP32", 1)[1].tobytes() == decode(tmp_path, "FP32", 3)[1].tobytes()
