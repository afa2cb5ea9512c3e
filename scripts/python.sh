# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The Python package and its tests. docs/python.md is the manual.

configure_python() {
    local options=(-Dpython=system)
    install_packages host python
    [[ -f $build/build.ninja ]] || options+=(-Dtests=disabled)
    grep -qsx 'python = system' "$build/meson-private/cmd_line.txt" ||
        locked "$build" step "Configuring the Python package" configure "$build" "${options[@]}"
}

build_python() {
    configure_python
    build_host python-package
}

# pytest_package NAME ARG...: runs tests on the embedded core, with the package that was built.
pytest_package() {
    PYTHONPATH=$build/python PTO_DEVICE=emu record_pytest "$@"
}

test_python() {
    install_packages tests
    build_python
    pytest_package python -k "$1" "$top/tests/python"
}
