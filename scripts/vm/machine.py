# SPDX-License-Identifier: MIT
"""The QEMU process: its command line, its ports and its monitors."""

import json
import socket
import subprocess
import threading
from argparse import Namespace
from contextlib import suppress

from console import Console

# In the order of their numbers, from 1, by which scripts/guest/init finds them.
PORTS = ("control", "input", "job", "qmp")
# TCG runs "rep movsb" a byte at a time, and a fifth level of page tables slows every TLB miss.
TCG_CPU = "max,la57=off,erms=off,fsrm=off,fsrs=off,fsrc=off,fzrm=off"
# The cards are always behind the SMMU. This CPU has no pointer authentication, which slows TCG.
ARM64_MACHINE = ("-machine", "virt,gic-version=3,iommu=smmuv3", "-cpu", "neoverse-n1")
# A virtio device that is reset by a suspend takes the guest's root file system with it.
VIRTIO = "bus=services,multifunction=on,x-pcie-pm-no-soft-reset=on"
MONITOR_SECONDS = 30


def kernel_arguments(options: Namespace) -> list[str]:
    return [
        "console=ttyAMA0" if options.arm64_root else "console=ttyS0 no_timer_check tsc=reliable",
        "loglevel=4 printk.time=1 printk.devkmsg=on panic=-1 oops=panic",
        "sysctl.kernel.hung_task_timeout_secs=" + str(options.hang_timeout),
        "hostname=guest mitigations=off nokaslr cryptomgr.notests",
        *([] if options.no_poison else ["slub_debug=FZP"]),
        *(["intel_iommu=on iommu.strict=1"] if options.iommu else []),
        # There Linux suspends an empty port, and QEMU's cannot wake it when a card is plugged in.
        *(["pcie_port_pm=off"] if options.arm64_root else []),
        *options.append,
    ]


def root_port(name: str, slot: int, extra: str) -> list[str]:
    return ["-device", f"pcie-root-port,id={name},slot={slot},io-reserve=0,{extra}"]


def pc(options: Namespace) -> list[str]:
    accelerator = ("kvm,kernel-irqchip=split", "host") if options.kvm else ("tcg", TCG_CPU)
    # A real board is hot-plugged by its PCIe slot.
    by_acpi = "on" if options.acpi_hotplug else "off"
    return [
        *("-machine", "q35,sata=off,smbus=off,i8042=off,smm=off"),
        *("-accel", accelerator[0], "-cpu", accelerator[1]),
        *("-global", f"ICH9-LPC.acpi-pci-hotplug-with-bridge-support={by_acpi}"),
        *(("-device", "intel-iommu") if options.iommu else ()),
    ]


def board(options: Namespace) -> list[str]:
    return [
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"),
        *(ARM64_MACHINE if options.arm64_root else pc(options)),
        *("-smp", str(options.cpus), "-m", str(options.memory)),
        *("-kernel", options.kernel, "-initrd", options.initramfs),
        *("-append", " ".join(kernel_arguments(options))),
        *("-serial", "file:/dev/stdout", "-d", "guest_errors"),
        *(word for pattern in options.trace for word in ("-trace", pattern)),
    ]


def cards(options: Namespace) -> list[str]:
    # As globals, the properties also reach a card that is plugged in later.
    words = [word for setting in options.card for word in ("-global", f"pto.{setting}")]
    for index in range(2):
        words += root_port(f"port{index}", index + 1, "mem-reserve=16M,pref64-reserve=32M")
        if index < options.cards:
            words += ["-device", f"pto,id=pto{index},bus=port{index}"]
    if options.nvme:
        words += ["-blockdev", "null-co,node-name=null", "-device", "nvme,drive=null,serial=null"]
    return words


def services() -> list[str]:
    export = "local,path=/,security_model=none,multidevs=remap"
    words = [
        *root_port("services", 3, "hotplug=off"),
        *("-fsdev", f"{export},id=root,readonly=on", "-fsdev", f"{export},id=host"),
        *("-device", f"virtio-serial-pci,max_ports={len(PORTS) + 1},addr=0.0,{VIRTIO}"),
        *("-device", f"virtio-9p-pci,fsdev=root,mount_tag=root,addr=0.1,{VIRTIO}"),
        *("-device", f"virtio-9p-pci,fsdev=host,mount_tag=host,addr=0.2,{VIRTIO}"),
        *("-mon", "guest-monitor,mode=control", "-mon", "monitor,mode=control"),
    ]
    for number, name in enumerate(PORTS, 1):
        words += ["-device", f"virtserialport,chardev={name},name={name},nr={number}"]
    return words


def execute(monitor: socket.socket, command: str) -> None:
    # If QEMU has gone, its exit status and its messages say why.
    with suppress(ConnectionError):
        monitor.sendall(json.dumps({"execute": command}).encode() + b"\n")


def negotiate(monitor: socket.socket) -> None:
    execute(monitor, "qmp_capabilities")
    with suppress(ConnectionError), monitor.makefile("rb", buffering=0) as replies:
        for reply in replies:
            if "return" in json.loads(reply):
                return


class Machine:
    """A running QEMU, which ends with this object's "with" block or with this process."""

    def __init__(self, options: Namespace, console: Console) -> None:
        self._console = console
        theirs: dict[str, socket.socket] = {}
        self.control, theirs["control"] = socket.socketpair()
        self.input, theirs["input"] = socket.socketpair()
        self.job, theirs["job"] = socket.socketpair()
        self._monitor, theirs["monitor"] = socket.socketpair()
        # QEMU holds both ends of this one: the guest's port leads straight to a monitor.
        theirs["qmp"], theirs["guest-monitor"] = socket.socketpair()

        words = ["setpriv", "--pdeathsig", "KILL", options.qemu]
        for name, end in theirs.items():
            words += ["-chardev", f"socket,id={name},fd={end.fileno()}"]
        self._process = subprocess.Popen(
            words + board(options) + cards(options) + services() + options.qemu_option,
            stdin=subprocess.DEVNULL,
            stdout=console.sink,
            stderr=console.sink,
            pass_fds=[end.fileno() for end in theirs.values()],
            start_new_session=True,
        )
        with theirs.pop("qmp") as guests_end:
            for end in theirs.values():
                end.close()
            guests_end.settimeout(MONITOR_SECONDS)
            with suppress(TimeoutError):
                negotiate(guests_end)
        # QEMU's word for why the guest ended, such as "guest-reset".
        self._end_reason = ""
        self._watcher = threading.Thread(target=self._watch_events, daemon=True)
        self._watcher.start()

    def _watch_events(self) -> None:
        negotiate(self._monitor)
        with suppress(ConnectionError), self._monitor.makefile("rb") as messages:
            for message in map(json.loads, messages):
                event = message.get("event")
                if event == "SUSPEND":
                    # A guest that sleeps cannot ask its monitor for anything.
                    execute(self._monitor, "system_wakeup")
                elif event in ("RESET", "SHUTDOWN") and not self._end_reason:
                    self._end_reason = message["data"]["reason"]
                    # A monitor can undo -no-reboot, but a second boot would find no job to read.
                    # By signal, since a command that reaches QEMU as it exits can crash it.
                    self._process.terminate()

    def end_reason(self) -> str:
        """Call this after quit()."""
        self._watcher.join()
        return self._end_reason

    def quit(self) -> int:
        """Ask QEMU to end, and return its status. One that does not end is killed."""
        execute(self._monitor, "quit")
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(MONITOR_SECONDS)
        self._process.kill()
        return self._process.wait()

    def __enter__(self) -> "Machine":
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.wait()
        self._console.wait_for_end()
