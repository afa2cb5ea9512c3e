# SPDX-License-Identifier: MIT
"""What the guest is to do, as a script that scripts/guest/init reads."""

import os
import shlex
from argparse import Namespace
from pathlib import Path


def environment(options: Namespace) -> dict[str, str]:
    variables = dict(os.environ)
    # These name things on the host that the guest cannot write or reach.
    for name in ("TMPDIR", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"):
        variables.pop(name, None)
    return variables | {
        "PATH": f"{options.build}:{variables['PATH']}",
        "PS1": r"guest:\w\$ ",
        "PTO_BUILD": options.build,
        "PTO_MODULE": options.module,
        "PTO_QMP": "/dev/pto-qmp",
    }


def job_script(options: Namespace, terminal: bool) -> bytes:
    # Sorted, a folder is mounted before those inside it.
    writable = sorted({Path.cwd(), Path("/tmp").resolve(), *options.writable})
    root = Path("/")
    sharing = [shlex.join(["make_writable", str(path)]) for path in writable if path != root]
    agent_arguments = [
        "terminal" if terminal else "pipes",
        os.getcwd(),
        *(f"{name}={value}" for name, value in environment(options).items()),
        "--",
        *(options.command or ["bash", "--norc"]),
    ]
    insmod = ["insmod", "/root" + options.module, *options.driver]
    return os.fsencode(
        f"nvme={str(options.nvme).lower()}\n"
        f"root_is_writable={str(root in writable).lower()}\n"
        f"share_folders() {{ {'; '.join(sharing)}; }}\n"
        f"load_driver() {{ {shlex.join(insmod)}; }}\n"
        f"set -- {shlex.join(agent_arguments)}\n"
    )
