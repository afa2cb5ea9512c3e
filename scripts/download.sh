# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Fetching Debian's files without installing them. Runs in the cache's scratch folder, where apt
# keeps lists of its own: the system's sources and state are never written.

# private_apt STATE TOOL ARG...: STATE is "system" for the system's sources, "extra" for ours.
private_apt() {
    local state=$PWD/apt-$1 tool=$2
    shift 2
    local options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3)
    if [[ -f $state/sources.list ]]; then
        options+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-)
    fi
    mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
    "$tool" "${options[@]}" "$@"
}

debian_release() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

read_system_sources() {
    [[ $(debian_release) == @(bookworm|trixie) ]] ||
        die "downloads need Debian 12 or 13; elsewhere, give --qemu-source, --kernel and --kernel-source"
    private_apt system apt-get update || true
}

# read_extra_source TYPE SUITE...: more suites, from the mirror that the system uses.
read_extra_source() {
    local mirror suite
    read_system_sources
    # shellcheck disable=SC2016 # These are apt's variables.
    mirror=$(private_apt system apt-get indextargets --format '$(REPO_URI)' \
        'Origin: Debian' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || die "none of apt's sources is a Debian mirror that answers"
    mkdir -p apt-extra
    for suite in "${@:2}"; do
        echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >apt-extra/sources.list
    private_apt extra apt-get update --error-on=any
}

# use_architecture NAME: from here on, apt acts as on a system of that kind with nothing installed.
use_architecture() {
    printf 'APT::Architecture "%s"; APT::Architectures { "%s"; }; Dir::State::status "/dev/null";\n' \
        "$1" "$1" >apt.conf
    export APT_CONFIG=$PWD/apt.conf
}

# with_dependencies STATE ARG...: prints the packages that are named, and all that they depend on.
with_dependencies() {
    private_apt "$1" apt-cache depends --recurse --important "${@:2}" | grep '^[a-z0-9]' | sort -u
}

# unpack_packages STATE FOLDER PACKAGE...
unpack_packages() {
    local state=$1 folder=$2 file
    shift 2
    private_apt "$state" apt-get download "$@"
    for file in ./*.deb; do
        dpkg-deb --extract "$file" "$folder"
        rm "$file"
    done
}

# rehome_programs FOLDER HOME: lets the programs in FOLDER run, once it is at HOME, with the C library
# and the other libraries that were unpacked with them. Unlike a wrapper that starts the loader,
# this also serves a program that finds others by its own path, as a compiler does.
rehome_programs() {
    local libraries=$2/usr/lib/x86_64-linux-gnu program
    find "$1" -type f -executable ! -name '*.so*' | while read -r program; do
        # Scripts have no interpreter of this kind.
        patchelf --print-interpreter "$program" &>/dev/null || continue
        patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
        patchelf --force-rpath --set-rpath "$libraries" "$program"
    done
}
