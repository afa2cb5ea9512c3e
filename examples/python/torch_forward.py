# SPDX-License-Identifier: MIT
"""A PyTorch model whose forward pass runs on the device.

    PYTHONPATH=build/python python3 examples/python/torch_forward.py

The model is made and trained in PyTorch as usual. Each of its layers then becomes a call of pto.
Tensors cross in both directions by DLPack, which shares their memory and copies nothing.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

import pto

Layer = Callable[[pto.Array], pto.Array]


def translate(module: Any) -> Layer:
    """The function on the device's arrays that does what a module does to tensors."""
    # The arrays are the parameters' own memory, so later training shows on the device too. A card
    # that cannot pin that memory gets a copy.
    weight, bias = (pto.from_dlpack(getattr(module, name).detach()) if hasattr(module, name)
                    else pto.empty(0) for name in ("weight", "bias"))
    match module:
        case nn.Sequential():
            layers = [translate(child) for child in module]

            def in_turn(x: pto.Array) -> pto.Array:
                for layer in layers:
                    x = layer(x)
                return x

            return in_turn
        case nn.Conv2d():
            return lambda x: pto.conv2d(x, weight, bias, stride=module.stride,
                                        padding=module.padding, dilation=module.dilation)
        case nn.Linear():
            return lambda x: pto.linear(x, weight, bias)
        case nn.LayerNorm():
            return lambda x: pto.layer_norm(x, weight, bias, eps=module.eps)
        case nn.MaxPool2d():
            return lambda x: pto.max_pool2d(x, module.kernel_size, stride=module.stride,
                                            padding=module.padding)
        case nn.Flatten():
            return lambda x: x.reshape(len(x), -1)
        case nn.ReLU():
            return pto.relu
        case nn.GELU():
            return pto.gelu
    raise NotImplementedError(f"add {type(module).__name__} to translate()")


def make_bars(count: int) -> tuple[Any, Any]:
    """Noisy 12 x 12 images of one bar, and whether it is upright."""
    images, upright = torch.randn(count, 1, 12, 12) / 2, torch.randint(2, (count,))
    for image, label in zip(images, upright):
        (image[0].T if label else image[0])[torch.randint(12, ())] += 2
    return images, upright


def main() -> None:
    torch.manual_seed(0)
    model = nn.Sequential(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(),
                          nn.Linear(8 * 6 * 6, 32), nn.LayerNorm(32), nn.GELU(), nn.Linear(32, 2))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(60):
        images, labels = make_bars(32)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    images, labels = make_bars(200)
    with pto.Device() as device:
        forward = translate(model)
        queued = forward(pto.from_dlpack(images))  # This returns at once,
    scores = torch.from_dlpack(queued)  # and this waits for the device.

    with torch.no_grad():
        torch.testing.assert_close(scores, model(images), rtol=1e-4, atol=1e-4)
    right = int((scores.argmax(1) == labels).sum())
    print(f"{device.name} agrees with PyTorch, and gets {right} of {len(labels)} images right")


if __name__ == "__main__":
    main()
