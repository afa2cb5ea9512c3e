#!/bin/bash
# SPDX-License-Identifier: MIT
# The steps of docs/bring-up.md, on a card with slowdown=100. The kselftests are its step 4, and
# run after this script, with the parameters that it leaves.
card=/dev/accel/accel0
parameters=/sys/module/pto/parameters
count=0

# step NAME COMMAND...
step() {
    local start=$SECONDS verdict=ok
    "${@:2}" 2>&1 | tail -n 20 | sed 's/^/# /'
    ((PIPESTATUS[0] == 0)) || verdict='not ok'
    echo "# $((SECONDS - start)) s"
    echo "$verdict $((++count)) $1"
}

# At full speed the model counts this far in a few milliseconds.
outruns_a_fast_timeout() {
    echo 50 >$parameters/job_timeout_ms
    cat >/dev/shm/count.s <<'END'
again:
    BSTART.STD COND, again
    subi a0, 1, ->a0
    setc.ne a0, zero
    BSTOP
END
    pto run -d $card /dev/shm/count.s 200000 2>&1 | grep 'stopped at the timeout'
}

every_rung_passes() {
    pto doctor -d $card | tee /dev/stderr | grep -q '^Every rung passed'
}

trains_as_the_embedded_core_does() {
    local train=("$PTO_BUILD/examples/fashion-mnist" --epochs 1 --images 256) ours
    ours=$(PTO_DEVICE=$card "${train[@]}" | tail -n 1)
    echo "$ours"
    [[ $ours == 'test accuracy'* && $ours == "$(PTO_DEVICE=emu "${train[@]}" | tail -n 1)" ]]
}

step 'the card is slow' outruns_a_fast_timeout

echo 600000 >$parameters/job_timeout_ms
echo 10000 >$parameters/answer_timeout_ms

step doctor every_rung_passes
step info pto info -d $card
step conform pto conform -d $card tests/conformance/*.jsonl
step 'conform --pause, of a tenth' tests/guest/paused.sh
step gemm pto gemm -d $card --random 300x200x100 --check
step workload trains_as_the_embedded_core_does
echo "1..$count"
