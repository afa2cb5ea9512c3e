# SPDX-License-Identifier: MIT
"""The guest's console, with QEMU's own messages, and the lines in it that fail a run."""

import os
import re
import threading
from collections import deque

# How the kernel opens a report. A driver's dev_warn or dev_err is not one: tests provoke those.
COMPLAINT = re.compile(
    r"^\[[ \d.]+\](?:\[[ \w]+\])? "
    r"(?:(?:\w+: )?(?:WARNING:|BUG[: ])|Oops|kernel BUG|Kernel panic|general protection fault"
    r"|UBSAN:|INFO: task .* blocked|rcu: INFO:|kmemleak: \d+ new|Call Trace:)"
)
LINES_BEFORE = 200
LINES_AFTER = 300


class Console:
    """Reads a pipe to its end, and keeps the lines around the first complaint, or the last ones."""

    def __init__(self, copy_path: str | None) -> None:
        self._copy = open(copy_path, "w", buffering=1) if copy_path else None
        self._before: deque[str] = deque(maxlen=LINES_BEFORE)
        self._after: list[str] = []
        self._ending = False
        self.complaint = ""
        self.panicked = False
        self._source, self.sink = os.pipe()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with open(self._source, errors="replace") as source:
            for line in source:
                self._add(line.rstrip("\n") + "\n")

    def _add(self, line: str) -> None:
        if self._copy:
            self._copy.write(line)
        self.panicked |= "] Kernel panic" in line
        if not self.complaint and COMPLAINT.match(line):
            self.complaint = line.strip()
        if not self.complaint:
            self._before.append(line)
        elif len(self._after) < LINES_AFTER:
            self._after.append(line)

    def wait_for_end(self) -> None:
        if not self._ending:
            self._ending = True
            os.close(self.sink)
        self._reader.join()

    def text(self) -> str:
        return "".join([*self._before, *self._after])
