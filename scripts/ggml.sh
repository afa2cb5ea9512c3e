# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The ggml back end, Debian's llama.cpp to load it, and their tests. docs/ggml.md is the manual.

# What ./dev test ggml and ./dev lint use, so that neither changes when Debian does.
pinned_ggml=0.27.0
ggml_backend=$build/libggml-pto.so
# Debian testing's programs run on any release, since they come with their own C library.
stock_packages=(llama.cpp-tools llama.cpp-tools-extra llama.cpp-tests libllama0 libggml0
    libggml0-backend-rpc libc6 libgcc-s1 libstdc++6 libssl3t64 libgomp1 zlib1g libzstd1)

# stock_programs llama|whisper: prints their folder, whose name ends with the version of their ggml.
stock_programs() {
    local stock_name=$1.cpp
    cached "$stock_name-ggml-*" fetch_stock_programs
}

fetch_stock_programs() {
    local library
    step "Downloading Debian's $stock_name" "unpack_stock_${stock_name%.cpp}"
    # ggml looks for its back ends beside the running program, which is ld.so.
    ln -sr entry/usr/lib/*/ggml/backends*/*.so "$(dirname entry/usr/lib/*/libc.so.6)"
    library=$(realpath entry/usr/lib/*/libggml-base.so.?)
    mv entry "$cache/$stock_name-ggml-${library##*.so.}"
}

unpack_stock_llama() {
    read_extra_source deb testing
    unpack_packages extra entry "${stock_packages[@]}"
}

# It needs FFmpeg's many libraries. SDL's, which only the programs for a microphone use, are left out.
unpack_stock_whisper() {
    local needed
    read_extra_source deb testing
    mapfile -t needed < <(private_apt extra apt-cache depends whisper.cpp-tools |
        awk '$1 == "Depends:" && $2 !~ /sdl/ { print $2 }')
    mapfile -t needed < <(private_apt extra apt-get -o Dir::State::status=/dev/null --simulate \
        --no-install-recommends install "${needed[@]}" | awk '$1 == "Inst" { print $2 }')
    unpack_packages extra entry whisper.cpp-tools "${needed[@]}"
}

# ggml_source VERSION: prints the tree that --ggml-source named, or else Debian's of that version.
ggml_source() {
    local wanted_ggml=$1
    if [[ $named_ggml_source ]]; then
        [[ -f $named_ggml_source/src/ggml-backend-impl.h ]] ||
            die "$named_ggml_source is not a ggml source tree; in llama.cpp's, name the folder ggml"
        echo "$named_ggml_source"
    else
        cached "ggml-$wanted_ggml" fetch_ggml_source
    fi
}

fetch_ggml_source() {
    step "Downloading the source of ggml $wanted_ggml" unpack_ggml_source
    mv entry "$cache/ggml-$wanted_ggml"
}

# Backports keep several versions, where testing drops each as soon as the next arrives.
unpack_ggml_source() {
    local version
    read_extra_source deb-src trixie-backports
    version=$(private_apt extra apt-cache showsrc ggml | sed -n "s/^Version: \($wanted_ggml-.*\)/\1/p")
    [[ $version ]] || die "Debian's backports have no ggml $wanted_ggml; give --ggml-source DIR"
    private_apt extra apt-get source --download-only "ggml=${version%%$'\n'*}"
    mkdir entry
    tar -xf ggml_*.orig.tar.* --strip-components=1 -C entry
}

# Prints the pinned source, or nothing if it cannot be had. A tree that the user named must be right.
pinned_ggml_source() {
    local status
    set +e
    (set -e && ggml_source "$pinned_ggml")
    status=$?
    set -e
    [[ $status != 130 && ($status == 0 || -z $named_ggml_source) ]] || exit "$status"
}

# configure_ggml SOURCE
configure_ggml() {
    local options=("-Dggml_source=$1")
    [[ -f $build/build.ninja ]] || options+=(-Dtests=disabled)
    grep -qsxF "ggml_source = $1" "$build/meson-private/cmd_line.txt" ||
        locked "$build" step "Configuring the ggml back end" configure "$build" "${options[@]}"
}

# build_ggml_backend [llama|whisper]: for the tree that was named, or else for the stock programs.
build_ggml_backend() {
    local stock='' source
    install_packages host
    [[ $named_ggml_source ]] || stock=$(stock_programs "${1-llama}")
    source=$(ggml_source "${stock##*-}")
    configure_ggml "$source"
    build_host
}

# prepare_stock llama|whisper: sets $stock_command to what runs a program with the back end loaded.
prepare_stock() {
    local stock
    stock=$(stock_programs "$1")
    build_ggml_backend "$1"
    stock_command=("$top/scripts/stock" "$stock" "$ggml_backend")
}

command_llama() {
    (($#)) || die_usage "llama needs a program, such as llama-cli"
    case $1 in
    whisper-*) prepare_stock whisper ;;
    *) prepare_stock llama ;;
    esac
    $run_in_vm || exec "${stock_command[@]}" "$@"
    prepare_guest
    guest_command -- "${stock_command[@]}" "$@"
    exec "${guest[@]}"
}

test_ggml() {
    local source folder program=$build/tests/ggml/backend-test
    source=$(pinned_ggml_source)
    if [[ -z $source ]]; then
        record ggml sh -c "echo 'The source of ggml $pinned_ggml cannot be had.'; exit 77"
        return
    fi
    install_packages host tests ggml
    folder=$cache/ggml-built-$(sha256sum <<<"$source" | head -c 12)
    locked "$folder" step "Building ggml" compile_ggml "$source" "$folder"
    configure_ggml "$source"
    build_host_tests libggml-pto.so tests/ggml/libbackend-test.a tests/ggml/libother-ggml.so
    cc -o "$program" "$build/tests/ggml/libbackend-test.a" -L "$folder/src" \
        "-Wl,-rpath,$folder/src" -lggml -lggml-base -lcmocka -lm
    export PTO_DEVICE=emu GGML_BACKEND_PATH=$ggml_backend PTO_GGML_PROGRAMS=$folder/bin
    [[ backend != *"$1"* ]] || record ggml-backend "$program"
    [[ operations != *"$1"* ]] || record_pytest ggml-operations -rsP "$top/tests/ggml/test_pinned.py"
}

# Barely optimised, since compiling takes longer than the tests.
compile_ggml() {
    [[ -f $2/build.ninja ]] ||
        cmake -S "$1" -B "$2" -G Ninja -DCMAKE_BUILD_TYPE=None \
            -DCMAKE_C_FLAGS='-O1 -DNDEBUG -w' -DCMAKE_CXX_FLAGS='-DNDEBUG -w' \
            -DBUILD_SHARED_LIBS=ON -DGGML_BACKEND_DL=ON -DGGML_NATIVE=OFF -DGGML_OPENMP=OFF \
            -DGGML_CPU_REPACK=OFF -DGGML_BUILD_TESTS=ON -DGGML_BUILD_EXAMPLES=OFF
    ninja -C "$2" ggml-cpu test-backend-ops
}

test_llama() {
    install_packages host tests
    prepare_stock llama
    prepare_guest
    PTO_STOCK=${stock_command[1]} record_pytest llama -rsP -k "$1" "$top/tests/ggml/test_stock.py"
}

# bench_llama [ARG...]: the benchmark's rows or, with arguments, llama-bench's own report.
bench_llama() {
    local model=$build/bench/seeded
    install_packages host tests
    prepare_stock llama
    ! $bench_on_card || prepare_guest
    [[ " $* " == *" "@(-m|--model)" "* ]] ||
        refresh "$model" "$(fingerprint tests/ggml/models.py)" \
            step "Making the models" make_bench_models "$model"
    if (($#)); then
        bench_llama_with "$model" "$@"
    else
        bench_llama_rows "$model"
    fi
}

make_bench_models() {
    local type
    "$python" -B "$top/tests/ggml/models.py" "$1/f16.gguf"
    for type in q8_0 q4_0 q4_k_m; do
        "${stock_command[@]}" llama-quantize "$1/f16.gguf" "$1/$type.gguf" "$type"
    done
}

# bench_llama_with MODELS ARG...
bench_llama_with() {
    local arguments=(-p 128 -n 32 -r 3 "${@:2}")
    [[ " $* " == *" "@(-m|--model)" "* ]] || arguments+=(-m "$1/q8_0.gguf" -m "$1/q4_0.gguf")
    PTO_DEVICE=emu "${stock_command[@]}" llama-bench --device none,PTO0 "${arguments[@]}"
    # The guest's CPU is emulated, so there only the card is worth measuring.
    ! $bench_on_card || PTO_DEVICE=$guest_card boot_guest --no-poison -- \
        "${stock_command[@]}" llama-bench --device PTO0 "${arguments[@]}"
}

# bench_llama_rows MODELS: keeps llama-bench's results and logs in build/bench/llama.
bench_llama_rows() {
    local results=$build/bench/llama
    local models=(-m "$1/f16.gguf" -m "$1/q8_0.gguf" -m "$1/q4_0.gguf" -m "$1/q4_k_m.gguf")
    # The models take turns, so that a slow spell of the machine spoils only one round of each.
    local bench=("${stock_command[@]}" llama-bench -t 1 -p 256 -r 2 -v -o jsonl
        "${models[@]}" "${models[@]}" "${models[@]}")
    rm -rf "$results"
    mkdir "$results"
    PTO_DEVICE=emu,cores=1 step "Measuring the CPU and one embedded core" \
        keep_output "$results/embedded-1" "${bench[@]}" --device none,PTO0 -n 64
    PTO_DEVICE=emu,cores=2 step "Measuring two embedded cores" \
        keep_output "$results/embedded-2" "${bench[@]}" --device PTO0 -n 0
    if $bench_on_card; then
        PTO_DEVICE=$guest_card step "Measuring one core of the card" keep_output "$results/card-1" \
            boot_guest --no-poison --card=cores=1 -- "${bench[@]}" --device PTO0 -n 64
        PTO_DEVICE=$guest_card step "Measuring two cores of the card" keep_output "$results/card-2" \
            boot_guest --no-poison --card=cores=2 -- "${bench[@]}" --device PTO0 -n 0
    fi
    "$python" -B "$top/tests/ggml/bench.py" "$results"
}

# keep_output STEM COMMAND...
keep_output() {
    "${@:2}" 2>&1 >"$1.jsonl" | tee "$1.log"
}

# For ./dev lint: takes the files that need ggml's headers out of the named array, if there are none.
configure_ggml_or_drop() {
    local -n analysed=$1
    local source pattern='^(ggml-pto|tests/ggml)/'
    grep -qE "$pattern" < <(printf '%s\n' "${analysed[@]}") || return 0
    source=$(pinned_ggml_source)
    if [[ $source ]]; then
        configure_ggml "$source"
    else
        say "Without ggml's source, its back end is checked for style and not analysed"
        mapfile -t analysed < <(printf '%s\n' "${analysed[@]}" | grep -vE "$pattern")
    fi
}
