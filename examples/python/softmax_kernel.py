# SPDX-License-Identifier: MIT
"""A fused softmax: your first kernel.

Written with arrays, exp(x - x.max(1)) / sum takes five operations, and each goes through memory.
This kernel keeps all that lies between x and the result in tiles.

    python3 softmax_kernel.py           # on the first card or, with none, the embedded core
"""

import math

import numpy as np

import pto
import pto.language as pl


# The function is *traced*: Python runs it once, with stand-ins for x and out, and each operation
# adds to a program. The arrays' sizes are data, so that one program serves them all. Keyword-only
# parameters are constants, which a tile's shape must be. 8 x 256 floats are 8 KiB, a full tile.
@pto.kernel
def softmax_kernel(x: pl.Ref, out: pl.Ref, *, rows: int = 8, columns: int = 256) -> None:
    # The device runs the program once for each point of a grid, on all its cores.
    top = pl.program_id() * rows
    width = x.shape[1]

    # A row may be wider than a tile. So the first pass keeps each row's greatest value so far, and
    # its sum of exponentials. What a loop changes is a Var. A finite start keeps inf - inf away.
    peak = pl.Var(pl.full((rows, 1), float(np.finfo(np.float32).min)))
    total = pl.Var(pl.zeros((rows, 1)))
    for left in pl.range(0, width, columns, carry=[peak, total]):
        # Beyond the array's edges the tile holds `fill`, and exp(-inf) adds nothing to a sum.
        tile = pl.load(x, (top, left), (rows, columns), fill=-math.inf)
        new_peak = pl.maximum(peak.value, tile.max(axis=1))
        # A column broadcasts over a tile, as in NumPy.
        part = pl.exp(tile - new_peak).sum(axis=1)
        total.value = total.value * pl.exp(peak.value - new_peak) + part
        peak.value = new_peak

    for left in pl.range(0, width, columns):
        tile = pl.load(x, (top, left), (rows, columns))
        # A store leaves out what lies beyond the edges.
        pl.store(out, (top, left), pl.exp(tile - peak.value) / total.value)


def softmax(x: pto.Array) -> pto.Array:
    """The softmax of each row of a float32 matrix. Like any operation, it is only queued."""
    out = pto.empty(x.shape, x.dtype, device=x.device)
    softmax_kernel[pl.cdiv(x.shape[0], 8)](x, out, rows=8)
    return out


def main() -> None:
    for shape in (3, 10), (100, 1000):
        x = np.random.default_rng(0).normal(0, 10, shape).astype(np.float32)
        expected = np.exp(x - x.max(axis=1, keepdims=True))
        expected /= expected.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(np.asarray(softmax(pto.asarray(x))), expected, rtol=1e-4,
                                   atol=1e-30)
        print(f"softmax of {shape[0]}x{shape[1]} agrees with NumPy")
    print("programs built:", softmax_kernel.cache_info().misses)


if __name__ == "__main__":
    main()
