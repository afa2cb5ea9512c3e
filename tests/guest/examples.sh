#!/bin/sh
# SPDX-License-Identifier: MIT
# The examples and the guide's program, on the card.
exec tests/examples/run.sh "$PTO_BUILD"
