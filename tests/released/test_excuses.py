# SPDX-License-Identifier: MIT
"""excused.ini stays true as today's tests change. This needs no release's source."""

import re

import pytest

from excuses import HERE, problems, read

GOOD = """[1234567 old.c was]
kind = debug text
reason = It reads a line that has gone.
successor = new.c is_now
"""


def test_each_excuse_has_a_release_a_kind_a_reason_and_a_successor():
    commits = re.findall(r"^\w+", (HERE / "commits").read_text(), re.M)
    for commit, *entry in read((HERE / "excused.ini").read_text()):
        assert commit in commits
        assert list(problems(*entry)) == []


@pytest.mark.parametrize("old, new, complaint", [
    ("", "", None),
    ("debug text", "too slow", "its kind must be"),
    ("reason =", "remark =", "no reason"),
    ("is_now", "is", "lack its successor"),
    ("is_now", "never_listed", "lack its successor"),
    ("new.c", "absent.c", "lack its successor"),
    ("was]", "was_not]", "has no such case"),
])
def test_a_bad_excuse_is_refused(tmp_path, old, new, complaint):
    (tmp_path / "old.c").write_text("TEST_F(pto, was)")
    (tmp_path / "new.c").write_text("void never_listed(void); cmocka_unit_test(is_now),")
    (_, *entry), = read(GOOD.replace(old, new))

    found = list(problems(*entry, release=tmp_path, today=tmp_path))

    assert [complaint in text for text in found] == ([True] if complaint else [])
