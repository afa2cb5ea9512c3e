#!/bin/sh
# SPDX-License-Identifier: MIT
# pto gemm on the card, against products that an fmaf loop made on the host.
unset PTO_DEVICE # libpto must find the card by itself
card=/dev/accel/accel0
product=$(mktemp)
trap 'rm -f "$product"' EXIT

blocks() {
	pto info --device $card | awk '/^core / { sum += $5 } END { print sum }'
}

echo 1..3
n=0
for shape in 1x1x1 37x129x65 1024x1024x1024; do
	files=$PTO_BUILD/tests/tools/gemm-cases/$shape
	n=$((n + 1))
	before=$(blocks)
	if pto gemm "$files/a.npy" "$files/b.npy" -o "$product" | grep "on $card:" &&
		cmp "$product" "$files/c.npy" && [ "$(blocks)" -gt "$before" ]; then
		echo "ok $n $shape"
	else
		echo "not ok $n $shape"
	fi
done
