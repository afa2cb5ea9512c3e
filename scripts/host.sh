# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The host side: libpto, the command, the examples and the test programs.

# configure FOLDER OPTION...: sets a Meson build up, or gives an existing one these options.
configure() {
    local folder=$1
    shift
    if [[ ! -f $folder/build.ninja ]]; then
        meson setup "$folder" "$top" "$@"
    elif (($#)); then
        # Only a regenerated build knows the options that are new in meson_options.txt.
        ninja -C "$folder" build.ninja
        meson configure "$folder" "$@"
    fi
}

# Builds the named targets, or everything outside tests/.
build_host() {
    locked "$build" step "Building the host side" compile_host "$@"
}

compile_host() {
    local targets=("$@")
    # The tests need more packages, so they stay off until something asks for them.
    [[ -f $build/build.ninja ]] || configure "$build" -Dtests=disabled
    if ((!$#)); then
        ninja -C "$build" build.ninja
        mapfile -t targets < <(ninja -C "$build" -t query all |
            sed -n '/^  outputs:/q; \|^    tests/|d; /^    meson-.*-prereq$/d; s/^    //p')
    fi
    ninja -C "$build" "${targets[@]}"
}

# build_host_tests TARGET...
build_host_tests() {
    # Setting an option makes Meson regenerate the build, even if the value is the same.
    grep -qsx 'tests = enabled' "$build/meson-private/cmd_line.txt" ||
        locked "$build" step "Configuring the tests" configure "$build" -Dtests=enabled
    build_host "$@"
}

command_build() {
    (($# == 0)) || die_usage "build takes no argument"
    if $build_only_qemu; then
        install_packages host qemu
        build_qemu
    elif $build_only_python; then
        build_python
    elif $build_ggml; then
        build_ggml_backend
    else
        install_packages host
        build_host
    fi
}
