#!/bin/sh
# SPDX-License-Identifier: MIT
# The conformance vectors, through the driver and on the card.
exec pto conform --device /dev/accel/accel0 tests/conformance/*.jsonl
