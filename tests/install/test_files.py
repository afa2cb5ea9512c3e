# SPDX-License-Identifier: MIT
"""What meson install gives, as an application outside the checkout uses it."""

import re
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest

from project import (APPLICATION, APPLICATION_OUTPUT, BUILD, INCLUDE, OPTIONS, TOP, VERSION,
                     code_block, declared_functions, defined_symbols, run)

PAGES = {
    "man1/pto.1": TOP / "docs/command.md",
    "man3/libpto.3": TOP / "docs/api.md",
    "man3/libpto-reference.3": BUILD / "man/reference.md",
    "man5/pto-assembly.5": TOP / "docs/assembly.md",
    "man7/pto-debugging.7": TOP / "docs/debugging.md",
}

pytestmark = pytest.mark.skipif(OPTIONS["b_sanitize"] not in ("none", []),
                                reason="an application would need the sanitizer too")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    prefix = root / OPTIONS["prefix"].lstrip("/")
    lib = prefix / OPTIONS["libdir"]
    return SimpleNamespace(
        prefix=prefix, lib=lib, man=prefix / OPTIONS["mandir"],
        building={"PKG_CONFIG_PATH": f"{lib}/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(root)},
        running={"LD_LIBRARY_PATH": str(lib)})


def needed(program):
    return re.findall(r"NEEDED +(\S+)", run("objdump", "-p", program))


def build_as_documented(installed, folder, containing):
    shutil.copy(APPLICATION, folder / "app.c")
    run("sh", "-ec", code_block("install.md", "sh", containing), cwd=folder, env=installed.building)
    return folder / "app"


def test_an_application_links_the_shared_library(installed, tmp_path):
    program = build_as_documented(installed, tmp_path, "--cflags --libs pto")
    assert "libpto.so.0" in needed(program)
    assert run(program, env=installed.running) == APPLICATION_OUTPUT


def test_an_application_links_the_static_library(installed, tmp_path):
    program = build_as_documented(installed, tmp_path, "--static")
    assert "libpto.so.0" not in needed(program)
    assert run(program) == APPLICATION_OUTPUT


def test_cxx_links_every_function(installed, tmp_path):
    addresses = "".join(f"(void *){name}," for name in declared_functions())
    (tmp_path / "app.cc").write_text(f"""
        #include <pto/pto.h>
        void *functions[] = {{{addresses}}};
        int main() {{
            pto_trap_record record = {{}};
            record.kind = PTO_TRAP_DATA_PAGE;
            printf("%s %s", pto_version(), pto_trap_kind_name(record.kind));
        }}""")
    flags = run("pkg-config", "--cflags", "--libs", "pto", env=installed.building).split()
    run("g++", "app.cc", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out", env=installed.running) == f"{VERSION} DataPage"


def test_the_libraries_define_what_the_headers_declare_and_no_more(installed):
    declared = {name for name, inline in declared_functions().items() if not inline}
    assert defined_symbols("--dynamic", installed.lib / "libpto.so") == declared
    assert defined_symbols(installed.lib / "libpto.a") == declared


def test_all_have_one_version(installed):
    assert (installed.lib / "libpto.so").resolve().name == f"libpto.so.{VERSION}"
    assert run("pkg-config", "--modversion", "pto", env=installed.building) == f"{VERSION}\n"
    assert run(installed.prefix / "bin/pto", "--version",
               env=installed.running) == f"pto {VERSION}\n"
    assert f'PACKAGE_VERSION="{VERSION}"' in (TOP / "dkms.conf").read_text()


def test_the_command_runs_and_does_not_look_in_the_build(installed):
    command = installed.prefix / "bin/pto"
    run(command, "gemm", "--random", "9x7x5", "--check", env=installed.running)
    paths = re.findall(r"R(?:UN)?PATH +(\S+)", run("objdump", "-p", command))
    assert set(paths) <= {f"{OPTIONS['prefix']}/{OPTIONS['libdir']}"}


def test_the_headers_and_the_udev_rule_are_there(installed):
    assert ({path.name for path in installed.prefix.glob("include/pto/*")} ==
            {path.name for path in INCLUDE.glob("pto/*")})
    assert ((installed.prefix / "lib/udev/rules.d/70-pto.rules").read_text() ==
            (TOP / "kernel/70-pto.rules").read_text())


@pytest.mark.parametrize("page", PAGES)
def test_a_manual_page_renders_whole(installed, page, tmp_path):
    text = run("sh", "-c", 'man --warnings -l "$0" 2>errors', installed.man / page, cwd=tmp_path,
               env={"MANWIDTH": "80", "LC_ALL": "C.UTF-8"})
    assert (tmp_path / "errors").read_text() == ""
    assert re.findall(r"^(NAME|DESCRIPTION|SEE ALSO)$", text, re.M) == [
        "NAME", "DESCRIPTION", "SEE ALSO"]
    names = Counter(re.findall(r"\w+_\w+", PAGES[page].read_text()))
    assert not names - Counter(re.findall(r"\w+_\w+", text))


def test_man_finds_each_function(installed):
    names = re.findall(r'"(pto_\w+) - ', run("lexgrog", installed.man / "man3/libpto-reference.3"))
    assert sorted(names) == sorted(declared_functions())
