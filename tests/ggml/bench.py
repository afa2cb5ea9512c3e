# SPDX-License-Identifier: MIT
"""Prints the tables of ./dev bench llama, from the folder with llama-bench's results and logs."""

import json
import re
import sys
from collections import namedtuple
from pathlib import Path

Figure = namedtuple("Figure", "rate device_ms")  # Tokens a second, and the cores' time a token.

# The least rate on one core, as a share of the CPU back end's.
TARGETS = {("Prompt", "F16"): 1, ("Prompt", "Q8_0"): 1,
           ("Prompt", "Q4_0"): 0.33, ("Prompt", "Q4_K_M"): 0.33,
           ("Generating", "F16"): 0.5, ("Generating", "Q8_0"): 0.25,
           ("Generating", "Q4_0"): 0.25, ("Generating", "Q4_K_M"): 0.25}
TWO_CORES_TARGET = 1.6
CARD_TIME_TARGET = 1.15


def keep_best(figures, row, new):
    old = figures.get(row, new)
    figures[row] = Figure(max(old.rate, new.rate), min(old.device_ms, new.device_ms))


def read(stem):
    """Gives the best figures of the CPU and those of the device, by row."""
    cpu, device = {}, {}
    # Each test has a back end of its own, which logs this as it is freed.
    totals = iter(re.findall(r"ran ([1-9]\d*) graphs.* took ([\d.]+) ms",
                             stem.with_suffix(".log").read_text(errors="replace")))
    for line in stem.with_suffix(".jsonl").read_text().splitlines():
        test = json.loads(line)
        weights = Path(test["model_filename"]).stem.upper()
        row = "Prompt" if test["n_prompt"] else "Generating", weights
        rate = max(test["samples_ts"])
        if test["devices"] == "none":
            keep_best(cpu, row, Figure(rate, 0))
        else:
            # A graph is the whole prompt, or one generated token.
            graphs, ms = map(float, next(totals))
            keep_best(device, row, Figure(rate, ms / graphs / (test["n_prompt"] or 1)))
    return cpu, device


def print_table(title, heads, rows):
    cells = [["Work", *heads], *([", ".join(row), *rest] for row, *rest in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    print(f"\n{title}")
    for first, *rest in cells:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")


def print_rates(title, heads, baseline, measured, target):
    print_table(f"{title}, in tokens a second", [*heads, "Ratio", "At least"], [
        [row, f"{baseline[row].rate:.1f}", f"{measured[row].rate:.1f}",
         f"{measured[row].rate / baseline[row].rate:.2f}x", f"{target or TARGETS[row]:.2f}x"]
        for row in TARGETS if row in measured])


def print_device(name, folder, cpu):
    one, two = (read(folder / f"{name}-{cores}")[1] for cores in (1, 2))
    print_rates(f"One {name} core beside the CPU", ["CPU", "PTO"], cpu, one, None)
    print_rates(f"Two {name} cores beside one", ["One", "Two"], one, two, TWO_CORES_TARGET)
    return one


def main(folder):
    cpu, embedded = read(folder / "embedded-1")
    log = (folder / "embedded-1.log").read_text(errors="replace")
    print("llama.cpp with 125M parameters: a prompt of 256 tokens, and generating 64.")
    print("The CPU is one thread of", re.search(r"loaded CPU backend from .*/(\S+)", log)[1])
    print_device("embedded", folder, cpu)
    if (folder / "card-1.jsonl").exists():
        card = print_device("card", folder, cpu)
        heads = ["Embedded", "Card", "Ratio", "At most"]
        print_table("One core's own time, in ms a token", heads, [
            [row, f"{embedded[row].device_ms:.3f}", f"{card[row].device_ms:.3f}",
             f"{card[row].device_ms / embedded[row].device_ms:.2f}x", f"{CARD_TIME_TARGET}x"]
            for row in TARGETS])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
