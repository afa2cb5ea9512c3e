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

# read_extra_source TYPE SUITE: one more suite, from the mirror that the system uses.
read_extra_source() {
    local mirror
    read_system_sources
    # shellcheck disable=SC2016 # These are apt's variables.
    mirror=$(private_apt system apt-get indextargets --format '$(REPO_URI)' \
        'Origin: Debian' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || die "none of apt's sources is a Debian mirror that answers"
    mkdir -p apt-extra
    echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" \
        >apt-extra/sources.list
    private_apt extra apt-get update --error-on=any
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
