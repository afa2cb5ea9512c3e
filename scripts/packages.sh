# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The Debian packages that each job needs. The names are the same in Debian 12 and 13.

declare -A packages=(
    [host]='gcc libc6-dev meson ninja-build pkgconf libdrm-dev libudev-dev libjson-c-dev libelf-dev
            libedit-dev libxxhash-dev zlib1g-dev'
    [tests]='libcmocka-dev libgmp-dev libmpfr-dev libopenblas-serial-dev python3-numpy python3-pytest
             abigail-tools g++ git lowdown man-db dataset-fashion-mnist'
    [fuzz]='clang libclang-rt-dev'
    [qemu]='bzip2 dpkg-dev libattr1-dev libglib2.0-dev make python3-venv qemu-system-data rsync
            seabios xz-utils'
    [kernel]='busybox-static cpio kmod make perl rsync xz-utils zstd'
    [debug-kernel]='bc bison flex'
    [cross]='gcc-aarch64-linux-gnu libc6-dev-arm64-cross'
    [aarch64]='qemu-user'
    [newest]='libfdt-dev patchelf python3-pip python3-setuptools python3-wheel'
    [ggml]='cmake g++'
    [python]='python3-cffi python3-dev python3-numpy'
    [mpi]='iproute2 openmpi-bin python3-mpi4py'
    [torch]='python3-torch'
    [wheel]='mypy patchelf python3-mesonpy python3-pip python3-venv'
    [package]='dpkg-dev rsync'
    [package-tests]='lintian mmdebstrap'
    [lint]='clang-format clang-tidy flake8 git mypy shellcheck sparse'
)

# install_packages GROUP...
install_packages() {
    local group wanted=() missing
    for group; do
        read -r -d '' -a missing <<<"${packages[$group]}" || true
        wanted+=("${missing[@]}")
    done
    # Elsewhere than on Debian the builds say what they lack.
    [[ -e /etc/debian_version ]] || return 0

    mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | sort -u | grep -vxFf <(installed_packages))
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    apt_install install "${missing[@]}"
}

# apt_install install|build-dep NAME...
apt_install() {
    if ((EUID)); then
        sudo true || die "installing needs root or sudo"
    fi
    step "Updating the package lists" update_package_lists
    step "Installing packages" as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=600 --yes --no-install-recommends "$@"
}

installed_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
}

# A source that does not answer matters only if a package is then missing, and apt says that.
update_package_lists() {
    as_root apt-get update || true
}

as_root() {
    if ((EUID)); then
        sudo "$@"
    else
        "$@"
    fi
}
