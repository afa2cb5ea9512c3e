# SPDX-License-Identifier: MIT
"""Print a Markdown page as a manual page."""

import re
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

TITLE = re.compile(r"\A.*?^# [^\n]*\n", re.M | re.S)
# Code comes first in a pattern, so that what is inside it is left alone.
CODE = r"(^```.*?^```|`[^`]*`)"
CODE_OR_UNDERSCORE = re.compile(CODE + "|_", re.M | re.S)
CODE_OR_LINK = re.compile(CODE + r"|\[([^][]+)\]\([^()\s]+\)", re.M | re.S)
PROTOTYPE = re.compile(r"^(?!typedef)\w[\w *]*\b(pto_\w+)\([^;()]*\)[^;]*;", re.M)
TABLE = re.compile(r"^\|(.*)\|\n\|[-| ]+\|\n((?:\|.*\|\n)+)", re.M)
BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


def as_list(table: re.Match[str]) -> str:
    """A manual page has a tagged paragraph where a wider page has a row."""
    titles = [title.strip() for title in BETWEEN_CELLS.split(table[1])]
    items = []
    for row in table[2].splitlines():
        tag, *cells = (cell.strip().replace("\\|", "|") for cell in BETWEEN_CELLS.split(row[1:-1]))
        if len(cells) > 1:
            cells = [f"{title}: {cell.rstrip('.')}."
                     for title, cell in zip(titles[1:], cells) if cell]
        items.append(f"{tag}\n: {' '.join(cells)}\n")
    return "\n".join(items)


def frame(options: Namespace) -> str:
    """The page's Markdown, between the sections that man and apropos expect."""
    body = TITLE.sub("", options.source.read_text(encoding="utf-8"))
    body = CODE_OR_LINK.sub(lambda found: found[1] or found[2], body)
    body = TABLE.sub(as_list, body)
    # man finds a page by any name in its NAME section.
    names = [options.page.stem, *PROTOTYPE.findall(body)]
    others = [Path(page) for page in options.pages if Path(page) != options.page]
    return "\n\n".join([
        "## NAME",
        f"{', '.join(names)} - {options.summary}",
        "## DESCRIPTION",
        body,
        "## SEE ALSO",
        ", ".join(f"**{page.stem}**({page.suffix[1:]})" for page in others),
        f"The rest of the manual is in `{options.docs}`.\n",
    ])


def convert(options: Namespace) -> str:
    settings = {
        "title": options.page.stem.upper(),
        "section": options.page.suffix[1:],
        "source": f"pto {options.release}",
        "shiftheadinglevelby": "-1",
    }
    command = [options.lowdown, "-s", "-Tman", "--out-no-smarty", "--parse-no-super"]
    command += [f"-M{name}={value}" for name, value in settings.items()]
    # lowdown takes an underscore for emphasis even inside a name.
    markdown = CODE_OR_UNDERSCORE.sub(lambda found: found[1] or "\\_", frame(options))
    roff = subprocess.check_output(command, input=markdown, encoding="utf-8")
    # A terminal has no font C, and manual pages set literal text in bold.
    roff = re.sub(r"\\f(C|\(CR|\[CR\])", r"\\fB", roff)
    # Names are not to be hyphenated, and the man macros read this register to know it.
    roff = re.sub(r"^\.TH .*\n", r".nr HY 0\n\g<0>.nh\n.ad l\n", roff, flags=re.M)
    return roff.replace(f" - {options.summary}", f" \\- {options.summary}", 1)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("page", type=Path, help="such as pto.1")
    parser.add_argument("--pages", nargs="+", required=True, help="all the manual pages")
    for option in ("--summary", "--release", "--docs", "--lowdown"):
        parser.add_argument(option, required=True)
    sys.stdout.buffer.write(convert(parser.parse_args()).encode())
