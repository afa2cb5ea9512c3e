#!/bin/sh -e
# SPDX-License-Identifier: MIT
# In a guest: the MPI example on two cards.
ip link set lo up
here=$(dirname "$0")
exec "$here/../guest/python.sh" -k learn "$here/test_data_parallel.py"
