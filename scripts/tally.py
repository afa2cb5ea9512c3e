# SPDX-License-Identifier: MIT
"""Count the cases in a folder of test results, show what failed, and print the totals."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Automake's and Meson's status for a skipped program.
SKIP_STATUS = "77"
SHOWN_LINES = 60

CMOCKA_TOTAL = re.compile(r"^\[ +(PASSED|FAILED|SKIPPED) +\] (?:\S+: )?(\d+) test\(s\)", re.M)
TAP_RESULT = re.compile(r"^(not )?ok\b(.*)", re.M)
TAP_PLAN = re.compile(r"^1\.\.(\d+)", re.M)
KSELFTEST_RESULT = re.compile(r"^(not )?ok \d+ selftests: .*", re.M)
SKIP_REASON = re.compile(r"^(?:ok .*)?# SKIP +(.+)", re.M)
SUMMARY_LINE = re.compile(r"^[= ]*\d+ (?:passed|failed|skipped|errors?)\b.*", re.M)
SUMMARY_COUNT = re.compile(r"(\d+) (passed|failed|skipped|error)")


@dataclass
class Program:
    name: str
    output: str
    status: str


def count_cmocka(output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for verdict, number in CMOCKA_TOTAL.findall(output):
        counts[verdict.lower()] += int(number)
    return counts


def count_tap(output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for negated, rest in TAP_RESULT.findall(output):
        skipped = re.search(r"# *(skip|xfail|todo)", rest, re.I)
        counts["skipped" if skipped else "failed" if negated else "passed"] += 1
    # A case that was planned and never reported did not pass.
    counts["failed"] += max(0, sum(map(int, TAP_PLAN.findall(output))) - counts.total())
    return +counts


def count_summary(output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in SUMMARY_LINE.findall(output)[-1:]:
        for number, verdict in SUMMARY_COUNT.findall(line):
            counts["failed" if verdict == "error" else verdict] += int(number)
    return +counts


def unwrap_kselftest(program: Program) -> Program:
    """The runner quotes the program's output, and gives its fate in a TAP line of its own."""
    verdict = KSELFTEST_RESULT.search(program.output)
    if not verdict or program.status != "0":
        return program
    status = verdict[0] if verdict[1] else SKIP_STATUS if "# SKIP" in verdict[0] else "0"
    return Program(program.name, "\n".join(re.findall(r"^# (.*)", program.output, re.M)), status)


def count(program: Program) -> Counter[str]:
    output = program.output
    counts = count_cmocka(output) or count_summary(output) or count_tap(output)
    if program.status == SKIP_STATUS:
        return counts or Counter(skipped=1)
    if not counts["failed"] and (program.status != "0" or not counts):
        counts["failed"] = 1
    return counts


def read_programs(folder: Path) -> Iterator[Program]:
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_text().splitlines():
            test = json.loads(line)
            status = {"OK": "0", "SKIP": SKIP_STATUS}.get(test["result"])
            yield Program(
                test["name"],
                test.get("stdout", "") + "\n" + test.get("stderr", ""),
                status or f"{test['result']} {test['returncode']}",
            )
    for path in sorted(folder.rglob("*.status")):
        log = path.with_suffix(".log")
        output = log.read_text(errors="replace") if log.exists() else "See the messages above."
        name = str(path.relative_to(folder).with_suffix(""))
        yield unwrap_kselftest(Program(name, output, path.read_text().strip()))


def describe(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def show_failure(program: Program) -> None:
    routine = re.compile(r"ok |\[ +(RUN|OK) +\]|# +(RUN|OK) ")
    lines = [line for line in program.output.strip().splitlines() if not routine.match(line)]
    print(f"\n--- {program.name} (status: {program.status})")
    print("\n".join(lines[-SHOWN_LINES:]) or "It reported nothing.")


def main(folder: Path) -> int:
    tallies = [(program, count(program)) for program in read_programs(folder)]
    for program, counts in tallies:
        if counts["failed"]:
            show_failure(program)
    print()
    for program, counts in tallies:
        print(f"{'FAIL' if counts['failed'] else 'ok':5}{program.name:56} {describe(counts)}")
        for reason, number in Counter(SKIP_REASON.findall(program.output)).items():
            print(f"{number:8} skipped: {reason}")
    total: Counter[str] = sum((counts for _, counts in tallies), Counter())
    print(f"\n{total['skipped']} skipped\n{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] or not total else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
