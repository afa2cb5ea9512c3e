# SPDX-License-Identifier: MIT
"""Debian's llama.cpp and whisper.cpp with the back end loaded, against their CPU back end."""

import contextlib
import json
import os
import re
import shlex
import socket
import struct
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import models
import numpy as np
import operations
import pytest
import speech

TOP = Path(__file__).resolve().parents[2]
STOCK = [str(TOP / "scripts/stock"), os.environ["PTO_STOCK"], str(TOP / "build/libggml-pto.so")]
PROMPT = "Once upon a time"
TOKENS = 64
# No size has four digits.
SMALL_CASES = r"^(?!.*[=,\[]\d{4,}(?![\d.]))"


@pytest.fixture(autouse=True)
def embedded_core(monkeypatch):
    monkeypatch.setenv("PTO_DEVICE", "emu")


def run(*command, check=True):
    result = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True,
                            text=True, errors="replace", timeout=1800)
    assert not check or result.returncode == 0, result.stderr[-4000:]
    return result


def in_guest(*options):
    """With no PTO_DEVICE, the back end finds the cards."""
    return ["env", "-u", "PTO_DEVICE", str(TOP / "dev"), "llama", "--vm", *options]


def on(device):
    return ["--device", device, "-ngl", "0" if device == "none" else "99", "-t", "1"]


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")

    def make(kind, weights="f16"):
        path = folder / f"{kind}-{weights}.gguf"
        if not path.exists() and weights == "f16":
            models.write_model(path, kind)
        elif not path.exists():
            run(*STOCK, "llama-quantize", make(kind), path, weights, 1)
        return path
    return make


@pytest.fixture(params=["trained", "seeded"])
def model(request, seeded):
    if request.param == "seeded":
        return seeded("grouped")
    return os.environ.get("PTO_TEST_MODEL") or pytest.skip("PTO_TEST_MODEL names no model")


def generate(launcher, model, folder, *options):
    """Gives the tokens and the log. llama.cpp may exit before it has printed all of the text."""
    session = folder / "session"
    session.unlink(missing_ok=True)
    log = run(*launcher, "llama-completion", "-m", model, "-p", PROMPT, "-n", TOKENS + 1, "-c", 256,
              "--temp", 0, "--ignore-eos", "-no-cnv", "-v", "--prompt-cache", session,
              "--prompt-cache-all", *options).stderr
    data = session.read_bytes()
    tokens = struct.unpack_from(f"<{struct.unpack_from('<I', data, 8)[0]}i", data, 12)
    assert len(tokens) > TOKENS
    return tokens, log


def assert_offloaded(log, splits):
    assert re.search(r"offloaded (\d+)/\1 layers", log)
    assert max(map(int, re.findall(r"splits = (\d+)", log))) <= splits


def test_operations():
    ran = operations.run([*STOCK, "test-backend-ops"], "-p", SMALL_CASES)
    print(f"{len(ran)} cases ran")
    assert len(ran) >= 8000


def test_operations_on_the_card():
    operations.run_sample([*in_guest(), "test-backend-ops"],
                          operations.sample([*STOCK, "test-backend-ops"]))


@pytest.mark.parametrize("flash", ["on", "off"])
def test_tokens(model, flash, tmp_path):
    tokens, log = generate(STOCK, model, tmp_path, *on("PTO0"), "-fa", flash)
    assert tokens == generate(STOCK, model, tmp_path, *on("none"), "-fa", flash)[0]
    assert_offloaded(log, 2)


def test_a_capture_replays(model, tmp_path):
    capture, pto = tmp_path / "llama.cap", TOP / "build/pto"
    tokens = generate(["env", f"PTO_CAPTURE={capture}", *STOCK], model, tmp_path, *on("PTO0"))[0]
    assert tokens == generate(STOCK, model, tmp_path, *on("PTO0"))[0]
    agreeing = re.search(r"^(\d+) jobs agree$", run(pto, "replay", capture).stdout, re.M)
    assert int(agreeing[1]) > TOKENS
    found = run(pto, "replay", capture, "-d", "emu,inject-wrong-result=TEXP:50", check=False)
    assert found.returncode == 1 and "differs: TEXP at " in found.stdout
    run(pto, "conform", f"{capture}.jsonl")


