# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# ./dev lint. Each checker takes its share of the named files, and all run whatever the others find.

kernel_style='^(kernel|uapi|tests/kselftest)/.*\.[ch]$'
qemu_style='^(qemu-device|tests/qtest)/.*\.[ch]$'

command_lint() {
    local files checker status failed=()
    install_packages host tests lint
    files=$(list_files "$@")
    cd "$top"
    for checker in licences layers format shell python kernel_style kernel_build qemu_style host_c; do
        set +e
        (set -e && "lint_$checker") </dev/null
        status=$?
        set -e
        ((status != 130)) || exit "$status"
        ((status == 0)) || failed+=("$checker")
    done
    ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
    echo "lint: $(wc -l <<<"$files") files are clean"
}

# Prints the files that git tracks or would, relative to the top.
list_files() {
    local path paths=()
    for path; do
        [[ -e $path ]] || die "$path: no such file or folder"
        paths+=("$(realpath -- "$path")")
    done
    git -C "$top" ls-files --cached --others --exclude-standard -- "${paths[@]}" |
        grep -vxFf <(git -C "$top" ls-files --deleted) || die "no files to lint"
}

matching() {
    grep -E "$1" <<<"$files" || true
}

host_c_files() {
    matching '\.[ch]$' | grep -vE -e "$kernel_style" -e "$qemu_style" || true
}

# Runs the command on the files named on stdin, if any, several at a time.
on_files() {
    on_files_at_once --max-procs="$(nproc)" --max-args=16 "$@"
}

on_files_at_once() {
    xargs --no-run-if-empty --delimiter='\n' "$@"
}

lint_licences() {
    local bare
    bare=$(matching '(\.(c|h|def|py|sh|s)|meson\.build|Kbuild|Kconfig|Makefile)$' |
        sed '\|/seeds/|d' | on_files grep -L SPDX-License-Identifier || true)
    [[ -z $bare ]] || die "no SPDX line in: $bare"
}

lint_layers() {
    on_files_at_once "$python" -B scripts/layers.py <<<"$files"
}

lint_format() {
    host_c_files | on_files clang-format --dry-run --Werror --ferror-limit=3
}

lint_shell() {
    # The parts of ./dev share their variables, so they are checked through it.
    {
        matching '^scripts/[^/]*\.sh$' | sed 's/.*/dev/'
        matching '(^|/)[^.]+$|\.sh$' | on_files grep -lIE -m 1 '^#!.*[/ ](ba)?sh$' || true
    } | sort -u | on_files shellcheck --external-sources --check-sourced
}

lint_python() {
    local status=0
    matching '\.py$' | on_files "$python" -m flake8 || status=1
    matching '\.py$' | sed '/^tests\//d' |
        on_files_at_once "$python" -m mypy --cache-dir "$cache/mypy" || status=1
    return "$status"
}

lint_kernel_style() {
    local source status=0
    [[ $(matching "$kernel_style") ]] || return 0
    install_packages kernel
    source=$(kernel_source)
    matching "$kernel_style" | sed '/^tests/d' | kernel_checkpatch "$source" || status=1
    # The tests are user programs, which use the C library's types and libdrm's names.
    matching "$kernel_style" | sed '/^tests/!d' | kernel_checkpatch "$source" \
        --ignore PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO,CAMELCASE || status=1
    matching "$kernel_style" | on_files "$source/scripts/kernel-doc" -none -Wall -Werror || status=1
    return "$status"
}

# kernel_checkpatch SOURCE OPTION...: it leaves a cache file wherever it runs.
kernel_checkpatch() {
    mkdir -p "$build"
    sed 's|^|../|' | on_files env --chdir="$build" "$1/scripts/checkpatch.pl" \
        --no-tree --strict --terse --show-types "${@:2}" --file
}

lint_kernel_build() {
    [[ $(matching '^(kernel/|uapi/|Kbuild$)') ]] || return 0
    install_packages kernel
    find_kernel
    refresh "$kernel_output/lint" "$(kernel_key) $(fingerprint Kbuild kernel uapi)" \
        step "Checking the driver with W=1 and sparse" check_driver "$kernel_output/lint"
}

# sparse only warns, and also about the kernel's own headers.
check_driver() {
    make_driver "$1" W=1 C=2 KCFLAGS=-Werror 2>&1 | tee "$1/log" | grep -E '^  CHECK|error|\*\*\*'
    grep -q '^  CHECK' "$1/log" || die "the kernel's build did not run sparse"
    ! grep -E "^$1/.*(warning|error):" "$1/log"
}

lint_qemu_style() {
    local entry
    [[ $(matching "$qemu_style") ]] || return 0
    install_packages qemu
    entry=$(qemu_entry)
    matching "$qemu_style" |
        on_files "$entry/src/scripts/checkpatch.pl" --no-tree --strict --terse --quiet --file
}

lint_host_c() {
    local sources
    mapfile -t sources < <(host_c_files | grep '\.c$')
    configure_ggml_or_drop sources
    [[ " ${sources[*]}" != *" python/"* ]] || configure_python
    ((${#sources[@]})) || return 0
    build_host_tests build.ninja
    "$python" -B scripts/analyse.py "$build" "$cache/analysed" "${sources[@]}"
}
