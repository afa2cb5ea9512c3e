#!/bin/sh
# SPDX-License-Identifier: MIT
# Each ready kernel on the card, against the host's arithmetic and the embedded core's bits.
: "${PTO_DEVICE:?must name the card}"
exec "$PTO_BUILD/tests/builder/kernels_test"
