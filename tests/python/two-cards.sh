#!/bin/sh -e
# SPDX-License-Identifier: MIT
# In a guest: the MPI example on two cards.
: "${PTO_DEVICE:?must name the card}"
ip link set lo up
export PYTHONPATH="$PTO_BUILD/python" PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
# By default pytest truncates an unlinked file, which a shared folder cannot do.
exec /usr/bin/python3 -B -m pytest -p no:cacheprovider -q --capture=sys -k learn \
    "$(dirname "$0")/test_data_parallel.py"
