# SPDX-License-Identifier: MIT
"""The model of examples/llama in NumPy.

As a program, llama.py TOKENS RUNS, it prints its best tokens a second at 125M parameters.
"""

import sys
import time

import numpy as np

TINY = dict(width=256, hidden=512, layers=2, heads=4, kv_heads=2, words=1000)
LARGE = dict(width=768, hidden=2048, layers=12, heads=12, kv_heads=4, words=32000)


def weights(seed, rows, columns):
    indices = np.arange(rows * columns, dtype=np.uint32)
    bits = (indices + np.uint32(seed << 25)) * np.uint32(0x9E3779B1)
    values = ((bits ^ bits >> 15) * np.uint32(0x85EBCA6B) >> 24).astype(np.float32) - 128
    return values / 512 + 1 if rows == 1 else (values / 1024).reshape(rows, columns)


def rms_norm(x, weight):
    return x / np.sqrt(np.mean(x * x) + x.dtype.type(1e-5)) * weight


class Model:
    def __init__(self, dtype, context, width, hidden, layers, heads, kv_heads, words):
        self.heads, self.kv_heads, self.size = heads, kv_heads, width // heads
        layer = [(1, width), (width + 2 * kv_heads * self.size, width), (width, width)]
        layer += [(1, width), (2 * hidden, width), (width, hidden)]
        shapes = [(words, width), *layer * layers, (1, width), (words, width)]
        made = [weights(seed, *shape).astype(dtype) for seed, shape in enumerate(shapes)]
        self.embedding, *middle, self.final_norm, self.classifier = made
        self.layers = list(zip(*[iter(middle)] * len(layer)))
        self.cache = np.zeros((layers, 2, kv_heads, context, self.size), dtype)

    def attend(self, qkv, cache, position):
        angles = position * 10000.0 ** (-np.arange(0, self.size, 2) / self.size)
        rows = qkv.reshape(-1, self.size)
        pairs = rows[: self.heads + self.kv_heads].view(np.result_type(qkv, np.complex64))
        pairs *= np.exp(1j * angles).astype(pairs.dtype)
        cache[:, :, position] = rows[self.heads:].reshape(2, self.kv_heads, self.size)
        keys, values = cache[:, :, : position + 1]
        scores = rows[: self.heads].reshape(self.kv_heads, -1, self.size) @ keys.transpose(0, 2, 1)
        shares = np.exp((scores - scores.max(-1, keepdims=True)) / self.size**0.5)
        return (shares / shares.sum(-1, keepdims=True) @ values).ravel()

    def logits(self, token, position):
        x = self.embedding[token]
        for layer, cache in zip(self.layers, self.cache):
            attention_norm, qkv, projection, feed_norm, gate_up, down = layer
            x = x + projection @ self.attend(qkv @ rms_norm(x, attention_norm), cache, position)
            gate, up = np.split(gate_up @ rms_norm(x, feed_norm), 2)
            x = x + down @ (gate / (1 + np.exp(-gate)) * up)
        return self.classifier @ rms_norm(x, self.final_norm)


def decoding_time(model, count):
    start, token = time.perf_counter(), 1
    for position in range(count):
        token = model.logits(token, position).argmax()
    return time.perf_counter() - start


if __name__ == "__main__":
    tokens, runs = map(int, sys.argv[1:])
    large = Model(np.float32, tokens, **LARGE)
    print(tokens / min(decoding_time(large, tokens) for _ in range(runs)))
