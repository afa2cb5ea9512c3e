#!/bin/sh
# SPDX-License-Identifier: MIT
# A sample of the Python package's tests, on the card.
: "${PTO_DEVICE:?must name the card}"
export PYTHONPATH="$PTO_BUILD/python" PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
# By default pytest truncates an unlinked file, which a shared folder cannot do.
exec /usr/bin/python3 -B -m pytest -p no:cacheprovider -q --capture=sys --assert=plain -m card \
    "$(dirname "$0")/../python"
