# SPDX-License-Identifier: MIT
"""pto.low: assemble, validate, submit, wait and read state."""

import gc
import weakref

import numpy as np
import pytest

import pto
from programs import ADD, ASK, GATE, TOP
from pto import low
from samples import assert_same

ILLEGAL = "BSTART.VEC TADD, FP32\nB.IOT T#2, T#1, mask=1111, last, ->T<1KB>\nBSTOP\n"


@pytest.mark.card
def test_a_job_and_its_state(rng):
    a, b = rng.standard_normal((2, 16, 16)).astype(np.float32)
    context, out = low.Context(), pto.zeros((16, 16), "float32")
    job = context.submit(low.assemble(ADD), pto.asarray(a) * 2, pto.asarray(b), out, 0, -1)
    assert job.wait().tile_blocks == 4 and job.done()
    assert_same(out, a * 2 + b)
    state = context.read_state()
    assert (state.gpr("a2"), state.gpr("a3"), state.gpr("a4")) == (out.address, 64, 2**64 - 1)
    tile = state.tile("T#2")
    assert (state.tile("U#1"), state.tile("S3"), state.tile("T#1", pe=1)) == (None, None, None)
    del state, context
    assert (tile.dtype, tile.shape, tile.layout) == (pto.float32, (16, 16), "ND")
    np.testing.assert_array_equal(tile, b)


def test_a_program_in_each_form(tmp_path):
    program = low.assemble(ADD)
    (tmp_path / "add.elf").write_bytes(program.to_image())
    for twin in (low.load(TOP / "examples/add.s"), low.load(tmp_path / "add.elf"),
                 low.assemble(program.disassemble()), low.Program.from_code(program.code)):
        assert twin.code == program.code
    assert "TADD" in program.disassemble() and program.check() == []
    with pytest.raises(FileNotFoundError, match="absent.s"):
        low.load(tmp_path / "absent.s")
    with pytest.raises(pto.ProgramError):
        low.Program.from_image(program.to_image()[:40])


def test_errors_name_their_lines(device):
    with pytest.raises(pto.ProgramError, match=r"(?s)bad.s:1:.*\nbad.s:3:"):
        low.assemble("frobnicate\nBSTOP\naddi a0\n", "bad.s")
    program = low.assemble(ILLEGAL, "illegal.s")
    assert program.check()[0].is_error and program.check()[0].rule
    for refuse in program.validate, lambda: low.Context().submit(program):
        with pytest.raises(pto.ProgramError, match="illegal.s"):
            refuse()
    with pytest.raises(pto.TrapError, match="IllegalBlock"):
        low.Context().run(program, validate=False)


@pytest.mark.card
def test_a_trap_is_resumed_or_discarded(device):
    context, program, out = low.Context(), low.assemble(ASK), pto.zeros(1, "int64")
    with pytest.raises(pto.TrapError):
        context.submit(program, out, 1).wait()
    trap = context.trap
    assert (trap.pe, trap.read_state().gpr("a1")) == (0, 1)
    trap.set_gpr("a1", -5)
    trap.resume().wait()
    assert out.item() == -5 and context.trap is None
    with pytest.raises(ZeroDivisionError):
        context.run(program, out, handler=lambda trap: 1 / 0)
    context.run(program, out, pes=[2], handler=lambda trap: trap.set_gpr("a1", trap.pe))
    assert out.item() == 2
    with pytest.raises(pto.TrapError):
        context.submit(low.assemble(ADD), 4096).wait()
    assert context.trap.fault_address == 4096
    context.trap.discard()
    assert context.trap is None


def test_a_job_keeps_its_arrays_until_its_context_goes(device):
    context, flag = low.Context(long_running=True), pto.zeros(1, "int64")
    job, alive = context.submit(low.assemble(GATE), flag), weakref.ref(flag)
    del flag, context
    gc.collect()
    with pytest.raises(TimeoutError):
        job.wait(0.01)
    assert alive() is not None and not job.done()
    del job
    gc.collect()
    assert alive() is None


def test_bad_arguments(device):
    context, program = low.Context(), low.assemble("BSTOP")
    for error, arguments, options in (
            (TypeError, [1.5], {}), (TypeError, [0] * 9, {}), (OverflowError, [2**64], {}),
            (ValueError, [], {"pes": 5}),
            (ValueError, [pto.ones(1, device=pto.Device("emu"))], {})):
        with pytest.raises(error):
            context.submit(program, *arguments, **options)
