# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sharing folders between runs, and knowing when their contents are stale.

# locked FOLDER COMMAND...: runs COMMAND, in a subshell, while no other ./dev works in FOLDER.
locked() {
    local folder=$1
    shift
    mkdir -p "$folder"
    (
        if ! flock -n 9; then
            say "Waiting for another run in $folder"
            flock 9
        fi
        "$@"
    ) 9<"$folder"
}

# cached PATTERN FETCH: prints the newest entry of the cache that matches, after FETCH if none does.
cached() {
    [[ $(newest_entry "$1") ]] || locked "$cache" fetch_if_missing "$@"
    newest_entry "$1"
}

newest_entry() {
    [[ -d $cache ]] || return 0
    find "$cache/" -mindepth 1 -maxdepth 1 -name "$1" | sort -V | tail -n 1
}

# FETCH works in a scratch folder and ends with a rename, so that no entry is ever half there.
fetch_if_missing() {
    [[ -z $(newest_entry "$1") ]] || return 0
    rm -rf "$cache/partial"
    mkdir "$cache/partial"
    cd "$cache/partial"
    "$2"
    rm -rf "$cache/partial"
}

# fingerprint PATH...: a digest of the names and contents of these files of the checkout.
fingerprint() {
    (cd "$top" && find "$@" -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
}

# refresh FOLDER KEY COMMAND...: runs COMMAND unless it has already filled FOLDER for this KEY.
refresh() {
    locked "$1" refresh_locked "$@"
}

refresh_locked() {
    local stamp=$1/.made-from key=$2
    shift 2
    [[ -f $stamp && $(<"$stamp") == "$key" ]] && return
    rm -f "$stamp"
    "$@"
    printf '%s\n' "$key" >"$stamp"
}

# Copies by content and without times, so that a build sees exactly the files that differ as new.
sync_sources() {
    rsync --recursive --checksum --copy-links --delete "$@"
}

# make and QEMU's configure cannot work in such a folder, and say so obscurely.
require_plain_path() {
    [[ $1 != *[[:space:]:]* ]] || die "$1: Linux and QEMU cannot be built in a path with a space or a colon"
}
