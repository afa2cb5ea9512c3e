# SPDX-License-Identifier: MIT
"""Boot a guest and run one command in it as if it ran here. ./dev builds what this needs."""

import shlex
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from console import Console
from job import job_script
from machine import Machine
from session import GuestFailure, Session, on_terminal

# As env, timeout and chroot do, to tell their own failure from the command's.
GUEST_FAILED = 125


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def assignment(text: str) -> str:
    if "=" not in text:
        raise ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return text


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"{text}: no such folder")
    return Path(text).resolve()


def parse_arguments() -> Namespace:
    parser = ArgumentParser(prog="dev", usage="see ./dev help")
    for name in ("qemu", "kernel", "initramfs", "module", "build"):
        parser.add_argument(f"--{name}", required=True)
    for name in ("iommu", "nvme", "kvm", "no-poison", "acpi-hotplug", "isolated"):
        parser.add_argument(f"--{name}", action="store_true")
    for name in ("card", "driver"):
        parser.add_argument(f"--{name}", type=assignment, action="append", default=[])
    for name in ("append", "trace"):
        parser.add_argument(f"--{name}", action="append", default=[])
    parser.add_argument("--qemu-option", type=shlex.split, action="extend", default=[])
    parser.add_argument("--writable", type=folder, action="append", default=[])
    parser.add_argument("--arm64-root", type=folder)
    parser.add_argument("--cards", type=int, choices=range(3), default=1)
    parser.add_argument("--cpus", type=positive, default=2)
    parser.add_argument("--memory", type=positive, default=4096)
    parser.add_argument("--console")
    parser.add_argument("--timeout", type=positive)
    parser.add_argument("--hang-timeout", type=positive, default=90)
    parser.add_argument("command", nargs="*")
    options = parser.parse_args()
    if options.isolated and options.writable:
        parser.error("an --isolated guest has no --writable folder")
    if options.arm64_root and (options.isolated or options.kvm):
        parser.error("an --arm64 guest takes neither --isolated nor --kvm")
    return options


def run(options: Namespace, console: Console) -> int:
    terminal = on_terminal()
    job = job_script(options, terminal)
    with Machine(options, console) as machine:
        status = Session(machine, console, terminal).run(job, options.timeout, options.hang_timeout)
        if code := machine.quit():
            raise GuestFailure(f"QEMU ended with status {code}")
    if console.complaint:
        raise GuestFailure(f"the guest's kernel logged '{console.complaint}'")
    return status


def main() -> int:
    options = parse_arguments()
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        console = Console(options.console)
    except OSError as error:
        sys.exit(f"dev: {error.filename}: {error.strerror}")
    try:
        return run(options, console)
    except GuestFailure as failure:
        print(f"dev: the guest's console:\n{console.text()}dev: {failure}", file=sys.stderr)
        return GUEST_FAILED
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE


sys.exit(main())
