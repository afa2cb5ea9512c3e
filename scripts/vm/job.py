# SPDX-License-Identifier: MIT
"""What the guest is to do, as a script that scripts/guest/init reads."""

import os
import re
import shlex
import shutil
import subprocess
from argparse import Namespace
from pathlib import Path

# Commands that must differ from the host's.
GUEST_COMMANDS = Path(__file__).resolve().parents[1] / "guest/bin"


def environment(options: Namespace) -> dict[str, str]:
    variables = dict(os.environ)
    # These name things on the host that the guest cannot write or reach.
    for name in ("TMPDIR", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"):
        variables.pop(name, None)
    busybox = ":/bin" if options.isolated else ""
    return variables | {
        "PATH": f"{options.build}:{GUEST_COMMANDS}:{variables['PATH']}{busybox}",
        "PS1": r"guest:\w\$ ",
        "PTO_BUILD": options.build,
        "PTO_MODULE": options.module,
        "PTO_QMP": "/dev/pto-qmp",
    }


def libraries(program: str) -> list[str]:
    """With the loader. A script or a static program has none."""
    listing = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
    return re.findall(r"(?:^\t|=> )(/.*) \(0x\w+\)$", listing, re.MULTILINE)


def luggage(command: list[str], search_path: str) -> list[str]:
    """The host's files that an isolated guest gets copies of."""
    found = [shutil.which(name, path=search_path) for name in ("pto", command[0])]
    programs = [path for path in found if path]
    files = [*programs, *filter(os.path.isfile, command[1:]), *map(str, GUEST_COMMANDS.iterdir())]
    files += [library for program in programs for library in libraries(program)]
    return sorted({os.path.abspath(path) for path in files})


def shell_function(name: str, commands: list[list[str]]) -> str:
    return f"{name}() {{ {'; '.join(map(shlex.join, commands)) or ':'}; }}\n"


def job_script(options: Namespace, terminal: bool) -> bytes:
    command = options.command or ["bash", "--norc"]
    variables = environment(options)
    # Sorted, a folder is mounted before those inside it.
    writable = sorted({Path.cwd(), Path("/tmp").resolve(), *options.writable})
    root = Path("/")
    if options.isolated:
        files = [options.module, *luggage(command, variables["PATH"])]
        sharing = [["mkdir", "-p", f"/root{path}"] for path in writable]
        sharing += [["copy_in", path, os.path.realpath(path)] for path in files]
    else:
        sharing = [["make_writable", str(path)] for path in writable if path != root]
    agent_arguments = [
        "terminal" if terminal else "pipes",
        os.getcwd(),
        *(f"{name}={value}" for name, value in variables.items()),
        "--",
        *command,
    ]
    return os.fsencode(
        f"nvme={str(options.nvme).lower()}\n"
        f"isolated={str(options.isolated).lower()}\n"
        f"programs={shlex.quote(str(options.arm64_root or ''))}\n"
        f"root_is_writable={str(root in writable).lower()}\n"
        + shell_function("share_files", sharing)
        + shell_function("load_driver", [["insmod", "/root" + options.module, *options.driver]])
        + f"set -- {shlex.join(agent_arguments)}\n"
    )
