# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# QEMU with the card. Checkouts share one tree and one build in the cache, and each takes its own
# copy of the programs.

qemu_programs=$build/qemu
qemu_configure_options=(
    --target-list=x86_64-softmmu --without-default-features --without-default-devices
    --with-devices-x86_64=pto --enable-tcg --enable-kvm --enable-virtfs --enable-attr
    --enable-trace-backends=log --disable-download --disable-install-blobs --disable-debug-info
    --disable-docs --disable-tools --disable-werror
)
# The newest tree also builds the arm64 guest's QEMU, which shares most of its objects.
qemu_arm64_options=(
    '--target-list=x86_64-softmmu,aarch64-softmmu' --with-devices-aarch64=pto --enable-fdt=system
)

# Prints the cache's entry, which holds src/ and build/.
qemu_entry() {
    if [[ $named_qemu_source ]]; then
        [[ -f $named_qemu_source/qemu-options.hx ]] || die "$named_qemu_source is not a QEMU source tree"
        cached "$(named_qemu_entry)" copy_named_qemu
    elif $newest; then
        cached 'newest-qemu-*' fetch_newest_qemu
    else
        cached 'qemu-10.0.*' fetch_qemu
    fi
}

named_qemu_entry() {
    echo "qemu-named-$(<"$named_qemu_source/VERSION")-$(sha256sum <<<"$named_qemu_source" | head -c 12)"
}

# The card is hooked into a copy: the user's tree is never written.
copy_named_qemu() {
    mkdir entry
    step "Copying $named_qemu_source" \
        rsync --archive --exclude=.git --exclude=/build "$named_qemu_source/" entry/src
    mv entry "$cache/$(named_qemu_entry)"
}

fetch_qemu() {
    step "Downloading QEMU's source" unpack_debian_qemu trixie
    mv entry "$cache/qemu-$(<entry/src/VERSION)"
}

fetch_newest_qemu() {
    step "Downloading the newest QEMU's source" unpack_debian_qemu trixie-backports
    mv entry "$cache/newest-qemu-$(<entry/src/VERSION)"
}

unpack_debian_qemu() {
    read_extra_source deb-src "$1"
    private_apt extra apt-get source --download-only qemu
    mkdir entry
    # apt has checked the files against the signed index.
    dpkg-source --no-check --no-copy --extract qemu_*.dsc entry/src
}

fetch_qemu_python() {
    step "Downloading the Python packages for QEMU's build" unpack_qemu_python
    mv entry "$cache/python-for-qemu"
}

# Debian 12's Meson is too old for QEMU, and Debian's source leaves out the wheels that newer trees
# bring along. All are pure Python.
unpack_qemu_python() {
    read_extra_source deb trixie trixie-backports
    unpack_packages extra entry meson python3-pycotap python3-qemu-qmp
}

# Sets qemu, the program for the guest's architecture.
build_qemu() {
    local entry key target=x86_64
    require_plain_path "$cache"
    if $newest; then
        install_packages newest
        qemu_programs=$top/build/qemu-newest
    fi
    [[ $guest_architecture == amd64 ]] || target=aarch64
    qemu=$qemu_programs/qemu-system-$target
    entry=$(qemu_entry)
    key=$(fingerprint qemu-device isa core kernel/pto_hw.h tests/qtest scripts/qemu scripts/qemu.sh)
    refresh "$qemu_programs/$target" "$entry $key" locked "$entry" update_qemu "$entry" "$target"
}

# update_qemu ENTRY TARGET
update_qemu() {
    local entry=$1 options=("${qemu_configure_options[@]}") programs=("qemu-system-$2")
    if $newest || [[ $(debian_release) == bookworm ]]; then
        PYTHONPATH=$(cached python-for-qemu fetch_qemu_python)/usr/lib/python3/dist-packages
        export PYTHONPATH
    fi
    "$top/scripts/qemu/hook" "$entry/src"
    mend_io_race "$entry/src/accel/tcg"
    sync_sources "$top/scripts/qemu/devices.mak" "$entry/src/configs/devices/x86_64-softmmu/pto.mak"
    if $newest; then
        sync_sources "$top/scripts/qemu/devices-aarch64.mak" \
            "$entry/src/configs/devices/aarch64-softmmu/pto.mak"
        options+=("${qemu_arm64_options[@]}")
    fi
    refresh "$entry/build" "${options[*]}" \
        step "Configuring QEMU" configure_qemu "$entry" "${options[@]}"
    [[ $2 != x86_64 ]] || programs+=(tests/qtest/pto-test)
    step "Building QEMU" ninja -C "$entry/build" "${programs[@]}"
    # Unlike cp, install makes a new file, so a QEMU that is running is not disturbed.
    install "${programs[@]/#/$entry/build/}" "$qemu_programs"
    link_firmware "$qemu_programs/qemu-bundle/usr/local/share"
}

# io-lookup.c.inc says why. A tree that no longer has the faulty call is left as it is.
mend_io_race() {
    local call='(&mr_offset, cpu, full->xlat_section,'
    sync_sources "$top/scripts/qemu/io-lookup.c.inc" "$1"
    grep -qF "io_prepare$call" "$1/cputlb.c" || return 0
    sed -i -e "s/io_prepare$call/io_lookup(\&mr_offset, cpu, full,/" \
        -e '/^static void io_failed(/i #include "io-lookup.c.inc"' "$1/cputlb.c"
}

# Debian's source package has no firmware. QEMU looks for it in a bundle beside the program.
link_firmware() {
    mkdir -p "$1"
    ln -sfn /usr/share/qemu "$1/qemu"
    ln -sfn /usr/share/seabios "$1/qemu-firmware"
}

configure_qemu() {
    cd "$1/build"
    ../src/configure "--python=$python" "${@:2}"
}
