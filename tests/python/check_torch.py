# SPDX-License-Identifier: MIT
"""DLPack both ways with PyTorch, and the example. `./dev test torch` runs it with two of them."""

import gc
import re
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
import torch

import pto
from programs import TOP
from samples import run_python

TYPES = "uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64".split()
if torch.__version__ >= "2.9":
    TYPES += "bool uint16 uint32 uint64 float8_e4m3fn float8_e5m2 float8_e8m0fnu".split()
VIEWS = [lambda x: x, lambda x: x.T, lambda x: x[1:, ::2], lambda x: x[1, 2], lambda x: x[:0]]
POWERS = 2.0 ** (np.arange(12).reshape(3, 4) % 7)


@pytest.mark.parametrize("name", TYPES)
def test_to_torch(device, name):
    expected = torch.tensor(POWERS, dtype=torch.float32).to(getattr(torch, name))
    for view in VIEWS:
        x = view(pto.asarray(POWERS, "float32").astype(name))
        tensor = torch.from_dlpack(x)
        assert (tensor.dtype, tensor.shape) == (expected.dtype, view(expected).shape)
        assert tensor.float().tolist() == view(expected).float().tolist()
        x[...] = 1
        device.synchronize()
        del x
        gc.collect()
        pto.zeros(POWERS.shape, "uint8").tolist()
        assert (tensor.float() == 1).all()


@pytest.mark.parametrize("name", TYPES)
def test_from_torch(device, name):
    for view in VIEWS:
        tensor = view(torch.tensor(POWERS, dtype=torch.float32).to(getattr(torch, name)))
        x, copied = pto.from_dlpack(tensor, copy=False), pto.from_dlpack(tensor, copy=True)
        values = tensor.float().tolist()
        assert (x.dtype, x.shape, x.astype("float32").tolist()) == (name, tensor.shape, values)
        x[...] = 1
        device.synchronize()
        assert (tensor.float() == 1).all() and copied.astype("float32").tolist() == values


def test_torch_s_writes_reach_the_device(device):
    x = pto.zeros((4, 4), pto.bfloat16)
    torch.from_dlpack(x).add_(1.5)
    assert (x @ x).tolist() == [[9] * 4] * 4


def test_asarray_takes_a_tensor(device):
    for dtype in torch.float32, torch.bfloat16:
        tensor = torch.arange(6, dtype=dtype).reshape(2, 3).T
        x = pto.asarray(tensor)
        tensor += 1
        assert (f"torch.{x.dtype}", x.tolist()) == (str(dtype), (tensor - 1).tolist())


def test_each_side_frees_the_other_s_memory_last(device):
    host = np.ones(10)
    alive, x = weakref.ref(host), pto.from_dlpack(torch.from_numpy(host), copy=False)
    tensors = [torch.from_dlpack(x)]
    del host, x
    assert alive() is not None and tensors[0].sum() == 10
    thread = threading.Thread(target=tensors.clear)
    thread.start()
    thread.join()
    assert alive() is None


def test_tensors_that_live_until_exit():
    assert run_python("""
        import torch
        tensor, x = torch.from_dlpack(pto.ones(3)), pto.from_dlpack(torch.ones(3)) + 1
        print(tensor.sum().item())
        """) == "3.0\n"


def test_the_example():
    printed = subprocess.check_output([sys.executable, TOP / "examples/python/torch_forward.py"],
                                      text=True)
    assert int(re.fullmatch(r"emu agrees with PyTorch, and gets (\d+) of .*\n", printed)[1]) > 190


def test_the_structs_are_dlpack_s():
    include = Path(sys.prefix, "include")
    if not (include / "dlpack/dlpack.h").exists() or include == Path("/usr/include"):
        pytest.skip("Debian's dlpack.h has no versioned struct; conda-forge's run checks this")
    structs = {
        ("dl_tensor", "DLTensor"): dict(
            data="data", device_type="device.device_type", device_id="device.device_id",
            ndim="ndim", code="dtype.code", bits="dtype.bits", lanes="dtype.lanes", shape="shape",
            strides="strides", byte_offset="byte_offset"),
        ("dl_legacy", "DLManagedTensor"): dict(
            tensor="dl_tensor", context="manager_ctx", deleter="deleter"),
        ("dl_versioned", "struct DLManagedTensorVersioned"): dict(
            major="version.major", minor="version.minor", context="manager_ctx", deleter="deleter",
            flags="flags", tensor="dl_tensor"),
    }
    facts = ["DL_MAJOR == DLPACK_MAJOR_VERSION", "DL_CPU == kDLCPU",
             "DL_READ_ONLY == DLPACK_FLAG_BITMASK_READ_ONLY",
             "DL_IS_COPIED == DLPACK_FLAG_BITMASK_IS_COPIED"]
    for (ours, theirs), members in structs.items():
        facts.append(f"sizeof(struct {ours}) == sizeof({theirs})")
        facts += [f"offsetof(struct {ours}, {one}) == offsetof({theirs}, {other})"
                  for one, other in members.items()]
    source = '#include <dlpack/dlpack.h>\n#include "python/dlpack_abi.h"\n' + "".join(
        f'_Static_assert({fact}, "");\n' for fact in facts)
    subprocess.run(["cc", "-fsyntax-only", "-I", TOP, "-idirafter", include, "-x", "c", "-"],
                   input=source, text=True, check=True)
