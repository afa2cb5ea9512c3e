# SPDX-License-Identifier: MIT
"""Print libpto's public headers as Markdown, for libpto-reference(3)."""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

HEADERS = Path(__file__).resolve().parent.parent / "libpto/include/pto"
# In the order in which a program needs them. Any other header follows.
ORDER = "base device buffer context job program builder operations "
ORDER += "tensor stream elements rows movement kernels validate trap state"

PREFACE = """\
# libpto's headers

Every public declaration, with its comment. Include `<pto/pto.h>`, from C or C++, and build with
`pkg-config --cflags --libs pto`.
"""

# What a header needs and its reader does not.
SCAFFOLD = re.compile(
    r"^(#(include|ifn?def|else|endif|undef)\b.*|#define PTO_\w+_H|PTO_(BEGIN|END)_DECLS"
    r"|/\* .*SPDX.*|/\* What stands between.*|/\*\* @(name|\})(.*\n \* @)*.*"
    r"|#define PTO_(BEGIN|END)_DECLS(.*\\\n)*.*)\n",
    re.M,
)
# An item is a comment, the declarations under it, or both.
BETWEEN_ITEMS = re.compile(r"\n\n+(?=\S)|\n(?=/\*)")
ITEM = re.compile(r"(?:/\*\*?(.*?)\*/)?\s*(.*)", re.S)
DECLARED = re.compile(
    r"^(?:#define (\w+)|(?:typedef )?((?:struct|enum) \w+)(?: \{|;)|\w.*?(pto_\w+)\)?\()", re.M
)
LITERAL = re.compile(
    r"(`[^`]*`)|@p (\w+)|(\b(?:pto|PTO)[_/][\w/]*(?:\.\w+)?(?:\([\w, ]*\)|(?<=_)\*)?)"
)


def prose(comment: str) -> Iterator[str]:
    text = re.sub(r"^ \*( |$)|@file", "", comment, flags=re.M)
    for paragraph in re.split(r"\n\s*\n|(?=@param|@return)", text):
        line = " ".join(paragraph.split())
        line = LITERAL.sub(lambda found: found[1] or f"`{found[2] or found[3]}`", line)
        line = re.sub(r"^@param (\w+)", r"`\1`:", line).replace("@return", "Returns")
        if line:
            yield textwrap.fill(line, 120, break_long_words=False, break_on_hyphens=False)


def heading(code: str) -> str:
    names = ["".join(groups) for groups in DECLARED.findall(code)]
    return "### " + (", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}")


def section(path: Path) -> Iterator[str]:
    yield f"## pto/{path.name}"
    for item in BETWEEN_ITEMS.split(SCAFFOLD.sub("", path.read_text()).strip()):
        comment, code = ITEM.findall(item)[0]
        if not comment and re.fullmatch(r"(struct \w+;\s*)+", code):
            continue
        if code:
            yield heading(code)
            yield "```c\n" + re.sub(r"/\*\*<?", "/*", code) + "\n```"
        yield from prose(comment)


def reference() -> str:
    first = [HEADERS / f"{name}.h" for name in ORDER.split()]
    paths = first + sorted(set(HEADERS.glob("*.h")) - {*first, HEADERS / "pto.h"})
    return "\n".join([PREFACE, *(block + "\n" for path in paths for block in section(path))])


if __name__ == "__main__":
    sys.stdout.write(reference())
