#!/bin/sh
# SPDX-License-Identifier: MIT
# The tensor operations on the card, against the host's arithmetic and the embedded core's bits.
: "${PTO_DEVICE:?must name the card}"
for test in "$PTO_BUILD"/tests/ops/*_test; do
    "$test" || exit
done
