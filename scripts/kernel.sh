# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The guest's kernel: Debian's, unpacked in the cache and never installed, or one that is named.

guest_output=$build/guest

# Sets kernel_build (KDIR), kernel_release, kernel_image, kernel_root (which holds lib/modules)
# and kernel_output, the checkout's folder for what is built against that kernel.
find_kernel() {
    require_plain_path "$top"
    require_plain_path "$cache"
    if $debug_kernel; then
        build_debug_kernel
    elif [[ $named_kernel ]]; then
        use_kernel_tree "$named_kernel"
    else
        if $newest; then
            install_packages newest
            kernel_root=$(cached "newest-linux-*-$guest_architecture" fetch_newest_kernel)
        else
            kernel_root=$(cached 'linux-6.12.*' fetch_kernel)
        fi
        use_kernel_headers "$kernel_root/build"
        # The bare ELF file boots sooner, but QEMU loads it over the running kernel on resume.
        kernel_image=$kernel_root/boot/vmlinuz-$kernel_release
    fi
}

use_kernel_headers() {
    local version=$1/include/generated/utsrelease.h
    [[ -f $version ]] || die "$1 is neither a built kernel tree nor a kernel's headers"
    kernel_build=$1
    kernel_release=$(cut -d '"' -f 2 "$version")
    kernel_output=$guest_output/$kernel_release
}

use_kernel_tree() {
    use_kernel_headers "$1"
    kernel_image=$1/arch/x86/boot/bzImage
    if [[ -f $kernel_image ]]; then
        kernel_root=$kernel_output/modules
        refresh "$kernel_root" "$(kernel_key)" step "Collecting the kernel's modules" \
            make -C "$1" INSTALL_MOD_PATH="$kernel_root" INSTALL_MOD_STRIP=1 modules_install
    else
        kernel_root=/
        kernel_image=/boot/vmlinuz-$kernel_release
        [[ -r $kernel_image ]] || die "$1 has no bzImage, and $kernel_image cannot be read"
    fi
}

# Changes when the kernel does.
kernel_key() {
    stat --dereference --format '%n %s %Y' "$kernel_image" "$kernel_build/Module.symvers"
}

fetch_kernel() {
    step "Downloading the guest's kernel" unpack_debian_kernel
}

unpack_debian_kernel() {
    local flavour=amd64 names
    [[ $(debian_release) == bookworm ]] && flavour=6.12-amd64
    read_system_sources
    names=$(kernel_packages system "$flavour")
    [[ $names == *-6.12.* ]] || die "apt's linux-image-$flavour is not Linux 6.12"
    # shellcheck disable=SC2086 # A list of names.
    unpack_packages system entry $names
    link_kernel_headers
    settle_kernel "$cache/linux-$(unpacked_release)"
}

# kernel_packages STATE FLAVOUR OPTION...: the metapackages lead to the current version's image,
# modules, headers and build tools.
kernel_packages() {
    with_dependencies "$1" "linux-headers-$2" "linux-image-$2" "${@:3}" |
        grep -E '^linux-[a-z]+-[0-9]+\.[0-9]+\.[0-9]' | grep -v -e '-unsigned' ||
        die "apt's sources have no linux-image-$2"
}

fetch_newest_kernel() {
    step "Downloading the newest kernel for $guest_architecture" unpack_newest_kernel
}

# It comes with its own compiler and C library, since Debian 12's are too old for it.
unpack_newest_kernel() {
    local names kbuild compiler triplet home
    use_architecture "$guest_architecture"
    read_extra_source deb trixie trixie-backports
    names=$(kernel_packages extra "$guest_architecture" --target-release trixie-backports)
    kbuild=$(grep '^linux-kbuild-' <<<"$names")
    # shellcheck disable=SC2086 # A list of names.
    unpack_packages extra entry ${names/"$kbuild"}
    link_kernel_headers
    compiler=$(grep -o 'gcc-[0-9]*$' entry/build/.kernelvariables)
    triplet=$(sed -n 's/^override CROSS_COMPILE = \(.*\)-$/\1/p' entry/build/.kernelvariables)

    use_architecture amd64
    read_extra_source deb trixie trixie-backports
    names=$(with_dependencies extra "$kbuild" "$compiler-${triplet/_/-}")
    # shellcheck disable=SC2086
    unpack_packages extra entry $names
    home=$cache/newest-linux-$(unpacked_release)
    rehome_programs entry "$home"
    echo "override CROSS_COMPILE = $home/usr/bin/$triplet-" >>entry/build/.kernelvariables
    # The image is no longer packaged in /boot.
    mkdir -p entry/boot
    ln -sr entry/usr/lib/modules/*/vmlinuz "entry/boot/vmlinuz-$(unpacked_release)"
    settle_kernel "$home"
}

link_kernel_headers() {
    ln -sr entry/usr/src/linux-headers-*-"$guest_architecture" entry/build
}

unpacked_release() {
    readlink entry/build | sed 's/.*linux-headers-//'
}

# settle_kernel HOME: fits the unpacked kernel to its place in the cache, and moves it there.
settle_kernel() {
    sed -i "s|/usr/src/|$1&|" entry/build/Makefile
    # Without it, modules are built without BTF and so without pahole.
    rm -f entry/build/vmlinux
    [[ -e entry/lib ]] || ln -s usr/lib entry/lib
    depmod --basedir entry "$(unpacked_release)"
    mv entry "$1"
}

# Prints the source tree that holds the kselftest harness and checkpatch.
kernel_source() {
    local tree
    if [[ $named_kernel_source ]]; then
        [[ -f $named_kernel_source/scripts/checkpatch.pl ]] ||
            die "$named_kernel_source is not a Linux source tree"
        echo "$named_kernel_source"
        return
    fi
    for tree in ${named_kernel:+"$named_kernel" "$named_kernel/source"}; do
        if [[ -f $tree/tools/testing/selftests/lib.mk ]]; then
            echo "$tree"
            return
        fi
    done
    tree=$(cached 'linux-source-6.12.*' fetch_kernel_source)
    echo "$tree/src"
}

fetch_kernel_source() {
    step "Downloading the kernel's source" unpack_debian_kernel_source
    mv entry "$cache/linux-source-$(make -s --no-print-directory -C entry/src kernelversion)"
}

unpack_debian_kernel_source() {
    read_system_sources
    unpack_packages system package linux-source-6.12
    mkdir -p entry/src
    XZ_OPT=-T0 tar -xf package/usr/src/linux-source-6.12.tar.xz --strip-components=1 -C entry/src
}
