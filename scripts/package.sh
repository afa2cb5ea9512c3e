# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev package, and the test of what it builds. docs/install.md lists the packages.

package_output=$build/packages

command_package() {
    (($# == 0)) || die_usage "package takes no argument"
    build_packages
    printf '%s\n' "$package_output"/*.deb
}

build_packages() {
    install_packages package
    if ! dpkg-checkbuilddeps "$top/debian/control" 2>/dev/null; then
        say "Installing what debian/control asks for"
        apt_install build-dep "$top"
    fi
    locked "$package_output" step "Building the packages" compile_packages
}

# In a copy, since dpkg-buildpackage writes in the source tree and in the folder above it.
compile_packages() {
    find "$package_output" -mindepth 1 -delete
    rsync --archive --exclude=.git --filter=':- .gitignore' "$top/" "$package_output/source"
    cd "$package_output/source"
    PATH=/usr/bin:/usr/sbin dpkg-buildpackage --no-sign
    rm -rf "$package_output/source"
}

test_package() {
    local root=$build/package-root
    install_packages tests package-tests
    build_packages
    prepare_guest
    build_host pto
    as_root rm -rf --one-file-system "$root"
    step "Installing the packages in a clean root" make_package_root "$root"
    PTO_PACKAGES=$package_output PTO_PACKAGE_ROOT=$root PTO_KERNEL_RELEASE=$kernel_release \
        record_pytest package -k "$1" "$top/tests/package"
    as_root rm -rf --one-file-system "$root"
}

# The host's release of Debian, with the headers of the guest's kernel for DKMS to build against.
make_package_root() {
    local file includes=()
    for file in "$package_output"/!(*-dbgsym_*).deb; do
        includes+=("--include=$file")
    done
    # shellcheck disable=SC2016 # These are apt's variables.
    apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u |
        as_root mmdebstrap --variant=apt --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount \
            --dpkgopt=force-unsafe-io --include="gcc,libc6-dev,pkgconf,linux-headers-$kernel_release" \
            "${includes[@]}" "$(debian_release)" "$1" -
}
