# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The command line of ./dev.

cache=${PTO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pto}
named_qemu_source=${PTO_QEMU_SOURCE-}
named_kernel=${PTO_KERNEL-}
named_kernel_source=${PTO_KERNEL_SOURCE-}
named_ggml_source=${PTO_GGML_SOURCE-}
debug_kernel=false
newest=false
guest_architecture=amd64
build_ggml=false
build_only_python=false
run_in_vm=false
build_only_qemu=false
bench_on_card=true
guest_options=()
operands=()

# Debian's modules are installed for Debian's Python, which need not be the first on PATH.
python=/usr/bin/python3
# depmod, modprobe and modinfo need no privilege, but live there.
PATH=$PATH:/usr/sbin:/sbin

die_usage() {
    say "$*; see ./dev help"
    exit 2
}

# parse_options COMMAND ARG...
parse_options() {
    local command=$1
    shift
    while (($#)); do
        case $command:$1 in
        *:-h | *:--help) usage && exit ;;
        *:--) shift && break ;;
        demo:--vm | llama:--vm) run_in_vm=true ;;
        build:--qemu) build_only_qemu=true ;;
        build:--ggml) build_ggml=true ;;
        build:--python) build_only_python=true ;;
        bench:--host) bench_on_card=false ;;
        bench:--list | bench:--runs | bench:--runs=*) break ;;
        *:--debug-kernel) debug_kernel=true ;;
        vm:--newest | test:--newest | build:--newest) newest=true ;;
        vm:--arm64) newest=true guest_architecture=arm64 ;;
        *:--iommu | *:--nvme | *:--kvm | *:--no-poison | *:--isolated) guest_options+=("$1") ;;
        *:--*=*) set_option "${1%%=*}" "${1#*=}" ;;
        *:-*) set_option "${@:1:2}" && shift ;;
        # What follows is the other program's, options included.
        vm:* | llama:* | bench:*) break ;;
        *) operands+=("$1") ;;
        esac
        shift
    done
    operands+=("$@")

    cache=$(realpath -m -- "$cache")
    resolve_folder named_qemu_source
    resolve_folder named_ggml_source
    resolve_folder named_kernel
    resolve_folder named_kernel_source
    if $debug_kernel && [[ $named_kernel ]]; then
        die_usage "--debug-kernel and --kernel both name the guest's kernel"
    fi
    if $newest && [[ $debug_kernel == true || $named_kernel || $named_qemu_source ]]; then
        die_usage "--newest and --arm64 bring their own kernel and QEMU"
    fi
}

set_option() {
    case $1 in
    --cache) cache=${2-} ;;
    --qemu-source) named_qemu_source=${2-} ;;
    --ggml-source) named_ggml_source=${2-} build_ggml=true ;;
    --kernel) named_kernel=${2-} ;;
    --kernel-source) named_kernel_source=${2-} ;;
    --cards | --card | --driver | --cpus | --memory | --append | --writable | --console | \
        --trace | --timeout | --hang-timeout | --qemu-option) guest_options+=("$1=${2-}") ;;
    *) die_usage "no option '$1' for this command" ;;
    esac
    [[ ${2-} ]] || die_usage "$1 needs a value"
}

# Makes the path in the named variable absolute, if it is set.
resolve_folder() {
    local -n folder=$1
    [[ $folder ]] || return 0
    [[ -d $folder ]] || die "$folder: no such folder"
    folder=$(realpath -- "$folder")
}
