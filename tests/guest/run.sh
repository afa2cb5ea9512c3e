#!/bin/sh
# SPDX-License-Identifier: MIT
# pto run on the card. The host's tests check the embedded core, so here the two must agree.
card=/dev/accel/accel0
examples=$PWD/examples
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder" || exit

# softmax DEVICE NAME
softmax() {
	pto run -v -d "$1" --pes 4 --trace "$2.json" "$examples/softmax.s" x.npy \
		"out:$2.npy:float32:128x64" 128 | grep "^$1, core"
}

untimed() {
	sed -E 's/"(ts|dur|core)":[0-9.]+//g' "$1" | sort
}

the_result_and_the_timeline_match() {
	pto gemm -d emu --random 128x64x8 -o x.npy && softmax $card card && softmax emu emu &&
		cmp card.npy emu.npy && [ "$(untimed card.json)" = "$(untimed emu.json)" ]
}

# Each PE commits 19 blocks, one after another, and passes through the region twice.
the_timeline_has_the_cards_times() {
	awk -F '[:,]' '
		/"ph":"B"/ { regions++ }
		/"ph":"X"/ { blocks++; busy += $12; if ($8 < end[$6] - 0.0005) early++; end[$6] = $8 + $12 }
		END { exit !(blocks == 76 && regions == 8 && busy > 0 && !early) }' card.json
}

# collatz DEVICE NAME
collatz() {
	pto run -d "$1" --resume --trace "$2.json" "$examples/collatz.s" 6 "out:$2.npy:int64:1" \
		2>"$2.txt"
}

traps_are_shown_resumed_and_traced() {
	collatz $card card && collatz emu emu && [ "$(grep -c '^PE0: PostCommit' card.txt)" = 8 ] &&
		cmp card.txt emu.txt && cmp card.npy emu.npy &&
		[ "$(untimed card.json)" = "$(untimed emu.json)" ]
}

ctrl_c_stops_an_endless_program() {
	printf 'again: BSTART.STD DIRECT, again\nBSTOP\n' >endless.s
	timeout --preserve-status --signal INT 2 pto run -d $card endless.s out:never.npy:int8:1
	[ $? = 130 ] && [ ! -e never.npy ] && collatz $card card
}

# The addresses are left out.
timeout_report() {
	pto run -d "$1" spin.s 291 2>&1 | grep -vE '^  pc |^pto run: spin.s' | sed -E 's/(sp|ra) +\w+//'
}

a_timeout_is_reported_as_on_the_embedded_core() {
	printf 'BSTART.STD\naddi a0, 1, ->a1\nagain: j again\nBSTOP\n' >spin.s
	with_timeout 300 timeout_report $card >card.txt
	timeout_report emu,timeout-ms=300 >emu.txt
	grep 'a1   0000000000000124' card.txt && grep '=> .* # line 3' card.txt && cmp card.txt emu.txt
}

a_long_running_job_outlasts_the_timeout() {
	printf 'x: BSTART.STD COND, x\naddi a2, 1, ->a2\nsdi a2, [a0, 0]\nsetc.ne a2, a1\nBSTOP\n' >n.s
	with_timeout 20 pto run -d $card --long-running n.s out:n.npy:int64:1 100000000 &&
		[ "$(tail -c 8 n.npy | od -An -td8)" -eq 100000000 ]
}

# with_timeout MS COMMAND...
with_timeout() {
	parameter=/sys/module/pto/parameters/job_timeout_ms
	usual=$(cat $parameter)
	echo "$1" >$parameter
	shift
	"$@"
	status=$?
	echo "$usual" >$parameter
	return $status
}

echo 1..6
n=0
for test in the_result_and_the_timeline_match the_timeline_has_the_cards_times \
	traps_are_shown_resumed_and_traced ctrl_c_stops_an_endless_program \
	a_timeout_is_reported_as_on_the_embedded_core a_long_running_job_outlasts_the_timeout; do
	n=$((n + 1))
	$test || printf 'not '
	echo "ok $n $test"
done
