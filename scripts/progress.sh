# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Messages and progress. All go to stderr, since stdout belongs to what ./dev runs.

say() {
    printf 'dev: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# step TITLE COMMAND...: silent if quick, with progress if long, and with its output if it fails.
step() {
    local title=$1 log status
    shift
    log=$(mktemp)
    # Not "|| status=$?", which would turn errexit off inside the command.
    set +e
    (set -e && "$@") </dev/null 2>&1 | show_progress "$title" >"$log"
    status=${PIPESTATUS[0]}
    set -e
    if ((status)); then
        tail -n 60 "$log" >&2
        die "$title failed; the whole log is $log"
    fi
    grep -F ' warning: ' "$log" >&2 || true
    rm "$log"
}

# Copies its input, and reports the latest line of it every 15 seconds.
show_progress() {
    local start=$SECONDS due=$((SECONDS + 2)) latest='' line status
    while true; do
        status=0
        IFS= read -r -t 1 line || status=$?
        if ((status == 0)); then
            printf '%s\n' "$line"
            latest=$line
        else
            printf '%s' "$line"
            ((status > 128)) || return 0
        fi
        if ((SECONDS >= due)); then
            say "$1 ($((SECONDS - start)) s) ${latest:0:70}"
            due=$((SECONDS + 15))
        fi
    done
}
