# SPDX-License-Identifier: MIT
"""Data-parallel training, with one process and one card for each MPI rank.

    PYTHONPATH=build/python mpirun -n 2 python3 examples/python/data_parallel.py [STEPS]

Every rank has the same weights, and finds the gradient of its share of the data. MPI adds the
gradients up, so every rank takes the step that one device would take on all the data. On a machine
with no card, each rank has an embedded core.
"""

import math
import sys

import numpy as np
from mpi4py import MPI

import pto

POINTS, CLASSES, HIDDEN, RATE = 384, 3, 32, 1.0
SHAPES = [(2, HIDDEN), (HIDDEN,), (HIDDEN, CLASSES), (CLASSES,)]


def layers_of(flat: pto.Array) -> list[pto.Array]:
    """Views of each layer's part of one array, which lets one MPI call carry them all."""
    cuts = np.cumsum([math.prod(shape) for shape in SHAPES[:-1]])
    return [part.reshape(shape) for part, shape in zip(pto.split(flat, cuts), SHAPES)]


def backpropagate(weights: pto.Array, x: pto.Array, wanted: pto.Array,
                  gradient: pto.Array) -> pto.Array:
    """Fills in this rank's part of the gradient, and gives its part of the loss."""
    w1, b1, w2, b2 = layers_of(weights)
    hidden = pto.matmul(x, w1, bias=b1, activation=pto.tanh)
    chances = pto.softmax(hidden @ w2 + b2)

    d_w1, d_b1, d_w2, d_b2 = layers_of(gradient)
    d_scores = (chances - wanted) / POINTS
    d_hidden = (d_scores @ w2.T) * (1 - hidden**2)
    d_w1[...], d_b1[...] = x.T @ d_hidden, d_hidden.sum(axis=0)
    d_w2[...], d_b2[...] = hidden.T @ d_scores, d_scores.sum(axis=0)
    return -pto.log((chances * wanted).sum(axis=1)).sum() / POINTS


def main(steps: int) -> None:
    world, cards = MPI.COMM_WORLD, pto.cards()
    device = pto.Device(cards[world.rank % len(cards)] if cards else "emu")

    # One seed gives every rank the same spirals, and the same first weights.
    rng = np.random.default_rng(0)
    labels, radii = rng.integers(CLASSES, size=POINTS), rng.uniform(0.2, 2, POINTS)
    angles = 2 * np.pi * labels / CLASSES + 1.5 * radii
    points = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=1)
    share = slice(world.rank, None, world.size)
    with device:
        x = pto.asarray(points[share], pto.float32)
        wanted = pto.asarray(np.eye(CLASSES)[labels[share]], pto.float32)
        weights = pto.asarray(rng.normal(0, 0.5, sum(map(math.prod, SHAPES))), pto.float32)
        gradient = pto.empty_like(weights)

    # A step is the same work each time, so it is recorded once.
    with pto.Graph(device) as graph:
        loss = backpropagate(weights, x, wanted, gradient)

    for step in range(1, steps + 1):
        graph.run()
        # np.asarray() waits, and copies nothing: MPI reads and writes the device's own buffer.
        world.Allreduce(MPI.IN_PLACE, np.asarray(gradient), MPI.SUM)
        total = world.allreduce(loss.item())
        weights -= RATE * gradient
        if world.rank == 0 and (step in (1, steps) or step % 50 == 0):
            print(f"step {step}: loss {total:.5f}")

    ranks = world.allgather((device.name, np.array(weights)))
    assert all(np.array_equal(theirs, ranks[0][1]) for _, theirs in ranks)
    if world.rank == 0:
        print("the same weights on", " and ".join(name for name, _ in ranks))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
