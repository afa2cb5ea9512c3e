# SPDX-License-Identifier: MIT
# Only clang links these: ./dev fuzz builds them in a folder of its own.
# Each has its source in NAME.c, its seeds in seeds/NAME/ and, if it likes, words in NAME.dict.
fuzz_dependencies = {
  'assemble': [model],
  'capture': [libpto_internal],
  'dump': [libpto_internal],
  'image': [libpto_internal],
  'npy': [declare_dependency(
    sources: files('../../tools/npy.c'),
    include_directories: top_include,
    dependencies: cc.find_library('m'),
  )],
  'program': [rig],
  'state': [rig],
  'validator': [declare_dependency(sources: files('tape.c')), rig, libpto_internal],
}

fuzzers = []
foreach name, dependencies : fuzz_dependencies
  fuzzers += executable(name, name + '.c',
    dependencies: dependencies,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
alias_target('fuzzers', fuzzers)

# This one needs no fuzzer, and without the sanitizers it gets much further in its time.
test('validator-against-core',
  executable('seeded', 'seeded.c', 'validator.c',
    dependencies: [fuzz_dependencies['validator'], cmocka],
  ),
  suite: 'builder',
  timeout: 300,
)
