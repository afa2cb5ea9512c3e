# SPDX-License-Identifier: MIT
"""The MPI example, on two embedded cores or in a guest on two cards."""

import os
import re
import subprocess
import sys

import pytest

import pto
from programs import TOP
from samples import ON_CARD

# The ranks talk through shared memory, and their launcher listens on the loopback alone.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm_rsh_agent": "false", "PRTE_MCA_prte_if_include": "lo", "OMPI_MCA_osc": "sm",
}


def train(ranks, steps):
    command = ["mpirun", "--host", f"localhost:{ranks}", "--bind-to", "none", sys.executable,
               TOP / "examples/python/data_parallel.py", str(steps)]
    printed = subprocess.run(command, env=dict(os.environ, **MPI_SETTINGS), text=True, check=True,
                             stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, timeout=900).stdout
    return [float(loss) for loss in re.findall(r"loss (\S+)", printed)], printed.splitlines()[-1]


def test_two_ranks_learn():
    losses, summary = train(2, 100)
    assert losses[-1] < 0.1 < 1 < losses[0]
    names = (pto.cards() * 2 or ["emu", "emu"])[:2]
    assert summary == f"the same weights on {names[0]} and {names[1]}"
    assert not ON_CARD or names[0] != names[1]


@pytest.mark.skipif(ON_CARD, reason="the embedded core shows this, and a guest is slow")
def test_two_ranks_take_the_steps_of_one():
    assert train(2, 10)[0] == pytest.approx(train(1, 10)[0], abs=2e-5)
