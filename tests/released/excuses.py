# SPDX-License-Identifier: MIT
"""Reads excused.ini.

excuses.py list COMMIT FILE PART    Print the cases of a release's file that a part skips
excuses.py check COMMIT TREE        Check a release's entries against its tree and today's
"""

import configparser
import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]
KINDS = ("private struct", "debug text", "limit's value", "corrected result", "no preemption")


def read(text):
    """Yields (commit, file, case, entry)."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    for section in parser.sections():
        yield *section.split(), parser[section]


def has_case(tree, file, case):
    """Whether a cmocka program lists the case, or a kselftest defines it."""
    pattern = rf"(?:TEST\w*|unit_test\w*)\((?:\w+,\s*)?{re.escape(case)}\s*[,)]"
    return (tree / file).is_file() and bool(re.search(pattern, (tree / file).read_text()))


def problems(file, case, entry, release=None, today=TOP):
    successor = entry.get("successor", "").split()
    if entry.get("kind") not in KINDS:
        yield f"{case}: its kind must be one of: {', '.join(KINDS)}"
    if not entry.get("reason"):
        yield f"{case}: it has no reason"
    if len(successor) != 2 or not has_case(today, *successor):
        yield f"{case}: today's tests lack its successor, '{' '.join(successor)}'"
    if release and not has_case(release, file, case):
        yield f"{case}: the release's {file} has no such case"


def main(action, commit, path, part=None):
    entries = [rest for its, *rest in read((HERE / "excused.ini").read_text()) if its == commit]
    if action == "list":
        print(*(case for file, case, entry in entries
                if file == path and entry.get("only", part) == part))
        return None
    return "\n".join(text for entry in entries for text in problems(*entry, Path(path))) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
