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
    install_packages tests mpi
    build_python
    pytest_package python -k "$1" "$top/tests/python"
}

# The MPI example on two cards, which a guest takes too long to start for the default run.
test_mpi() {
    install_packages tests mpi
    prepare_guest
    build_python
    cd "$top"
    run_in_guest mpi -- tests/python/two-cards.sh
}

test_wheel() {
    install_packages tests wheel
    build_python
    pytest_package wheel -k "$1" "$top/tests/python/check_wheel.py"
}

# test_torch [debian|conda]
test_torch() {
    [[ debian == *"$1"* || conda == *"$1"* ]] || die "the parts of this suite are debian and conda"
    if [[ debian == *"$1"* ]]; then
        install_packages tests torch
        build_python
        pytest_package torch-debian -rs "$top/tests/python/check_torch.py"
    fi
    [[ conda != *"$1"* ]] || test_conda_torch
}

# conda-forge's Python and NumPy are current ones too, so all the package's tests run there.
test_conda_torch() {
    local environment=$cache/conda-torch
    local wanted=(python=3.13 pytorch-cpu numpy cffi meson-python pip pytest dlpack)
    command -v micromamba >/dev/null ||
        die "conda-forge's PyTorch needs micromamba on PATH; torch:debian runs without it"
    install_packages host
    refresh "$environment.state" "${wanted[*]}" step "Installing PyTorch from conda-forge" \
        micromamba create --yes --prefix "$environment" --override-channels \
        --channel conda-forge "${wanted[@]}"
    locked "$build/conda" step "Building the package for conda-forge's Python" \
        install_for_conda "$environment"
    PYTHONPATH=$build/conda/site PTO_DEVICE=emu record torch-conda "$environment/bin/python" -B \
        -m pytest -p no:cacheprovider -q -rs "$top"/tests/python/{check_torch,test_!(data_parallel)}.py
}

# The environment gives Meson and Python, and the system the compiler and libpto's libraries.
install_for_conda() {
    rm -rf "$build/conda/site"
    MESON=$1/bin/meson "$1/bin/python" -m pip install --no-build-isolation --no-index --no-deps \
        --config-settings "build-dir=$build/conda/build" --target "$build/conda/site" "$top"
}
