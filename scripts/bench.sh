# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev bench

command_bench() {
    local program=tests/bench/pto-bench figures=$build/bench rows again
    if [[ ${1-} == llama ]]; then
        bench_llama "${@:2}"
        return
    fi
    install_packages host tests
    build_host_tests "$program"
    rows=$("$build/$program" --list "$@")
    if [[ " $* " == *" --list "* ]]; then
        echo "$rows"
        return
    fi
    [[ $rows == *" card"* ]] || bench_on_card=false
    # All building comes before any measuring.
    [[ $rows != *python-* ]] || build_python
    ! $bench_on_card || prepare_guest
    mkdir -p "$figures"
    "$build/$program" --device emu --save "$figures/host" "$@"
    $bench_on_card || return 0
    # Native code is emulated in the guest, so the card is compared with the host's figures.
    boot_guest --nvme --no-poison --writable "$figures" -- "$build/$program" --device "$guest_card" \
        --baseline "$figures/host" --save "$figures/card" --null-disk /dev/nvme0n1 "$@"
    mapfile -t again < <(awk '/ iommu$/ { print $1 }' <<<"$rows")
    ((${#again[@]})) || return 0
    echo "Behind an IOMMU:"
    boot_guest --iommu --no-poison -- "$build/$program" --device "$guest_card" \
        --baseline "$figures/card" "${again[@]}"
}
