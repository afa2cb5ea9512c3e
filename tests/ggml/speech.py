# SPDX-License-Identifier: MIT
"""A Whisper model with seeded weights, in whisper.cpp's own file format, and a sound for it."""

import struct
import wave

import numpy as np

WORDS, SPOKEN_WORDS = 51864, 50257
FRAMES, POSITIONS, MELS, BINS = 1500, 448, 80, 201
WIDTH, HEADS, LAYERS = 128, 2, 3
RATE = 16000


def weights():
    random = np.random.default_rng(1)
    tensors = {}

    def normal(*shape, gain=1.0, dtype=np.float32):
        return (random.standard_normal(shape, np.float32) * gain).astype(dtype)

    def norm(name):
        tensors[f"{name}.weight"] = 1 + normal(WIDTH, gain=0.1)
        tensors[f"{name}.bias"] = normal(WIDTH, gain=0.1)

    def linear(name, *shape):
        gain = np.prod(shape[1:]) ** -0.5
        tensors[f"{name}.weight"] = normal(*shape, gain=gain, dtype=np.float16)
        if not name.endswith(".key"):
            tensors[f"{name}.bias"] = normal(shape[0], *[1] * (len(shape) - 2), gain=0.1)

    def block(name, *attentions):
        for attention in attentions:
            norm(f"{name}.{attention}_ln")
            for part in ("query", "key", "value", "out"):
                linear(f"{name}.{attention}.{part}", WIDTH, WIDTH)
        norm(f"{name}.mlp_ln")
        linear(f"{name}.mlp.0", 4 * WIDTH, WIDTH)
        linear(f"{name}.mlp.2", WIDTH, 4 * WIDTH)

    linear("encoder.conv1", WIDTH, MELS, 3)
    linear("encoder.conv2", WIDTH, WIDTH, 3)
    norm("encoder.ln_post")
    norm("decoder.ln")
    for i in range(LAYERS):
        block(f"encoder.blocks.{i}", "attn")
        block(f"decoder.blocks.{i}", "attn", "cross_attn")
    return tensors | {
        "encoder.positional_embedding": normal(FRAMES, WIDTH, gain=0.1),
        "decoder.positional_embedding": normal(POSITIONS, WIDTH, gain=2),
        "decoder.token_embedding.weight": normal(WORDS, WIDTH, gain=0.4, dtype=np.float16),
    }


def write_model(path):
    def integers(*values):
        return struct.pack(f"<{len(values)}i", *values)

    filters = np.maximum(0, 1 - abs(np.arange(BINS) / 2.5 - np.arange(MELS)[:, None]))
    with open(path, "wb") as file:
        file.write(b"lmgg" + integers(WORDS, FRAMES, WIDTH, HEADS, LAYERS, POSITIONS, WIDTH, HEADS,
                                      LAYERS, MELS, 1))
        file.write(integers(MELS, BINS) + filters.astype(np.float32).tobytes())
        file.write(integers(SPOKEN_WORDS))
        for word in [b" ", *(b" w%d" % i for i in range(1, SPOKEN_WORDS))]:
            file.write(integers(len(word)) + word)
        for name, tensor in weights().items():
            file.write(integers(tensor.ndim, len(name), tensor.dtype == np.float16,
                                *reversed(tensor.shape)) + name.encode() + tensor.tobytes())


def write_sound(path):
    """Three seconds of a rising tone."""
    time = np.arange(3 * RATE) / RATE
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((8000 * np.sin(2 * np.pi * 600 * time ** 2)).astype("<i2").tobytes())
