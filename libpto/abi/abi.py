# SPDX-License-Identifier: MIT
"""Check that a library keeps its stored ABI and, with --update, store what it has added."""

import re
import subprocess
import sys
from argparse import ArgumentParser
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

FUNCTIONS = "libpto.xml"
CONSTANTS = "constants.txt"

STRUCT = re.compile(r"\bstruct (\w+) \{")
CONSTANT = re.compile(r"^(?:#define (?=\w+ +[-(\dUP])| {4}(?=\w+(?: =|,| */|$)))(PTO_\w+)", re.M)


def read_headers(include: Path) -> str:
    return "".join(path.read_text() for path in sorted(include.glob("pto/*.h")))


def make_opaque(struct: Element) -> None:
    struct[:] = []
    struct.text = None
    struct.attrib.pop("size-in-bits", None)
    struct.set("is-declaration-only", "yes")


def reachable(functions: list[Element], types: dict[str, Element]) -> list[Element]:
    found: dict[str, Element] = {}
    pending = list(functions)
    while pending:
        for part in pending.pop().iter():
            key = part.get("type-id")
            if key and key not in found:
                found[key] = types[key]
                pending.append(types[key])
    return sorted(found.values(), key=lambda kind: (kind.tag, kind.get("name", ""), kind.get("id")))


def describe_functions(library: Path, include: Path) -> Element:
    """What abidw says of the exported functions, less all that an application cannot see."""
    corpus = ElementTree.fromstring(subprocess.check_output(
        ["abidw", "--exported-interfaces-only", "--no-corpus-path", "--no-show-locs",
         "--no-architecture", "--no-elf-needed", "--no-parameter-names", "--type-id-style", "hash",
         library]))
    functions = {item.attrib["name"]: item
                 for item in corpus.iterfind("abi-instr/function-decl[@elf-symbol-id]")}
    exported = {item.attrib["name"] for item in corpus.iterfind("elf-function-symbols/*")}
    if unknown := exported - set(functions):
        sys.exit(f"{library} has no debug information for {min(unknown)}; build it with -g")

    # abidw's --headers-dir goes by a file's last name, which some private headers share.
    public = STRUCT.findall(read_headers(include))
    for struct in list(corpus.iter("class-decl")):
        if struct.get("name") not in public:
            make_opaque(struct)

    # libabigail 2.6 compares types by these digests, which cover the private members too.
    for item in corpus.iter():
        item.attrib.pop("hash", None)

    # One sorted unit with no imports, so that moving code between files changes nothing.
    kept = [functions[name] for name in sorted(exported)]
    types = {item.attrib["id"]: item for item in corpus.iterfind("abi-instr/*[@id]")}
    corpus[:] = [part for part in corpus if part.tag.startswith("elf-")]
    unit = ElementTree.SubElement(corpus, "abi-instr", {"address-size": "64", "path": "pto.h"})
    unit.extend(reachable(kept, types) + kept)
    return corpus


def describe_constants(include: Path) -> list[str]:
    """abidw sees no macro, and no enum that only a fixed-width field holds."""
    names = sorted(set(CONSTANT.findall(read_headers(include))))
    body = "".join(f'printf("{name} %lld\\n", (long long)({name}));\n' for name in names)
    source = f"#include <stdio.h>\n#include <pto/pto.h>\nint main(void) {{\n{body}}}\n"
    with TemporaryDirectory() as folder:
        program = Path(folder) / "constants"
        subprocess.run(["cc", "-I", include, "-xc", "-", "-o", program],
                       input=source, text=True, check=True)
        return subprocess.check_output([program], text=True).splitlines()


def write(corpus: Element, path: Path) -> None:
    ElementTree.indent(corpus, "")
    # abidiff knows its own format by this quotation mark.
    path.write_text(ElementTree.tostring(corpus, "unicode").replace('"', "'") + "\n")


def undo_growth(corpus: Element, stored: Element) -> None:
    """Cuts each struct that opens with its size back to its stored length.

    abidiff's own rule for members at the end would also hide other changes to such a struct.
    """
    sizes = {struct.get("name"): int(struct.get("size-in-bits", 0))
             for struct in stored.iter("class-decl")
             if struct.find("data-member[1]/var-decl[@name='struct_size']") is not None}
    for struct in list(corpus.iter("class-decl")):
        size = sizes.get(struct.get("name"))
        if size and int(struct.get("size-in-bits", 0)) > size:
            struct.set("size-in-bits", str(size))
            struct[:] = [member for member in struct
                         if int(member.attrib["layout-offset-in-bits"]) < size]


def is_kept(corpus: Element, constants: list[str], folder: Path) -> bool:
    lost = sorted(set((folder / CONSTANTS).read_text().splitlines()) - set(constants))
    for line in lost:
        print("no longer true: {} is {}".format(*line.split()), flush=True)
    undo_growth(corpus, ElementTree.parse(folder / FUNCTIONS).getroot())
    with TemporaryDirectory() as scratch:
        write(corpus, Path(scratch) / FUNCTIONS)
        changed = subprocess.call(["abidiff", "--no-default-suppression", "--no-added-syms",
                                   folder / FUNCTIONS, Path(scratch) / FUNCTIONS])
    return not changed and not lost


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    parser.add_argument("library", type=Path)
    parser.add_argument("include", type=Path, help="the folder that has pto/pto.h")
    parser.add_argument("folder", type=Path, help="the description's folder")
    options = parser.parse_args()
    corpus = describe_functions(options.library, options.include)
    constants = describe_constants(options.include)
    is_first = options.update and not (options.folder / FUNCTIONS).exists()
    if not is_first and not is_kept(deepcopy(corpus), constants, options.folder):
        sys.exit("The ABI is broken: programs that were built against the stored one could fail.")
    if options.update:
        write(corpus, options.folder / FUNCTIONS)
        (options.folder / CONSTANTS).write_text("\n".join(constants) + "\n")


if __name__ == "__main__":
    main()
