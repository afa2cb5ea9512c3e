# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The suites for other hosts than the default guest: the newest Linux and QEMU, and arm64.

# A suite's subshell calls this. Parts that were named stand in for the default ones alone.
use_newest() {
    newest=true debug_kernel=false named_kernel='' named_qemu_source=''
}

# newest:qtest runs the qtests alone. Any other name is one of the guest suite's.
test_newest() {
    use_newest
    [[ $1 != ?(qtest) ]] || grouped newest test_qtest
    [[ $1 == qtest ]] || grouped newest test_guest "$1"
}

# The other scripts try the same driver and card with more arithmetic, which is slow here.
arm64_scripts=(conform doctor libpto run)

test_arm64() {
    local programs=() small=() program
    use_newest
    guest_architecture=arm64
    install_packages host tests
    prepare_guest
    cd "$top"
    # shellcheck disable=SC2046 # A list of targets.
    build_host pto libpto/libpto-internal.a $(printf '%s\n' tests/libpto/*_test.c | sed 's/\.c$//')
    build_kselftests
    for program in $(printf 'tests/guest/%s.sh\n' "${arm64_scripts[@]}") \
        $(<"$kselftests/kselftest-list.txt"); do
        [[ $program == *"$1"* ]] || continue
        case $program in
        *slots*) small+=("$program") ;;
        *) programs+=("$program") ;;
        esac
    done
    if [[ smmu == *"$1"* ]]; then
        grouped arm64 record_pytest smmu tests/arm64
    elif ((${#programs[@]} + ${#small[@]} == 0)); then
        die "no arm64 test has '$1' in its name"
    fi
    grouped arm64 run_in_guest guest -- "${programs[@]}"
    grouped arm64 run_in_guest guest-slots --card=slots=4 -- "${small[@]}"
}
