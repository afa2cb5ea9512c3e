# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A small kernel with the checkers that Debian's lacks. Everything is built in.

# Sets what find_kernel does.
build_debug_kernel() {
    local source folder
    install_packages debug-kernel
    source=$(kernel_source)
    folder=$cache/debug-kernel-$(make -s --no-print-directory -C "$source" kernelversion)
    refresh "$folder" "$source $(fingerprint scripts/debug-kernel)" \
        step "Building the debug kernel" compile_debug_kernel "$source" "$folder"
    use_kernel_headers "$folder"
    kernel_image=$folder/arch/x86/boot/bzImage
    kernel_root=$folder/root
    kernel_output+=-debug
    # A kernel without ASPM does not ask the firmware for AER.
    guest_options+=(--acpi-hotplug --append pcie_ports=native)
}

compile_debug_kernel() {
    local source=$1 folder=$2 ours=$top/scripts/debug-kernel
    local make=(make -C "$source" O="$folder" KBUILD_KCONFIG="$folder/Kconfig.debug-kernel")
    cat "$source/Kconfig" "$ours/Kconfig" >"$folder/Kconfig.debug-kernel"
    "${make[@]}" KCONFIG_ALLCONFIG="$ours/config" allnoconfig
    if grep ^CONFIG "$ours/config" | grep -vxFf "$folder/.config"; then
        die "the kernel did not take the options above"
    fi
    "${make[@]}" -j "$(nproc)" bzImage modules
    "${make[@]}" INSTALL_MOD_PATH="$folder/root" modules_install
}
