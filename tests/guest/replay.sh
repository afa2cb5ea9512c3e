#!/bin/bash
# SPDX-License-Identifier: MIT
# Captures a model on the card, and replays it there with and without a faulty unit.
# It takes a sample, unless $PTO_TEST_EVERY is 1.
card=/dev/accel/accel0
export PTO_DEVICE=$card
every=${PTO_TEST_EVERY:-10}
model=("$PTO_BUILD/examples/llama-style" --tokens 3)
faults=(TEXP TADD TCVT TROWSUM TRSQRT TLOAD TSTORE TMATMUL_ACC TSEL TCMPS
    TSTORE:100 TMUL:50 TCVT:40 TLOAD:1000 TMATMUL_ACC:1000 TFMA:10 TROWSUM:20 TMULS:50 TTRANS:20 TADD:30)
scenes=(everything dependencies shared-work partners shared-bank two-devices wrapped)
count=0

inject() {
    local id=replay-$RANDOM$RANDOM reply
    {
        printf '{"execute": "qom-set", "id": "%s", "arguments": %s}\n' "$id" \
            "{\"path\": \"pto0\", \"property\": \"inject-wrong-result\", \"value\": \"$1\"}" >&3
        while read -r reply <&3 && [[ $reply != *"$id"* ]]; do :; done
    } 3<>"$PTO_QMP"
    [[ $reply == *'"return"'* ]]
}

# check NAME COMMAND...
check() {
    if "${@:2}" >log 2>&1; then
        echo "ok $((++count)) $1"
    else
        echo "not ok $((++count)) $1"
        sed 's/^/# /' log
    fi
    inject ''
}

# replay STATUS CAPTURE: leaves the output in $report.
replay() {
    report=$(pto replay "$2" -d $card --against emu -o vector.jsonl)
    local status=$?
    echo "$report"
    ((status == $1)) && [[ $report == "device: $card, against emu"* ]]
}

agrees() {
    replay 0 "$1" && [[ $report =~ [1-9][0-9]*\ jobs\ agree ]]
}

# Whether the report's two values differ in one bit, as only the spoiled element's can.
is_one_flip() {
    local bits flipped
    mapfile -t bits < <(grep -oP '\(\K0x[0-9a-f]+(?=\)$)' <<<"$report")
    flipped=$((bits[0] ^ bits[1]))
    ((${#bits[@]} == 2 && flipped && !(flipped & (flipped - 1))))
}

finds() {
    rm -f vector.jsonl spoiled
    inject "$1" || return
    "${model[@]}" --logits spoiled
    ! cmp -s logits spoiled && replay 1 model.cap && is_one_flip &&
        [[ $report =~ first\ that\ differs:\ ${1%:*}\ at\ [^\ ]+\.c:[0-9]+ ]] &&
        pto conform -d emu vector.jsonl && ! pto conform -d $card vector.jsonl &&
        inject '' && pto conform -d $card vector.jsonl
}

finds_the_job() {
    local job
    job=$(pto replay model.cap -d emu,inject-wrong-result=TEXP -o other.jsonl | grep '^job ')
    inject TEXP && replay 1 model.cap && [[ $job && $report == *"$job"*"cannot pause a job"* ]] &&
        [[ ! -e vector.jsonl ]]
}

# Each scene prints what its first TNEG gave.
keeps() {
    local results
    results=$(PTO_CAPTURE=scene.cap "$PTO_BUILD/tests/replay/scenes" "$1") && agrees scene.cap &&
        inject TNEG && replay 1 scene.cap && [[ $report =~ \ emu\ +${results%%$'\n'*}\ \( ]]
}

refuses() {
    ! inject TEXPP && ! inject TEXP:0 && ! inject TPREFETCH
}

# Replay reads a capture page by page, and /tmp is the host's.
folder=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
head -c 100000 /dev/urandom >weights

check "a model is captured" env PTO_CAPTURE=model.cap "${model[@]}" --logits logits
check "a fault that names no result is refused" refuses
if pto info | grep -q '^hardware: *1\.0$'; then
    check "a 1.0 card agrees" agrees model.cap
    check "a 1.0 card narrows to the job" finds_the_job
else
    for ((i = 0; i < ${#faults[@]}; i += every)); do
        check "${faults[i]} is found" finds "${faults[i]}"
    done
    for ((i = 1; i <= 20; i += every)); do
        check "replay $i with no fault agrees" agrees model.cap
    done
    for ((i = 0; i < ${#scenes[@]}; i += every)); do
        check "the scene ${scenes[i]}" keeps "${scenes[i]}"
    done
fi
echo "1..$count"
