# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The driver and its kselftests, built outside the source folders.

# Where both come from: this checkout, or a release's.
driver_tree=$top

# make_driver FOLDER ARG...: Linux 6.12 builds a module only beside its source, hence the copy.
make_driver() {
    local folder=$1
    shift
    sync_sources --exclude='.*' --exclude='*.'{o,ko,mod,mod.c,order} --exclude=pto_probed.h \
        "$driver_tree"/{Kbuild,kernel,uapi} "$folder"
    make -C "$kernel_build" M="$folder" -j "$(nproc)" CONFIG_DEBUG_INFO_BTF_MODULES= "$@" modules
}

# Sets driver_module.
build_driver() {
    local folder=$kernel_output/module
    refresh "$folder" "$(kernel_key) $(fingerprint "$driver_tree"/{Kbuild,kernel,uapi})" \
        step "Building the driver" make_driver "$folder"
    driver_module=$(find "$folder" -name pto.ko)
}

# Lays the tests out in $kselftests as the kernel's own "make install" does.
kselftests=$build/kselftest
kselftest_environment=()

build_kselftests() {
    local source
    source=$(kernel_source)
    locked "$kselftests" step "Building the kselftests" \
        install_kselftests "$source/tools/testing/selftests"
}

install_kselftests() {
    local make=(env "${kselftest_environment[@]}" make --no-print-directory
        -C "$driver_tree/tests/kselftest" KSELFTEST_DIR="$1" OUTPUT="$kselftests/objects"
        PTO_BUILD="$driver_tree${build#"$top"}")
    mkdir -p "$kselftests/objects"
    "${make[@]}" -j "$(nproc)" INSTALL_PATH="$kselftests/pto" install
    "${make[@]}" --silent COLLECTION=pto emit_tests >"$kselftests/kselftest-list.txt"
    cp -r "$1/run_kselftest.sh" "$1/kselftest" "$kselftests"
}
