#!/bin/sh
# SPDX-License-Identifier: MIT
# The runtime's tests, on the card.
export PTO_DEVICE=/dev/accel/accel0 PTO_TEST_REMOVAL=1
status=0
for name in address atomic buffer dependency device fork import job launch pause random share \
    stack states threads trap wrap removal; do
    "$PTO_BUILD/tests/libpto/${name}_test" || status=1
done
exit $status
