# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev test. Each suite leaves its programs' output in $results, and tally.py counts the cases.

results=$build/results
suites=(host python ggml fuzz qtest guest vm)
extra_suites=(aarch64 arm64 llama mpi newest package paths paused released replay slow torch tsan
    wheel)

command_test() {
    local request
    (($#)) || set -- "${suites[@]}"
    for request; do
        [[ " ${suites[*]} ${extra_suites[*]} " == *" ${request%%:*} "* ]] ||
            die_usage "no suite '${request%%:*}'"
    done
    locked "$results" run_suites "$@"
}

# Each argument is SUITE or SUITE:PART, where PART is a part of the programs' names.
run_suites() {
    local request part status
    find "$results" -mindepth 1 -delete
    for request; do
        part=
        [[ $request != *:* ]] || part=${request#*:}
        # A suite that cannot be built or finished is one failure, and the others still run.
        set +e
        (set -e && "test_${request%%:*}" "$part")
        status=$?
        set -e
        ((status != 130)) || exit "$status"
        ((status == 0)) || echo "$status" >"$results/${request%%:*}.status"
    done
    "$python" -B "$top/scripts/tally.py" "$results"
}

record() {
    "$top/scripts/record" "$results" "$@"
}

# record_pytest NAME ARG...: the tests may run ./dev, which then takes its parts from where we do.
record_pytest() {
    PTO_CACHE=$cache PTO_QEMU_SOURCE=$named_qemu_source PTO_KERNEL=$named_kernel \
        record "$1" "$python" -B -m pytest -p no:cacheprovider -q "${@:2}"
}

# grouped NAME COMMAND...: keeps COMMAND's results apart, for programs that run more than once.
grouped() {
    local results=$results/$1
    mkdir -p "$results"
    "${@:2}"
}

test_host() {
    local names=()
    install_packages host tests
    build_host_tests all meson-test-prereq
    if [[ $1 ]]; then
        mapfile -t names < <(meson test -C "$build" --no-rebuild --list | grep -F -- "$1" |
            awk '{ print $NF }' | sed 's/.*://')
        ((${#names[@]})) || die "no host test has '$1' in its name"
    fi
    # Meson's verdicts are in its log, which must not be an earlier run's.
    rm -f "$build/meson-logs/testlog.json"
    PTO_DEVICE=emu meson test -C "$build" --no-rebuild "${names[@]}" </dev/null || true
    cat "$build/meson-logs/testlog.json" >>"$results/host.jsonl"
}

test_fuzz() {
    local target targets
    build_fuzzers
    targets=$(fuzz_targets | grep -F -- "$1") || die "no fuzz target has '$1' in its name"
    for target in $targets; do
        rm -rf "$fuzz_build/scratch"
        fuzz_command "$target" "$fuzz_build/scratch" -seed=1 -max_total_time=3
        record --one-case "fuzz-$target" "${fuzzer[@]}"
    done
}

test_qtest() {
    install_packages host qemu
    build_qemu
    QTEST_QEMU_BINARY=$qemu_programs/qemu-system-x86_64 \
        record qtest timeout 600 "$qemu_programs/pto-test" --tap --keep-going
}

# What also runs on a card as small as a first board may be: interface 1.0, and four slots.
first_board_programs='*:pto_@(libpto|jobs|traps|sync|isolation|recovery|lifecycle)'
first_board_programs+='|*slots*|*/@(doctor|kernels|paused|replay).sh'
# These too when that boot is named. They would take the default run past 25 minutes.
first_board_extras='*/@(debug|libpto|ops).sh'

# A boot for the scripts, one for the kselftests, one with an IOMMU and four slots for the programs
# named after those, and one for the first board. Its programs are named as in guest:1.0/pto_jobs.
test_guest() {
    local scripts=() driver=() iommu=() first_board=() program
    install_packages host tests
    prepare_guest
    configure_python
    build_host_tests all
    build_kselftests
    cd "$top"
    [[ $1 != 1.0* ]] || first_board_programs+="|$first_board_extras"
    for program in tests/guest/*.sh $(<"$kselftests/kselftest-list.txt"); do
        case $program in
        *iommu* | *slots*) [[ $program != *"$1"* ]] || iommu+=("$program") ;;
        *.sh) [[ $program != *"$1"* ]] || scripts+=("$program") ;;
        *"$1"*) driver+=("$program") ;;
        esac
        if [[ $program == @($first_board_programs) && $1 == ?(1.0?(/*)) ]]; then
            [[ $program != *"${1##1.0?(/)}"* ]] || first_board+=("$program")
        fi
    done
    ((${#scripts[@]} + ${#driver[@]} + ${#iommu[@]} + ${#first_board[@]})) ||
        die "no guest test has '$1' in its name"
    # A guest keeps about one core busy, and the scripts take as long as the other boots together.
    (trap - INT && run_in_guest guest -- "${scripts[@]}") &
    run_in_guest guest-driver -- "${driver[@]}"
    run_in_guest guest-iommu --iommu --card=slots=4 -- "${iommu[@]}"
    grouped 1.0 run_in_guest guest --card=interface=1.0 --card=slots=4 -- "${first_board[@]}"
    wait $!
}

# The guest suite runs the vectors only on the host's best path.
test_paths() {
    install_packages host tests
    prepare_guest
    build_host pto
    record_pytest paths -rsP -k "$1" "$top/tests/conformance/check_paths.py"
}

# The guest suite takes only a sample of the vectors.
test_paused() {
    install_packages host
    prepare_guest
    build_host pto
    cd "$top"
    PTO_TEST_EVERY=1 grouped paused run_in_guest guest -- tests/guest/paused.sh
}

# The host and guest suites take only a sample of the faults.
test_replay() {
    install_packages host tests
    prepare_guest
    build_host_tests all
    cd "$top"
    export PTO_TEST_EVERY=1
    PTO=$build/pto record_pytest replay-vectors tests/replay/test_vectors.py
    grouped replay run_in_guest guest -- tests/guest/replay.sh
    grouped replay-1.0 run_in_guest guest --card=interface=1.0 -- tests/guest/replay.sh
}

# docs/bring-up.md on a card that is a hundred times slower. The script sets the driver's limits
# for the kselftests, which are the page's step 4.
test_slow() {
    local programs
    install_packages host tests
    prepare_guest
    build_host_tests all
    build_kselftests
    cd "$top"
    mapfile -t programs < <(grep -F -- "$1" "$kselftests/kselftest-list.txt")
    grouped slow run_in_guest guest --card=slowdown=100 -- tests/slow/bring-up.sh "${programs[@]}"
}

# run_in_guest NAME OPTION... -- PROGRAM...: boots once, unless there is no program.
run_in_guest() {
    local name=$1 status=0 settings=()
    while shift && [[ $1 != -- ]]; do
        settings+=("$1")
    done
    shift
    (($#)) || return 0
    PTO_DEVICE=$guest_card boot_guest --cards 2 --timeout 3600 --console "$results/$name.console" \
        "${settings[@]}" -- scripts/guest/run-tests "$results" "$kselftests" "$name" "$@" \
        </dev/null || status=$?
    ((status != 130)) || exit "$status"
    ((status == 0)) || echo "$status" >"$results/$name.status"
}

# The tests of ./dev itself, which boot guests of their own.
test_vm() {
    install_packages host tests
    prepare_guest
    build_host
    record_pytest vm -k "$1" "$top/tests/dev"
}
