#!/bin/sh
# SPDX-License-Identifier: MIT
# A sample of the Python package's tests, on the card, or those that the arguments name.
: "${PTO_DEVICE:?must name the card}"
export PYTHONPATH="$PTO_BUILD/python" PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
# /tmp is the host's, where pytest would spend minutes removing the folders of earlier runs.
export TMPDIR=/dev/shm
[ $# -gt 0 ] || set -- -m card "$(dirname "$0")/../python"
exec /usr/bin/python3 -B -m pytest -p no:cacheprovider -q --assert=plain "$@"
