# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev fuzz: the libFuzzer targets of tests/fuzz/, under ASan and UBSan.

fuzz_build=$build/fuzz

build_fuzzers() {
    install_packages host tests fuzz
    locked "$fuzz_build" step "Building the fuzzers" compile_fuzzers
}

compile_fuzzers() {
    [[ -f $fuzz_build/build.ninja ]] ||
        CC=clang configure "$fuzz_build" -Dtests=enabled -Doptimization=1 -Db_lundef=false \
            -Db_sanitize=address,undefined \
            -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
    ninja -C "$fuzz_build" fuzzers
}

fuzz_targets() {
    ninja -C "$fuzz_build" -t query fuzzers | sed -n 's,^[ |]*tests/fuzz/,,p'
}

# fuzz_command TARGET CORPUS FLAG...: sets $fuzzer. New inputs go to CORPUS, never to the seeds.
fuzz_command() {
    local target=$1 corpus=$2 seeds=$top/tests/fuzz/seeds/$1 words=$top/tests/fuzz/$1.dict
    shift 2
    mkdir -p "$corpus" "$fuzz_build/findings"
    fuzzer=("$fuzz_build/tests/fuzz/$target" -timeout=60
        "-artifact_prefix=$fuzz_build/findings/$target-" "$@" "$corpus")
    [[ ! -d $seeds ]] || fuzzer+=("$seeds")
    [[ ! -f $words ]] || fuzzer+=("-dict=$words")
}

command_fuzz() {
    local seconds=60 targets target
    if [[ ${1-} == +([0-9]) ]]; then
        seconds=$((10#$1))
        shift
    fi
    ((seconds)) || die_usage "fuzz needs at least one second"
    build_fuzzers
    mapfile -t targets < <(fuzz_targets)
    for target; do
        [[ " ${targets[*]} " == *" $target "* ]] || die "no fuzz target '$target'; there are: ${targets[*]}"
    done
    (($#)) || set -- "${targets[@]}"
    for target; do
        fuzz_command "$target" "$fuzz_build/corpus/$target" "-max_total_time=$seconds"
        step "Fuzzing $target" "${fuzzer[@]}"
        echo "$target: no finding in $seconds seconds"
    done
}
