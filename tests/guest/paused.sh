#!/bin/bash
# SPDX-License-Identifier: MIT
# The conformance vectors on the card, moved to another slot and core after every block.
# It takes one vector in every $PTO_TEST_EVERY.
card=/dev/accel/accel0

if pto info -d $card | grep -q '^hardware: *1\.0$'; then
    echo 1..1
    pto conform -d $card --pause /dev/null 2>&1 | grep 'cannot pause a job' || printf 'not '
    echo 'ok 1 a card of interface 1.0 is refused'
    exit
fi

output=$(awk -v every="${PTO_TEST_EVERY:-10}" 'NR % every == 0' tests/conformance/*.jsonl |
    pto conform -d $card --pause /dev/stdin)
status=$?
echo "$output"
grep -qE '^([1-9][0-9]*) pauses: \1 saved, \1 to another slot, \1 to another core$' <<<"$output" &&
    exit $status