@pytest.mark.parametrize("devices", ["PTO0", "PTO0,PTO1"])
def test_tokens_on_the_card(model, devices, tmp_path):
    cards = devices.count("PTO")
    tokens, log = generate(in_guest("--cards", cards), model, tmp_path, *on(devices),
                           "--split-mode", "layer")
    assert tokens == generate(STOCK, model, tmp_path, *on("none"))[0]
    assert_offloaded(log, 1 + cards)
    for i in range(cards):
        assert f"PTO card /dev/accel/accel{i}" in log
        assert re.search(rf"layer +\d+ assigned to device PTO{i}", log)


@pytest.mark.parametrize("launcher", [STOCK, in_guest()], ids=["embedded core", "card"])
def test_a_model_is_used_where_it_is_mapped(launcher, seeded, tmp_path, monkeypatch):
    model = seeded("grouped", "q4_k_m")
    theirs, _ = logits(model, tmp_path, *on("none"))
    monkeypatch.setenv("GGML_PTO_MAP_MODEL", "1")
    ours, log = logits(model, tmp_path, *on("PTO0"), launcher=launcher)
    assert re.search(r"PTO0_Mapped model buffer size", log)
    assert 0 < squared_error(ours, theirs) <= 2e-3
    assert_offloaded(log, 2)


def squared_error(ours, theirs):
    return np.sum((ours - theirs) ** 2) / np.sum(theirs ** 2)


def logits(model, folder, *options, launcher=STOCK):
    path = folder / "logits.gguf"
    log = run(*launcher, "llama-results", "-m", model, "-p", PROMPT * 3, "--output", path, "-v",
              *options).stderr
    data = path.read_bytes()
    # They are the file's last tensor. Its name is followed by its rank and its sizes.
    at = data.index(b"logits") + len(b"logits")
    count = np.prod(struct.unpack_from(f"<{data[at]}Q", data, at + 4))
    assert count > len(PROMPT) * models.WORDS
    return np.frombuffer(data[-4 * count:], np.float32).astype(np.float64), log


@pytest.mark.parametrize("flash", ["on", "off"])
@pytest.mark.parametrize("weights", ["f16", "q8_0", "q4_0", "q4_k_m"])
@pytest.mark.parametrize("kind", models.KINDS)
def test_logits(seeded, kind, weights, flash, tmp_path):
    ours, log = logits(seeded(kind, weights), tmp_path, *on("PTO0"), "-fa", flash)
    theirs, _ = logits(seeded(kind, weights), tmp_path, *on("none"), "-fa", flash)
    error = squared_error(ours, theirs)
    print(f"normalised mean squared error {error:.1e}")
    assert 0 < error <= (1e-4 if weights == "f16" else 2e-3)
    assert_offloaded(log, 2)


def test_llama_cpps_own_seeded_models():
    names = ["llama", "qwen3", "qwen3moe", "gemma3", "gpt-oss", "phi3", "mpt", "deepseek2"]
    result = run(*STOCK, "test-llama-archs", "-b", "PTO0", "-s", 1, "-a", f"^({'|'.join(names)})$")
    assert re.search(r"llama\|PTO embedded core.*OK", result.stdout + result.stderr)


def transcribe(launcher, folder, *options):
    """Gives the first tokens, their probabilities and the log."""
    # Flash attention pads to 256 frames and does not mask them, so only then do both ways agree.
    log = run(*launcher, "whisper-cli", "-m", folder / "model.bin", "-f", folder / "sound.wav",
              "-t", 1, "-bs", 1, "-bo", 1, "-nf", "-nt", "--audio-ctx", 512,
              "-ojf", "-of", folder / "text", *options).stderr
    segments = json.loads((folder / "text.json").read_text())["transcription"]
    tokens = [token for segment in segments for token in segment["tokens"]][:TOKENS]
    assert len(tokens) == TOKENS
    return [token["id"] for token in tokens], [token["p"] for token in tokens], log


@pytest.mark.parametrize("device, flash", [("embedded core", "-fa"), ("embedded core", "-nfa"),
                                           ("card", "-fa")])
def test_whisper(device, flash, tmp_path):
    speech.write_model(tmp_path / "model.bin")
    speech.write_sound(tmp_path / "sound.wav")
    on_host = [TOP / "dev", "llama"]
    tokens, chances, log = transcribe(in_guest() if device == "card" else on_host, tmp_path, flash)
    # The CPU's flash attention sums in F16, which is too rough for a reference.
    their_tokens, their_chances, _ = transcribe(on_host, tmp_path, "--no-gpu", "-nfa")
    assert "using PTO0 backend" in log
    assert tokens == their_tokens
    np.testing.assert_allclose(chances, their_chances, atol=0.01)


