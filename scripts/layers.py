# SPDX-License-Identifier: MIT
"""Usage: layers.py FILE...

Report each include that goes against the arrows of docs/architecture.md, and any cycle
among the files of the driver. Run it at the top.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "libpto/include/"
LIBRARY = ("libpto/", "libpto/error.h", "libpto/sized.h", "libpto/thread.h", PUBLIC, "uapi/",
           "isa/")

# Each layer, and the others that it may include. A file is in the longest one that starts its path.
LAYERS: dict[str, tuple[str, ...]] = {
    "isa/": (),
    "core/": ("isa/",),
    "uapi/": (),
    "kernel/pto_hw.h": (),
    "kernel/": ("uapi/", "kernel/pto_hw.h"),
    "qemu-device/": ("kernel/pto_hw.h", "core/", "isa/"),
    PUBLIC: (),
    "libpto/error.h": (PUBLIC,),
    "libpto/sized.h": (PUBLIC,),
    "libpto/thread.h": (),
    "libpto/": LIBRARY,
    "libpto/debug/element.c": (*LIBRARY, "core/"),
    "libpto/embedded/": (*LIBRARY, "core/"),
    "libpto/ops/": (PUBLIC, "libpto/error.h", "libpto/sized.h", "libpto/thread.h"),
    "libpto/kernels/": (*LIBRARY, "libpto/ops/"),
    "tools/": (PUBLIC,),
    "examples/": (PUBLIC,),
    "ggml-pto/": (PUBLIC,),
    "python/": (PUBLIC,),
    "scripts/": (),
}
# Tests may include anything, and nothing else may include them.
TESTS = "tests/"

# No file here may come back to itself through includes, where X.c and X.h count as one.
ACYCLIC = "kernel/"

# Where the builds look for a header, after the including file's own folder.
SEARCHED = (".", PUBLIC)
# Python may hold C in its strings, for cffi.
SUFFIXES = {".c", ".h", ".def", ".cc", ".cpp", ".hpp", ".py"}
INCLUDE = re.compile(r"""(?:^|["'])[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]""", re.M)


def layer_of(path: str) -> str | None:
    matches = [layer for layer in LAYERS if path.startswith(layer)]
    return max(matches, key=len) if matches else None


def find_header(source: str, name: str, quoted: bool) -> str | None:
    """The project's file that an include names, or None for another project's."""
    # <error.h> is the C library's even beside an error.h, but <../x.h> can only mean ours.
    beside = [os.path.dirname(source)] if quoted or name.startswith(".") else []
    for folder in (*beside, *SEARCHED):
        path = os.path.relpath(os.path.realpath(os.path.join(folder, name)))
        if os.path.isfile(path) and not path.startswith("../"):
            return path
    return None


def includes(source: str) -> Iterator[tuple[int, str]]:
    """The line and the path of each of the project's files that a file includes."""
    text = Path(source).read_text(encoding="utf-8-sig", errors="replace")
    for include in INCLUDE.finditer(text):
        if header := find_header(source, include[2], quoted=include[1] == '"'):
            yield text.count("\n", 0, include.end()) + 1, header


def cycles(folder: str) -> Iterator[str]:
    graph: dict[str, set[str]] = {}
    for path in sorted(Path(folder).glob("*.[ch]")):
        used = {Path(header).stem for _, header in includes(str(path))
                if header.startswith(folder)}
        graph.setdefault(path.stem, set()).update(used - {path.stem})
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield f"{folder}: a cycle of includes: {' -> '.join(reversed(error.args[1]))}"


def violations(source: str) -> Iterator[str]:
    layer = layer_of(source)
    for line, header in includes(source):
        if layer is None:
            yield f"{source}:{line}: this file is in no layer; add its folder to scripts/layers.py"
        elif layer_of(header) not in (layer, *LAYERS[layer]):
            allowed = " ".join(sorted({layer, *LAYERS[layer]}))
            yield f"{source}:{line}: includes {header}; {layer} may include only {allowed}"


def main(paths: list[str]) -> int:
    sources = [path for path in map(os.path.relpath, paths)
               if Path(path).suffix in SUFFIXES and not path.startswith(TESTS)]
    found = [violation for source in sources for violation in violations(source)]
    if any(source.startswith(ACYCLIC) for source in sources):
        found += cycles(ACYCLIC)
    for violation in found:
        print(violation, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
