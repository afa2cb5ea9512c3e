#!/bin/sh
# SPDX-License-Identifier: MIT
# A sample of the Python package's tests, on the card.
: "${PTO_DEVICE:?must name the card}"
PYTHONPATH=$PTO_BUILD/python exec /usr/bin/python3 -B -m pytest -p no:cacheprovider -q \
    --assert=plain --durations=8 -m card "$(dirname "$0")/../python"