@contextlib.contextmanager
def serving(arguments):
    """Starts the program that `arguments` gives for a free port of loopback, and gives the port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*STOCK, *map(str, arguments(port))], stdin=subprocess.DEVNULL) as server:
        try:
            wait_until(server, lambda: socket.create_connection(("127.0.0.1", port)).close())
            yield server, port
        finally:
            server.kill()


def wait_until(server, attempt):
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            return attempt()
        time.sleep(0.1)
    pytest.fail("the server did not answer")


def test_rpc(model, tmp_path):
    with serving(lambda port: ["pto-rpc-server", f"127.0.0.1:{port}"]) as (_, port):
        tokens, log = generate(STOCK, model, tmp_path, "--rpc", f"127.0.0.1:{port}", *on("RPC0"))
    assert tokens == generate(STOCK, model, tmp_path, *on("PTO0"))[0]
    assert re.search(r"layer +0 assigned to device RPC0", log)
    assert_offloaded(log, 2)


def test_parallel_requests(seeded):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    prompts = [f"{i} {PROMPT}" + "!" * i for i in range(4)]

    def complete(prompt):
        request = {"prompt": prompt, "n_predict": 16, "temperature": 0, "ignore_eos": True,
                   "cache_prompt": False, "return_tokens": True,
                   # A lone byte would not be valid text.
                   "logit_bias": [[token, False] for token in range(259)]}
        with fetch(f"http://127.0.0.1:{port}/completion", json.dumps(request).encode()) as reply:
            return json.load(reply)["tokens"]

    with serving(lambda port: ["llama-server", "-m", seeded("grouped", "q8_0"), *on("PTO0"),
                               "-np", 4, "-c", 1024, "--host", "127.0.0.1", "--port", port,
                               "--offline"]) as (server, port):
        wait_until(server, lambda: fetch(f"http://127.0.0.1:{port}/health").close())
        with ThreadPoolExecutor(len(prompts)) as pool:
            together = list(pool.map(complete, prompts))
        assert together == [complete(prompt) for prompt in prompts]
    assert [len(tokens) for tokens in together] == [16] * len(prompts)


def test_a_model_that_does_not_fit_the_card(seeded):
    result = run(*in_guest("--driver", "user_memory_mb=4"), "llama-bench", "-m", seeded("experts"),
                 "-v", *on("PTO0"), check=False)
    assert result.returncode == 1
    assert re.search(r"PTO0 \(PTO card .* 4 MiB free", result.stderr)
    assert re.search(r"^PTO0: .*memory", result.stderr, re.M)


HANG = json.dumps({"execute": "qom-set",
                   "arguments": {"path": "pto0", "property": "inject-hung-core", "value": 3}})
MISHAPS = {
    "unplug": ("echo 1 >/sys/class/accel/accel0/device/remove", "gone|removed|unplugged"),
    "timeout": ("echo 1 >/sys/module/pto/parameters/job_timeout_ms", "timed out|timeout"),
    "hang": (f"echo {shlex.quote(HANG)} >$PTO_QMP", "failed or was reset"),
}


@pytest.mark.parametrize("name", MISHAPS)
def test_a_mishap_of_the_card_is_an_error(name, seeded, tmp_path):
    mishap, words = MISHAPS[name]
    log = shlex.quote(str(tmp_path / "log"))
    bench = shlex.join([*STOCK, "llama-bench", "-m", str(seeded("grouped")), *on("PTO0"),
                        "-p", "256", "-n", "0", "-r", "100000", "--progress", "-v"])
    script = f"""{bench} 2>{log} &
        until grep -qs 'prompt run 2/' {log}; do kill -0 $! || exit 9; sleep 0.2; done
        {mishap}
        wait $!"""
    result = run("env", "-u", "PTO_DEVICE", TOP / "dev", "vm", "sh", "-c", script, check=False)
    assert result.returncode == 1
    assert re.search(rf"^PTO0: .*({words})", (tmp_path / "log").read_text(), re.M)


def test_a_full_disk_stops_only_the_capture(seeded, tmp_path, monkeypatch):
    expected, _ = generate(STOCK, seeded("grouped"), tmp_path, *on("PTO0"))
    monkeypatch.setenv("PTO_CAPTURE", "/dev/full")
    tokens, log = generate(STOCK, seeded("grouped"), tmp_path, *on("PTO0"))
    assert tokens == expected
    assert len(re.findall(r"PTO0: .*No space left", log)) == 1


def test_an_unknown_program_is_named():
    result = run(TOP / "dev", "llama", "llama-clii", check=False)
    assert result.returncode == 127
    assert "no program 'llama-clii'; it has " in result.stderr and " llama-cli " in result.stderr
