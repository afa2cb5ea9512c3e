# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The guest: its initramfs, and booting it.

guest_card=/dev/accel/accel0

# Builds all that a boot needs, but for the host side.
prepare_guest() {
    install_packages host qemu kernel
    if [[ $guest_architecture == arm64 ]]; then
        use_cross_build
        guest_options+=("--arm64-root=$cross_root")
    fi
    build_qemu
    find_kernel
    build_driver
    refresh "$kernel_output/initramfs" \
        "$(kernel_key) $(driver_dependencies) $(fingerprint scripts/guest scripts/guest.sh)" \
        step "Building the initramfs" build_initramfs "$kernel_output/initramfs"
}

driver_dependencies() {
    modinfo --field depends "$driver_module" | tr , ' '
}

build_initramfs() {
    local root=$1/root wanted
    rm -rf "$root"
    mkdir -p "$root"/{bin,dev,host,modules,proc,root,sys}
    cp "$top/scripts/guest/init" "$root"
    cp "$cross_root$(command -v busybox)" "$root/bin"
    "${cross_prefix}gcc" -std=gnu11 -D_GNU_SOURCE -O2 -s -static -o "$root/bin/agent" \
        "$top/scripts/guest/agent.c"

    read -r -a wanted <<<"virtio_pci virtio_console 9pnet_virtio 9p $(driver_dependencies)"
    list_modules "${wanted[@]}" >"$root/modules/boot"
    # Only the benchmark has a disk, and a kernel need not have its driver.
    list_modules nvme >"$root/modules/nvme" || true
    (cd "$root" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$1/new.cpio"
    mv "$1/new.cpio" "$1/initramfs.cpio"
}

# Copies the modules and their dependencies into $root, and prints their names in loading order.
# Decompression and BTF would each cost the guest more time than all the rest of the loading.
list_modules() {
    local path name
    modprobe --config /dev/null --dirname "$kernel_root" \
        --set-version "$kernel_release" --show-depends --all "$@" |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r path; do
        name=$(basename "${path%.ko*}").ko
        zstdcat --force "$path" >"$root/modules/$name"
        "${cross_prefix}objcopy" --strip-debug --remove-section=.BTF "$root/modules/$name"
        echo "$name"
    done
}

# guest_command OPTION... -- CMD ARG...: sets $guest to the command line that runs CMD in a guest.
# The user's options come last, and so win.
guest_command() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    guest=("$python" -B "$top/scripts/vm" --qemu "$qemu"
        --kernel "$kernel_image" --initramfs "$kernel_output/initramfs/initramfs.cpio"
        --module "$driver_module" --build "$build" "${options[@]}" "${guest_options[@]}" "$@")
}

boot_guest() {
    guest_command "$@"
    "${guest[@]}"
}

command_vm() {
    prepare_guest
    build_host
    guest_command -- "$@"
    exec "${guest[@]}"
}
