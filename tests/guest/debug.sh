#!/bin/sh
# SPDX-License-Identifier: MIT
# pto debug on the card. tests/debug/ checks the embedded core, so here the two must agree.
card=/dev/accel/accel0
application=$(dirname "$(readlink -f "$(command -v pto)")")/tests/debug/application
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp tests/debug/*.s tests/debug/*.txt "$folder"
cd "$folder" || exit

# agree EXPECTED FUNCTION: the function takes a device.
agree() {
	$2 $card >card.out 2>&1 && $2 emu >emu.out 2>&1 && diff emu.out card.out &&
		grep -q "$1" card.out
}

tour() {
	pto debug -d "$1" --batch -x tour.txt --pes 4 tour.s out:n.npy:int64:8 out:r.npy:float32:4x8 &&
		cksum lane.npy n.npy r.npy
}

traps() {
	pto debug -d "$1" --batch -x traps.txt traps.s out:n.npy:int64:2
}

attached() {
	printf 'print T#1\nx/4d a0\nset a1 = a0 + 16\ncontinue\n' |
		PTO_DEVICE=$1 PTO_DEBUG=1 "$application" run
}

# spin COMMAND...: Ctrl-C comes once the kernel has printed.
spin() {
	printf 'BSTART.SYS; addi zero, 8, ->x0; addi zero, 257, ->x1; acrc 1\n' >spin.s
	printf 'x: BSTART.STD DIRECT, x\naddi zero, 291, ->a1\nBSTOP\n' >>spin.s
	: >spin.out
	pto debug -d $card --batch spin.s -ex run "$@" >spin.out 2>&1 &
	until grep -q 'PE0: 0' spin.out || ! kill -0 $!; do
		sleep 0.1
	done
	sleep 0.5
	kill -INT $!
	wait $!
	cat spin.out
}

stops_and_steps_agree() {
	agree 'TRECIP at tour.s:.* made inf in U#1\[0, 0\]' tour
}

traps_agree() {
	agree ':  0  42$' traps
}

an_applications_prompt_agrees() {
	agree 'word 5: -22' attached
}

ctrl_c_pauses() {
	spin -ex 'step 2' -ex 'print a1' && grep -q Interrupted spin.out && grep -q 'a1 = 291' spin.out
}

what_needs_a_pause_is_refused() {
	pto debug -d $card --batch traps.s -ex 'break 3' -ex step -ex start -ex 'catch nan' \
		-ex 'watch 0' 2>refused.out
	[ $? = 1 ] && [ "$(grep -c 'needs a device that can pause' refused.out)" = 5 ]
}

ctrl_c_ends_the_program_and_not_the_debugger() {
	spin -ex 'print 1' && grep -q 'Ctrl-C has ended' spin.out && grep -q '1 = 1' spin.out
}

if pto info -d $card | grep -q '^hardware: *1\.0$'; then
	set -- what_needs_a_pause_is_refused ctrl_c_ends_the_program_and_not_the_debugger
else
	set -- stops_and_steps_agree ctrl_c_pauses
fi
set -- "$@" traps_agree an_applications_prompt_agrees

echo 1..$#
n=0
for test; do
	n=$((n + 1))
	$test || printf 'not '
	echo "ok $n $test"
done
