#!/bin/sh -e
# SPDX-License-Identifier: MIT
# In a guest: the MPI example on two cards.
: "${PTO_DEVICE:?must name the card}"
ip link set lo up
PYTHONPATH=$PTO_BUILD/python exec /usr/bin/python3 -B -m pytest -p no:cacheprovider -q -k learn \
    "$(dirname "$0")/test_data_parallel.py"
