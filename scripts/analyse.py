# SPDX-License-Identifier: MIT
"""Run the compiler with -Werror, and clang-tidy, on C files.

Usage: analyse.py BUILD CLEAN-FOLDER FILE..., from the top of the checkout.

A clean result is remembered under a digest of all that went into it, the headers included, so a
file is analysed again only when it could fail, in whichever checkout.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOP = Path.cwd()
TIDY = ["clang-tidy", "--quiet", "--warnings-as-errors=*"]
# A tenth of the analyser's default budget for a function, which takes minutes off a full run.
TIDY_FLAGS = ["-Wno-unknown-warning-option", "-Xclang", "-analyzer-config", "-Xclang",
              "max-nodes=20000"]
PROGRESS_SECONDS = 15


def read_flags(build: Path) -> dict[Path, list[str]]:
    """Return each file's compiler and flags, without those that name its inputs and outputs."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        commands[(build / entry["file"]).resolve()] = [
            word for word in words[:words.index("-MD")]
            if Path(word).name != "ccache" and not word.startswith(("-fdiagnostics-color", "-g"))
        ]
    return commands


class Analyser:
    def __init__(self, build: Path, clean: Path) -> None:
        self._build = build
        self._clean = clean
        self._commands = read_flags(build)
        self._tools = "".join(self._run([tool, "--version"]).stdout for tool in ("cc", TIDY[0]))
        clean.mkdir(parents=True, exist_ok=True)

    def _run(self, words: list[str]) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(words, cwd=self._build, capture_output=True, text=True)

    def _digest(self, source: Path, command: list[str]) -> str:
        rule = self._run([*command, "-MM", str(source)]).stdout.replace("\\\n", "")
        settings = [folder / ".clang-tidy" for folder in source.parents]
        digest = hashlib.sha256(f"{self._tools} {command}".replace(str(TOP), "").encode())
        for path in [Path(__file__), source, *settings, *map(Path, shlex.split(rule)[1:])]:
            if (self._build / path).is_file():
                digest.update((self._build / path).read_bytes())
        return digest.hexdigest()

    def complaints(self, source: Path) -> str:
        # A file that Meson does not build stands alone.
        command = self._commands.get(source, ["cc", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra"])
        stamp = self._clean / self._digest(source, command)
        if stamp.exists():
            return ""
        portable = [word for word in command[1:] if not word.startswith("-mstringop")]
        runs = [
            self._run([*command, "-Werror", "-S", "-o", os.devnull, str(source)]),
            self._run([*TIDY, str(source), "--", *portable, *TIDY_FLAGS]),
        ]
        failures = [run.stdout or run.stderr or "crashed\n" for run in runs if run.returncode]
        if not failures:
            stamp.touch()
        return "".join(failures)


def main(build: str, clean: str, *names: str) -> int:
    analyser = Analyser(Path(build), Path(clean))
    failed = False
    reported = time.monotonic()
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for done, text in enumerate(pool.map(analyser.complaints, [TOP / name for name in names])):
            print(text, end="", flush=True)
            failed |= bool(text)
            if time.monotonic() - reported > PROGRESS_SECONDS:
                print(f"dev: Analysing C ({done + 1} of {len(names)} files)", file=sys.stderr)
                reported = time.monotonic()
    finally:
        pool.shutdown(cancel_futures=True)
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
