# SPDX-License-Identifier: MIT
"""Usage: layers.py FILE...

Report each include that goes against the arrows of docs/architecture.md. Run it at the top.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "libpto/include/"
LIBRARY = ("libpto/", "libpto/error.h", "libpto/sized.h", PUBLIC, "uapi/", "isa/")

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
    "libpto/": LIBRARY,
    "libpto/embedded/": (*LIBRARY, "core/"),
    "libpto/ops/": (PUBLIC, "libpto/error.h", "libpto/sized.h"),
    "libpto/kernels/": (*LIBRARY, "libpto/ops/"),
    "tools/": (PUBLIC,),
    "examples/": (PUBLIC,),
    "ggml-pto/": (PUBLIC,),
    "python/": (PUBLIC,),
    "scripts/": (),
}
# Tests may include anything, and nothing else may include them.
TESTS = "tests/"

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


def violations(source: str) -> Iterator[str]:
    text = Path(source).read_text(encoding="utf-8-sig", errors="replace")
    layer = layer_of(source)
    for include in INCLUDE.finditer(text):
        header = find_header(source, include[2], quoted=include[1] == '"')
        if header is None:
            continue
        line = text.count("\n", 0, include.end()) + 1
        if layer is None:
            yield f"{source}:{line}: this file is in no layer; add its folder to scripts/layers.py"
        elif layer_of(header) not in (layer, *LAYERS[layer]):
            allowed = " ".join(sorted({layer, *LAYERS[layer]}))
            yield f"{source}:{line}: includes {header}; {layer} may include only {allowed}"


def main(paths: list[str]) -> int:
    sources = [path for path in map(os.path.relpath, paths)
               if Path(path).suffix in SUFFIXES and not path.startswith(TESTS)]
    found = [violation for source in sources for violation in violations(source)]
    for violation in found:
        print(violation, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
