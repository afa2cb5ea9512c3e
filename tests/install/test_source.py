# SPDX-License-Identifier: MIT
"""The source as others take it: from meson dist's tarball, and as a subproject from git.

Each is configured, and Ninja finds every file that it needs. With PTO_TEST_BUILDS=1 each is also
compiled and run, which takes minutes.
"""

import os
import re
import shutil

import pytest

from project import APPLICATION, APPLICATION_OUTPUT, TOP, VERSION, code_block, run

BUILDS = bool(os.environ.get("PTO_TEST_BUILDS"))

pytestmark = pytest.mark.skipif(not (TOP / ".git").exists(), reason="this is not a git checkout")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it stands, with what is not committed yet, in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard",
                    cwd=TOP).split("\0"):
        if (TOP / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TOP / name, folder / name)
    for command in ("init --initial-branch main", "add --all", "commit --message all"):
        run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command.split(),
            cwd=folder, env={"GIT_CONFIG_GLOBAL": os.devnull})
    return folder


def build(folder, *options):
    run("meson", "setup", "build", *options, cwd=folder)
    return run("ninja", "-C", "build", *([] if BUILDS else ["-n"]), cwd=folder)


def test_the_tarball(repository, tmp_path):
    run("meson", "setup", "-Dtests=disabled", tmp_path / "dist", repository)
    run("meson", "dist", "-C", tmp_path / "dist", "--no-tests", "--formats", "gztar")
    run("tar", "-xf", f"dist/meson-dist/pto-{VERSION}.tar.gz", cwd=tmp_path)
    assert "Linking target pto\n" in build(tmp_path / f"pto-{VERSION}", "-Dtests=disabled")
    if BUILDS:
        assert run(tmp_path / f"pto-{VERSION}/build/examples/vector-add") == APPLICATION_OUTPUT


def test_the_documented_subproject(repository, tmp_path):
    wrap = code_block("install.md", "ini", "[wrap-git]")
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/pto.wrap").write_text(
        re.sub(r"^url = .*", f"url = {repository.as_uri()}", wrap, flags=re.M))
    (tmp_path / "meson.build").write_text(code_block("install.md", "meson", "project("))
    shutil.copy(APPLICATION, tmp_path / "app.c")
    steps = build(tmp_path)
    assert "Linking target app\n" in steps and "subprojects/pto/libpto/libpto.so" in steps
    assert not re.search("subprojects/pto/(tests|examples|man)/", steps)
    if BUILDS:
        assert run(tmp_path / "build/app") == APPLICATION_OUTPUT


def test_binders_are_decoded_in_one_file():
    """A later ISA release re-encodes them. The assembler only spells their fields."""
    reads = re.compile(r"isa_(has_)?field\(\w+, ISA_F_(PE_MASK|TSIZE|LAST|SHARED_ID|\w+_TILE\d?)\)")
    sources = [path for folder in ("isa", "core", "libpto", "qemu-device", "tools")
               for path in (TOP / folder).rglob("*.[ch]") if path.parent.name != "asm"]
    assert [path.name for path in sources if reads.search(path.read_text())] == ["block_decode.c"]
