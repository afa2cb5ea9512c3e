# SPDX-License-Identifier: MIT
openblas = dependency('openblas', required: get_option('tests'))
if not openblas.found()
  subdir_done()
endif

native_baselines = static_library('native-baselines', 'native.c',
  c_args: ['-march=native', '-ffp-contract=fast'],
  include_directories: top_include,
  override_options: ['optimization=3'],
)

executable('pto-bench', 'jobs.c', 'main.c', 'measure.c', 'tiles.c',
  include_directories: top_include,
  dependencies: [libpto, openblas, cc.find_library('m')],
  link_with: native_baselines,
)
