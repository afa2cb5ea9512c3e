# SPDX-License-Identifier: MIT
"""A real guest that is migrated, or saved and restored, in the middle of a GEMM."""

import hashlib
import json
import re
import select
import shlex
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

DEV = Path(__file__).resolve().parents[2] / "dev"
SIZE = 2048
PATIENCE = 600
CORE_QUEUES = (0x1100, 0x1200)
TAIL, HEAD, TLB_MISSES = 0x20, 0x24, 0x60
# One product for each line of input.
SCRIPT = f"""
echo ready
while read -r line; do
    pto gemm -d /dev/accel/accel0 "$1" "$2" -o c.npy >/dev/null || exit
    tail -c {4 * SIZE * SIZE} c.npy | md5sum
    rm c.npy
done
"""


@pytest.fixture
def product(tmp_path):
    """Writes the operands, whose sums are exact in any order, and gives md5sum's line for it."""
    a, b = np.random.default_rng(1).integers(-64, 65, (2, SIZE, SIZE)).astype(np.float32)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    return hashlib.md5((a @ b).tobytes()).hexdigest().encode() + b"  -\n"


def wait_for(condition):
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end
        time.sleep(0.01)
    return result


class Guest:
    """A running ./dev vm and its monitor, whose files are in the current folder."""

    def __init__(self, process, name):
        self.process = process
        self.console = Path(f"{name}.console")
        self._socket = socket.socket(socket.AF_UNIX)
        wait_for(lambda: process.poll() is not None or not self._socket.connect_ex(f"{name}.qmp"))
        assert process.poll() is None
        self._replies = self._socket.makefile("rb")
        self.ask("qmp_capabilities")

    def ask(self, command, arguments=None):
        request = {"execute": command, "arguments": arguments or {}}
        self._socket.sendall(json.dumps(request).encode())
        for reply in map(json.loads, self._replies):
            assert "error" not in reply, reply
            if "return" in reply:
                return reply["return"]
        raise AssertionError(f"QEMU ended during {command}")

    def monitor(self, line):
        return self.ask("human-monitor-command", {"command-line": line})

    def card_registers(self):
        port = next(d for d in self.ask("query-pci")[0]["devices"] if d["qdev_id"] == "port0")
        return port["pci_bridge"]["devices"][0]["regions"][0]["address"]

    def queue(self, address):
        return [int(self.monitor(f"xp /1wx {address + offset}").split()[1], 16)
                for offset in (HEAD, TAIL, TLB_MISSES)]

    def stop_in_mid_job(self, address):
        """A job has begun, and not ended, if its core walks page tables while HEAD stands still."""
        head, tail, misses = self.queue(address)
        if head == tail:
            return False
        time.sleep(0.005)
        self.ask("stop")
        head_now, _, misses_now = self.queue(address)
        if head_now == head and misses_now > misses:
            return True
        self.ask("cont")
        return False

    def stop_in_mid_gemm(self, product):
        """Asks for products until one is caught."""
        assert self.process.stdout.readline() == b"ready\n"
        registers = self.card_registers()
        for _ in range(20):
            self.process.stdin.write(b"\n")
            while not select.select([self.process.stdout], [], [], 0.005)[0]:
                if any(self.stop_in_mid_job(registers + queue) for queue in CORE_QUEUES):
                    return
            assert self.process.stdout.readline() == product
        raise AssertionError("every GEMM ended before the guest could be stopped")

    def assert_finishes_the_gemm(self, product):
        wait_for(lambda: self.ask("query-status")["running"])
        output, _ = self.process.communicate(timeout=PATIENCE)

        assert self.process.returncode == 0
        assert output == product
        # The blocks that each job in flight had committed before it came here.
        adopted = re.findall(r"pto_adopt .* blocks (\d+)", self.console.read_text())
        assert max(map(int, adopted), default=0) > 0


@pytest.fixture
def boot(tmp_path, monkeypatch):
    # A socket's path must be short, so all of them are relative.
    monkeypatch.chdir(tmp_path)

    @contextmanager
    def start(name, *qemu_options, iommu=False):
        words = ["-qmp", f"unix:{name}.qmp,server=on,wait=off", *qemu_options]
        with subprocess.Popen(
            [DEV, "vm", "--isolated", "--memory=512", f"--hang-timeout={PATIENCE}",
             f"--driver=job_timeout_ms={1000 * PATIENCE}", "--trace=pto_adopt",
             f"--console={name}.console", "--qemu-option", shlex.join(words),
             *(["--iommu"] if iommu else []),
             "sh", "-c", SCRIPT, "sh", "a.npy", "b.npy"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
        ) as process:
            try:
                yield Guest(process, name)
            finally:
                process.terminate()

    with ExitStack() as guests:
        yield lambda *words, **settings: guests.enter_context(start(*words, **settings))


def test_a_migrated_guest_with_an_iommu_finishes_its_gemm(boot, product):
    source = boot("source", iommu=True)
    destination = boot("destination", "-incoming", "unix:migration", iommu=True)
    source.stop_in_mid_gemm(product)
    # The job must outlast the migration, at any speed. An injected fault stays behind.
    source.ask("qom-set", {"path": "pto0", "property": "inject-hung-core", "value": 0b11})
    source.ask("cont")

    source.ask("migrate", {"uri": "unix:migration"})
    wait_for(lambda: source.ask("query-migrate")["status"] in ("completed", "failed"))
    assert source.ask("query-migrate")["status"] == "completed"
    source.process.terminate()

    destination.assert_finishes_the_gemm(product)


def test_a_restored_guest_finishes_its_gemm(boot, product):
    Path("disk.qcow2").touch()
    first = boot("first", "-blockdev", "file,node-name=file,filename=disk.qcow2")
    first.ask("blockdev-create",
              {"job-id": "create", "options": {"driver": "qcow2", "file": "file", "size": 0}})
    wait_for(lambda: first.ask("query-jobs")[0]["status"] == "concluded")
    first.ask("blockdev-add", {"driver": "qcow2", "node-name": "disk", "file": "file"})
    first.stop_in_mid_gemm(product)

    assert first.monitor("savevm busy") == ""
    first.ask("cont")
    assert first.process.communicate(timeout=PATIENCE)[0] == product

    second = boot("second", "-drive", "if=none,format=qcow2,file=disk.qcow2", "-loadvm", "busy")
    second.assert_finishes_the_gemm(product)
