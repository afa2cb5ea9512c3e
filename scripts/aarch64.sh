# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Building for arm64, and ./dev test aarch64: the conformance vectors there, under qemu-user.

# Both are empty unless use_cross_build has run.
cross_prefix=
cross_root=

test_aarch64() {
    local vectors
    install_packages host aarch64
    use_cross_build
    build_host pto
    for vectors in "$top"/tests/conformance/*"$1"*.jsonl; do
        record "aarch64-$(basename "$vectors" .jsonl)" qemu-aarch64 -L "$cross_root" \
            "$build/pto" conform --device emu "$vectors"
    done
}

# From here on, build_host and build_kselftests build for arm64, in a folder of their own.
use_cross_build() {
    install_packages cross
    cross_prefix=aarch64-linux-gnu-
    cross_root=$(cached "$(arm64_root_entry)" fetch_arm64_root)
    build=$top/build/arm64
    kselftests=$build/kselftest
    refresh "$build" "$cross_root" step "Configuring for arm64" configure_cross_build

    # For the kselftests' Makefile.
    kselftest_environment=(
        "CROSS_COMPILE=$cross_prefix" "PKG_CONFIG_SYSROOT_DIR=$cross_root"
        "PKG_CONFIG_LIBDIR=$(cross_libraries)/pkgconfig"
        "USERCFLAGS=-idirafter $cross_root/usr/include"
        "USERLDFLAGS=-Wl,-rpath-link,$(cross_libraries)"
    )
}

cross_libraries() {
    echo "$cross_root/usr/lib/aarch64-linux-gnu"
}

# The host side's libraries, those of the tests, and what the guest's scripts run.
arm64_packages() {
    grep -oE '\S+-dev\b' <<<"${packages[host]}"
    printf '%s\n' libcmocka-dev libgmp-dev libmpfr-dev \
        bash busybox-static coreutils dash diffutils findutils grep kmod mawk mount sed util-linux
}

arm64_root_entry() {
    echo "arm64-root-$(debian_release)-$(arm64_packages | sha256sum | head -c 12)"
}

# Unpacked in the cache, so that the system needs no second architecture.
fetch_arm64_root() {
    step "Downloading libraries and programs for arm64" unpack_arm64_root
    mv entry "$cache/$(arm64_root_entry)"
}

unpack_arm64_root() {
    local names folder link
    use_architecture arm64
    read_system_sources
    # The cross compiler has the C library's headers and linker scripts.
    mapfile -t names < <(arm64_packages)
    mapfile -t names < <(with_dependencies system "${names[@]}" |
        grep -vxE 'busybox|libc6?-dev.*|linux-libc-dev')
    unpack_packages system entry "${names[@]}"
    # Debian 12 merges these into /usr only as it installs.
    for folder in bin lib sbin; do
        [[ ! -L entry/$folder ]] || continue
        cp --archive --link "entry/$folder" entry/usr
        rm -r "entry/${folder:?}"
        ln -s "usr/$folder" entry
    done
    find entry -type l -lname '/*' | while read -r link; do
        ln -sfr "entry$(readlink "$link")" "$link"
    done
    ln -s mawk entry/usr/bin/awk
}

configure_cross_build() {
    # Meson reads a cross file only once.
    find "$build" -mindepth 1 -delete
    cat >"$build/cross.ini" <<END
[binaries]
c = '${cross_prefix}gcc'
objcopy = '${cross_prefix}objcopy'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$cross_root'
pkg_config_libdir = '$(cross_libraries)/pkgconfig'
[built-in options]
c_args = ['-idirafter', '$cross_root/usr/include', '-idirafter', '$cross_root/usr/include/aarch64-linux-gnu']
c_link_args = ['-Wl,-rpath-link,$(cross_libraries)']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    configure "$build" --cross-file "$build/cross.ini" -Dman=disabled
}
