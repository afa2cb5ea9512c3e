#!/bin/sh
# SPDX-License-Identifier: MIT
# The runtime's tests, on the card.
export PTO_DEVICE=/dev/accel/accel0
status=0
for name in atomic buffer device job launch threads trap; do
    "$PTO_BUILD/tests/libpto/${name}_test" || status=1
done
exit $status
