# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev test released: each release's own tests, built from git, against today's parts.

released_tests=$top/tests/released
released_hook=tests/released/hook.so

# The argument is a part of names such as 7251f35-driver/pto_jobs.
test_released() {
    local filter=$1 commit part chosen=false
    install_packages host tests
    cd "$top"
    build_host_tests "$released_hook" pto
    for commit in $(released_commits); do
        build_release "$commit"
        record --one-case "$commit-excuses" \
            "$python" -B "$released_tests/excuses.py" check "$commit" "$release"
        locked "$release" step "Building its pto" ninja -C "$release/build" pto
        record --one-case "$commit-runs-todays-image" "$released_tests/image" "$build" "$release"
        for part in library driver card; do
            write_launchers "$commit" "$part"
            ((${#launchers[@]})) || continue
            chosen=true
            grouped "$commit-$part" "test_released_$part" "$commit"
        done
    done
    $chosen || die "no released test has '$filter' in its name"
}

released_commits() {
    awk '/^[^#]/ { print $1 }' "$released_tests/commits"
}

# Sets release, the commit's tree in the cache, which has its libpto tests built in build/.
build_release() {
    release=$cache/released-$1
    git -C "$top" cat-file -e "$1^{commit}" ||
        die "this checkout lacks the released commit $1: try 'git fetch --unshallow'"
    refresh "$release" "$1" step "Building release $1" compile_release "$1"
}

compile_release() {
    find "$release" -mindepth 1 -delete
    git -C "$top" archive "$1" | tar -x -C "$release"
    meson setup "$release/build" "$release" -Dtests=enabled
    release_libpto_tests | sed 's/\.c$//' | xargs ninja -C "$release/build"
}

release_libpto_tests() {
    (cd "$release" && printf '%s\n' tests/{libpto,builder}/*_test.c)
}

# The sources of the programs that a part runs. Those in tests/libpto/ take any device.
release_sources() {
    if [[ $1 == library ]]; then
        release_libpto_tests
        return
    fi
    release_libpto_tests | grep -E '/libpto/|/kernels_' | grep -v /embedded_
    # In the Makefile's order, since the last ones leave the machine unfit for the others.
    sed -n '/^TEST_GEN_PROGS/,/[^\\]$/p' "$release/tests/kselftest/Makefile" |
        grep -oE '\bpto_\w+' | sed 's|.*|tests/kselftest/&.c|'
}

# write_launchers COMMIT PART: sets launchers, a script for each wanted program. Each also runs by
# hand, as in "./dev vm build/released/7251f35/driver/pto_jobs.sh".
write_launchers() {
    local folder=$build/released/$1/$2 source name excused invocation
    launchers=()
    mkdir -p "$folder"
    for source in $(release_sources "$2"); do
        name=$(basename "$source" .c)
        [[ $1-$2/$name == *"$filter"* ]] || continue
        excused=$("$python" -B "$released_tests/excuses.py" list "$1" "$source" "$2")
        if [[ $source != */kselftest/* ]]; then
            invocation=(libpto "$release/build/${source%.c}" "$excused")
        else
            # A release's kselftests need no excuse on its own driver.
            [[ $2 == driver ]] || excused=
            invocation=(kselftest "$release/build/kselftest/pto/$name" "$excused")
        fi
        printf '#!/bin/bash\nexec %s\n' "$(printf '%q ' "$released_tests/run" "$build" \
            "$folder/module-id" "${invocation[@]}")" >"$folder/$name.sh"
        chmod +x "$folder/$name.sh"
        launchers+=("$folder/$name.sh")
    done
}

# Its libpto tests, with today's shared library.
test_released_library() {
    local launcher
    for launcher in "${launchers[@]}"; do
        PTO_DEVICE=emu record "$(basename "$launcher" .sh)" "$launcher"
    done
    # Left to itself, a program finds its own release's library. The hook must notice that.
    LD_PRELOAD=$build/$released_hook PTO_TEST_LIBRARY=$build/libpto/libpto.so.0 \
        "$release/build/tests/libpto/buffer_test" >"$results/control" 2>&1 || true
    record --one-case another-library-is-noticed grep "loaded $release/" "$results/control"
}

# Its kselftests, with today's driver.
test_released_driver() {
    prepare_guest
    run_release_in_guest "$1" driver
}

# Its driver, on today's card.
test_released_card() {
    driver_tree=$release guest_output=$build/released/$1/guest prepare_guest
    run_release_in_guest "$1" card
}

# run_release_in_guest COMMIT PART
run_release_in_guest() {
    local plain=() iommu=() launcher
    driver_tree=$release kselftests=$release/build/kselftest build_kselftests
    objcopy -O binary --only-section=.note.gnu.build-id "$driver_module" \
        "$build/released/$1/$2/module-id"
    for launcher in "${launchers[@]}"; do
        case ${launcher##*/} in
        *iommu*) iommu+=("$launcher") ;;
        *) plain+=("$launcher") ;;
        esac
    done
    run_in_guest guest -- "${plain[@]}"
    run_in_guest guest-iommu --iommu -- "${iommu[@]}"
}
