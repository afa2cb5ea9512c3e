#!/bin/sh
# SPDX-License-Identifier: MIT
# Every conformance vector, on the card.
exec pto conform --device /dev/accel/accel0 tests/conformance/*.jsonl
