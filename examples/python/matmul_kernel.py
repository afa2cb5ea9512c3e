# SPDX-License-Identifier: MIT
"""A blocked matrix product. Read softmax_kernel.py first.

One program computes a block of the result, and keeps its sums in tiles from the first term to the
last. Loads cost time too, so the block is several tiles: each one that is loaded is used for a
whole row, or column, of them.

    python3 matmul_kernel.py            # on the first card or, with none, the embedded core
"""

import numpy as np

import pto
import pto.language as pl

# A product's sizes are powers of two. In float32, M x N and K x N both fill a tile's 8 KiB.
M, N, K = 32, 64, 32
# Tiles in a block. A loop carries at most 16.
DOWN, ACROSS = 4, 4


@pto.kernel
def matmul_kernel(a: pl.Ref, b: pl.Ref, out: pl.Ref) -> None:
    # Python's own loops and lists run while the kernel is traced, so they are unrolled.
    tops = [(pl.program_id(0) * DOWN + i) * M for i in range(DOWN)]
    lefts = [(pl.program_id(1) * ACROSS + j) * N for j in range(ACROSS)]
    sums = {(i, j): pl.Var(pl.zeros((M, N))) for i in range(DOWN) for j in range(ACROSS)}

    # pl.range() is a loop on the device, whose length may be data.
    for k in pl.range(0, a.shape[1], K, carry=sums.values()):
        # Past an edge a tile is filled with zeros, which add nothing. So any size works.
        b_tiles = [pl.load(b, (k, left), (K, N)) for left in lefts]
        for i, top in enumerate(tops):
            a_tile = pl.load(a, (top, k), (M, K))
            for j, b_tile in enumerate(b_tiles):
                sums[i, j].value = pl.dot(a_tile, b_tile, sums[i, j].value)

    # The sums are float32 for any float. A store converts them to the array's type.
    for (i, j), total in sums.items():
        pl.store(out, (tops[i], lefts[j]), total.value)


def matmul(a: pto.Array, b: pto.Array) -> pto.Array:
    """a @ b, for matrices of float32, float16 or bfloat16. Either may be a transposed view."""
    (rows, depth), (b_depth, columns) = a.shape, b.shape
    if depth != b_depth:
        raise ValueError(f"shapes {a.shape} and {b.shape} do not multiply")
    out = pto.empty((rows, columns), a.dtype, device=a.device)
    matmul_kernel[pl.cdiv(rows, DOWN * M), pl.cdiv(columns, ACROSS * N)](a, b, out)
    return out


def main() -> None:
    random = np.random.default_rng(0)
    for dtype, tolerance in (np.float32, 1e-4), (np.float16, 5e-2):
        a = random.normal(size=(300, 200)).astype(dtype)
        b = random.normal(size=(200, 270)).astype(dtype)
        product = np.asarray(matmul(pto.asarray(a), pto.asarray(b)))
        np.testing.assert_allclose(product, a.astype(float) @ b.astype(float), atol=tolerance)
        print(f"a product of {product.dtype} agrees with NumPy")


if __name__ == "__main__":
    main()
