# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev test tsan: the tests that put libpto and the embedded core on several threads.

tsan_programs=(libpto/{atomic,buffer,dependency,device,embedded,job,launch}_test
    libpto/{pause,random,share,states,threads,trap}_test builder/kernels_test ops/stream_test)

test_tsan() {
    local folder=$build/tsan programs=() program
    for program in "${tsan_programs[@]}"; do
        [[ $program != *"$1"* ]] || programs+=("tests/$program")
    done
    ((${#programs[@]})) || die "no tsan test has '$1' in its name"
    install_packages host tests
    locked "$folder" step "Building with ThreadSanitizer" compile_tsan "$folder" "${programs[@]}"
    for program in "${programs[@]}"; do
        PTO_DEVICE=emu TSAN_OPTIONS=halt_on_error=1 \
            record "tsan-$(basename "$program" _test)" timeout 1200 "$folder/$program"
    done
}

# compile_tsan FOLDER TARGET...
compile_tsan() {
    [[ -f $1/build.ninja ]] ||
        configure "$1" -Dtests=enabled -Doptimization=1 -Db_sanitize=thread -Dc_args=-Wno-tsan
    ninja -C "$1" "${@:2}"
}
