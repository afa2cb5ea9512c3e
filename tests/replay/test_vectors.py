# SPDX-License-Identifier: MIT
"""The optional keys of a vector, and a vector for a block of every operation."""

import json
import os
import re
from pathlib import Path

import pytest

from captures import PTO, TOP, Report, record, run

OPERATIONS = re.findall(r"^\| (\w+) \| (?:VEC|SFU|TLSU|CUBE) \|", (TOP / "docs/isa.md").read_text(),
                        re.M)
# The first has no result, and no conformance case has the second.
OPERATIONS = sorted(set(OPERATIONS) - {"TPREFETCH", "TIMG2COL"})
ONE_IN_TWO_BY_TWO = {"batches": 1, "depth": 1, "channel_groups": 1, "height": 2, "width": 2,
                     "channels_per_group": 1, "filter_height": 1, "filter_width": 1,
                     "stride_height": 1, "stride_width": 1, "dilation_height": 1,
                     "dilation_width": 1, "logical_channels": 1}


def conform(source="BSTART.STD; BSTOP", **keys):
    Path("k.s").write_text(source)
    record(PTO, "as", "--raw", "k.s", "-o", "code", capture=None)
    case = {"id": "case", "pes": 1, "code_base": "0x8000", "code": Path("code").read_bytes().hex(),
            **keys}
    case["expect"] = {"fault": "none", **case.get("expect", {})}
    Path("case.jsonl").write_text(json.dumps(case) + "\n")
    return run(PTO, "conform", "case.jsonl", capture="app.cap")


def test_regions_and_each_pes_registers():
    def with_last(value, stored="0a"):
        return conform(
            "BSTART.STD; lbui [a0], ->a2; add a2, a1, ->a2; sbi a2, [a0, 8]; BSTOP", pes=4,
            gpr={"3": "6"}, pe_gpr=[{"2": hex(0x500000000 + pe)} for pe in range(4)],
            regions=[{"addr": "0x500000000", "size": "0x2000"}],
            mem=[{"addr": "0x500000000", "hex": "01020304"}],
            expect={"pe_gpr": [{"4": "7"}, {"4": "8"}, {"4": "9"}, {"4": value}],
                    "mem": [{"addr": "0x500000008", "hex": "070809" + stored}]})

    assert with_last("10").returncode == 0
    assert re.search(r"PE3 a2 +0xb +0xa\n", with_last("11").stdout)
    assert "mem 0x500000000" in with_last("10", "0b").stdout


def test_a_feature_map_is_read_and_written():
    source = """
        BSTART.TLOAD U8; C.B.DIMI 1, ->LB0; C.B.DIMI 4, ->LB1; B.IOT mask=1111, last, ->T<128B>
        BSTART.SFU TIMG2COL, U8; C.B.DIMI 1, ->LB0; C.B.DIMI 4, ->LB1
        B.IOT T#1, mask=1111, last, ->T<128B>
        BSTART.TSTORE U8; B.IOR a0, a1; B.IOT T#1, mask=1111, last; BSTOP"""
    keys = {"gpr": {"2": "16", "3": "1"}, "mem": [{"addr": "0", "hex": "01020304"}],
            "expect": {"mem": [{"addr": "16", "hex": "01020304"}]}}
    assert "IllegalBlock" in conform(source, **keys).stdout
    assert conform(source, feature_map=ONE_IN_TWO_BY_TWO, **keys).returncode == 0
    Report("TIMG2COL")
    written = json.loads(Path("vector.jsonl").read_text())["feature_map"]
    assert written.items() >= ONE_IN_TWO_BY_TWO.items()


@pytest.mark.parametrize("keys, cause", [
    ({"regions": [{"addr": "0x10", "size": "4096"}]}, "whole pages"),
    ({"regions": [{"addr": "0xfffffffffffff000", "size": "8192"}]}, "whole pages"),
    ({"regions": [{"addr": "0", "size": "4096"}]}, "overlaps other data memory"),
    ({"regions": [{"addr": "0x100000", "size": "0x10000000"}]}, "limit of 16 MiB"),
    ({"regions": [7]}, '"addr" is missing'),
    ({"regions": [{"addr": "0x100000", "size": "4096"}],
      "mem": [{"addr": "0x100fff", "hex": "0102"}]}, "does not lie in one region"),
    ({"pe_gpr": [{}, {}]}, "one JSON object for each PE"),
    ({"pe_gpr": [3]}, "one JSON object for each PE"),
    ({"feature_map": {"hight": 3}}, 'no field "hight"'),
    ({"feature_map": {"height": 65536}}, "at most 65535"),
])
def test_wrong_keys_are_refused(keys, cause):
    result = conform(**keys)
    assert result.returncode == 1 and "case.jsonl:1: " in result.stderr and cause in result.stderr


@pytest.fixture(scope="module")
def all_operations(tmp_path_factory):
    path = tmp_path_factory.mktemp("operations") / "all.cap"
    record(PTO, "conform", TOP / "tests/conformance/tile.jsonl", capture=path)
    return path


@pytest.mark.parametrize("operation", OPERATIONS[::int(os.environ.get("PTO_TEST_EVERY", 20))])
def test_a_block_of_any_operation_becomes_a_vector(all_operations, operation):
    Report(operation, all_operations)
