# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev test aarch64: the plain C path on another architecture, under qemu-user.

test_aarch64() {
    local root folder=$build/aarch64 vectors
    install_packages host aarch64
    root=$(cached "aarch64-libraries-$(debian_release)" fetch_aarch64_libraries)
    locked "$folder" step "Building for aarch64" compile_aarch64 "$folder" "$root"
    for vectors in "$top"/tests/conformance/*"$1"*.jsonl; do
        record "aarch64-$(basename "$vectors" .jsonl)" qemu-aarch64 -L /usr/aarch64-linux-gnu \
            -E "LD_LIBRARY_PATH=$(aarch64_library_path "$root")" \
            "$folder/pto" conform --device emu "$vectors"
    done
}

aarch64_library_path() {
    echo "$1/usr/lib/aarch64-linux-gnu:$1/lib/aarch64-linux-gnu"
}

# Unpacked in the cache, so that the system needs no second architecture.
fetch_aarch64_libraries() {
    step "Downloading libraries for aarch64" unpack_aarch64_libraries
    mv entry "$cache/aarch64-libraries-$(debian_release)"
}

unpack_aarch64_libraries() {
    local names link
    printf 'APT::Architecture "arm64"; APT::Architectures { "arm64"; };\nDir::State::status "/dev/null";\n' >apt.conf
    export APT_CONFIG=$PWD/apt.conf
    read_system_sources
    # The cross compiler brings its own C library.
    mapfile -t names < <(private_apt system apt-cache depends --recurse --important \
        libdrm-dev libudev-dev libjson-c-dev libelf-dev |
        grep -E '^(lib|zlib)' | grep -vE '^lib(c6|c-|gcc)' | sort -u)
    unpack_packages system entry "${names[@]}"
    find entry -type l -lname '/*' | while read -r link; do
        ln -sfr "entry$(readlink "$link")" "$link"
    done
}

compile_aarch64() {
    local folder=$1 root=$2
    cat >"$folder/cross.ini" <<END
[binaries]
c = 'aarch64-linux-gnu-gcc'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$root'
pkg_config_libdir = '$root/usr/lib/aarch64-linux-gnu/pkgconfig'
[built-in options]
c_args = ['-idirafter', '$root/usr/include']
c_link_args = ['-Wl,-rpath-link,$(aarch64_library_path "$root")']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    [[ -f $folder/build.ninja ]] ||
        configure "$folder" --cross-file "$folder/cross.ini" -Dtests=disabled
    ninja -C "$folder" pto
}
