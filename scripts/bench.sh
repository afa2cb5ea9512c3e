# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev bench

command_bench() {
    local program=tests/bench/pto-bench figures=$build/bench/host-figures
    install_packages host tests
    prepare_guest
    build_host_tests "$program"
    mkdir -p "$build/bench"
    "$build/$program" --device emu --save "$figures" "$@"
    # Native code is emulated in the guest, so the card is compared with the host's figures.
    boot_guest --nvme --no-poison -- "$build/$program" --device "$guest_card" --baseline "$figures" \
        --null-disk /dev/nvme0n1 "$@"
}
