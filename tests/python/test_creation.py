# SPDX-License-Identifier: MIT
import numpy as np

import pto


def test_round_trip(device):
    host = np.arange(12, dtype=">f4").reshape(3, 4)[::-1, ::2]
    np.testing.assert_array_equal(np.asarray(pto.asarray(host)), host)
    assert not np.asarray(pto.zeros((3, 5), pto.int32)).any()
