#!/bin/sh
# SPDX-License-Identifier: MIT
# run.sh BUILD: runs the examples on the device that PTO_DEVICE names, and reports as TAP.
build=$1
count=0
failed=0

# expect NAME FOUND EXPECTED
expect() {
    count=$((count + 1))
    if [ "$2" = "$3" ]; then
        echo "ok $count - $1"
    else
        echo "not ok $count - $1"
        printf 'found:\n%s\nexpected:\n%s\n' "$2" "$3" | sed 's/^/# /'
        failed=1
    fi
}

run() {
    "$@" 2>&1 || echo "exit status $?"
}

# The backquotes are Markdown's.
# shellcheck disable=SC2016
guide_output=$(sed -n '/^```output$/,/^```$/{/^```/!p}' "$(dirname "$0")/../../docs/guide.md")

expect guide "$(run "$build/tests/examples/guide")" "$guide_output"
expect vector-add "$(run "$build/examples/vector-add")" 'x[0] = 8192, x[8191] = 24574'
expect shared-weights "$(run "$build/examples/shared-weights")" \
    "$(printf 'job %d: 4096 of 4096 results are right\n' 1 2 3)"
expect atomic-far "$(run "$build/examples/atomic-far")" 'balances: 2000 and 8000
roots: 1 2 3 4, from 1 far block'
expect trap-handler "$(run "$build/examples/trap-handler")" "page fault at 0x40000000: mapping it
$(printf 'committed: %d\n' 42 84 168)"

train() {
    run "$build/examples/fashion-mnist" "$@" | tail -n 1
}

if [ "$PTO_DEVICE" = emu ]; then
    result=$(train)
    echo "# $result"
    expect 'fashion-mnist reaches 85%' \
        "$(echo "$result" | awk '{ print ($3 + 0 >= 85 && $5 == 10000) ? "enough" : $0 }')" enough
else
    # Whatever fails on the card alone cannot match a line that reports an accuracy.
    expect 'fashion-mnist has the same weights as on the embedded core' \
        "$(train --epochs 1 --images 256)" \
        "$(PTO_DEVICE=emu && train --epochs 1 --images 256 | grep '^test accuracy')"
    expect 'llama-style gives the same tokens as on the embedded core' \
        "$(run "$build/examples/llama-style" | head -n 1)" \
        "$(PTO_DEVICE=emu "$build/examples/llama-style" | grep '^tokens')"
fi
echo "1..$count"
exit $failed
