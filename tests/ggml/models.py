# SPDX-License-Identifier: MIT
"""Models with seeded weights, as F16 GGUF files. `models.py FILE` writes the benchmark's."""

import struct
import sys

import numpy as np

WORDS = 512
ALIGNMENT = 32
U32, I32, F32, STRING, ARRAY = 4, 5, 6, 8, 9

# The architecture, and the settings that make it what the name says.
KINDS = {
    "grouped": ("llama", {}),
    "experts": ("llama", {"expert_count": 4, "expert_used_count": 2}),
    "sliding": ("gemma2", {"attention.sliding_window": 8, "attn_logit_softcapping": 50.0,
                           "final_logit_softcapping": 30.0}),
}


def encode(value):
    """Gives a value's GGUF type and its bytes."""
    if isinstance(value, str):
        return STRING, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        items = [encode(item) for item in value]
        head = struct.pack("<IQ", items[0][0], len(items))
        return ARRAY, head + b"".join(data for _, data in items)
    if isinstance(value, np.int32):
        return I32, struct.pack("<i", value)
    if isinstance(value, float):
        return F32, struct.pack("<f", value)
    return U32, struct.pack("<I", value)


def write_gguf(path, settings, tensors):
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(settings))
    for key, value in settings.items():
        code, data = encode(value)
        head += encode(key)[1] + struct.pack("<I", code) + data
    offset = 0
    for name, tensor in tensors.items():
        assert tensor.nbytes % ALIGNMENT == 0
        head += encode(f"{name}.weight")[1] + struct.pack(
            f"<I{tensor.ndim}QIQ", tensor.ndim, *reversed(tensor.shape),
            int(tensor.dtype == np.float16), offset)
        offset += tensor.nbytes
    with open(path, "wb") as file:
        file.write(head + bytes(-len(head) % ALIGNMENT))
        file.writelines(tensor.tobytes() for tensor in tensors.values())


def vocabulary(count):
    """Every byte of a prompt is a token."""
    words = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    types = [2, 3, 3] + [6] * 256 + [1] * (count - len(words))
    words += [f"\u2581w{i}" for i in range(len(words), count)]
    return {"tokenizer.ggml.model": "llama", "tokenizer.ggml.tokens": words,
            "tokenizer.ggml.scores": [0.0] * count,
            "tokenizer.ggml.token_type": [np.int32(code) for code in types]}


def write_model(path, kind, width=256, hidden=768, layers=2, group=2, words=WORDS):
    """A key head serves `group` query heads."""
    architecture, own = KINDS[kind]
    random = np.random.default_rng(1)
    heads = width // 64

    def matrix(*shape, gain=1.0, dtype=np.float16):
        return (random.standard_normal(shape, np.float32) * gain / shape[-1] ** 0.5).astype(dtype)

    def norm():
        return random.uniform(0.8, 1.2, width).astype(np.float32)

    tensors = {"token_embd": matrix(words, width), "output_norm": norm()}
    if architecture == "llama":
        tensors |= {"token_embd": matrix(words, width, gain=width ** 0.5),
                    "output": matrix(words, width)}
    for i in range(layers):
        experts, suffix = ([own["expert_count"]], "_exps") if kind == "experts" else ([], "")
        layer = {
            "attn_norm": norm(), "attn_q": matrix(width, width),
            "attn_k": matrix(width // group, width), "attn_v": matrix(width // group, width),
            "attn_output": matrix(width, width), "ffn_norm": norm(),
            f"ffn_gate{suffix}": matrix(*experts, hidden, width),
            f"ffn_up{suffix}": matrix(*experts, hidden, width),
            f"ffn_down{suffix}": matrix(*experts, width, hidden),
        }
        if experts:
            # A decisive router, so that where rounding changes its last choice, that weighs little.
            layer["ffn_gate_inp"] = matrix(*experts, width, gain=4, dtype=np.float32)
        if architecture == "gemma2":
            layer |= {"post_attention_norm": norm(), "post_ffw_norm": norm()}
        tensors |= {f"blk.{i}.{name}": tensor for name, tensor in layer.items()}
    settings = own | {
        "context_length": 512, "embedding_length": width, "block_count": layers,
        "feed_forward_length": hidden, "attention.head_count": heads,
        "attention.head_count_kv": heads // group, "attention.layer_norm_rms_epsilon": 1e-5,
    }
    write_gguf(path, {"general.architecture": architecture, **vocabulary(words),
                      **{f"{architecture}.{key}": value for key, value in settings.items()}},
               tensors)


if __name__ == "__main__":
    write_model(sys.argv[1], "grouped", width=768, hidden=2048, layers=12, group=3, words=32000)
