# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev demo

command_demo() {
    local gemm=(gemm --check --random 256x256x256)
    (($# == 0)) || die_usage "demo takes no argument"
    if $run_in_vm; then
        prepare_guest
        build_host pto
        boot_guest -- pto "${gemm[@]}" --device "$guest_card"
    else
        install_packages host
        build_host pto
        "$build/pto" "${gemm[@]}" --device emu
    fi
}
