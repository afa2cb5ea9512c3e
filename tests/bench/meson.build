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

pto_bench = executable('pto-bench',
  'blas.c', 'fresh.c', 'jobs.c', 'main.c', 'measure.c', 'operations.c', 'products.c', 'python.c', 'sharing.c',
  'suspend.c', 'tensors.c', 'tiles.c', llama_model,
  c_args: [
    '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  ],
  include_directories: top_include,
  dependencies: [
    libpto, model, cc.find_library('m'), dependency('dl'),
    # blas.c loads it, once it has chosen a kernel.
    openblas.partial_dependency(compile_args: true, includes: true),
  ],
  link_with: native_baselines,
)

if python.found()
  test('bench-baseline', python,
    args: [pytest_arguments, files('test_baseline.py')],
    env: {'PTO_BENCH': pto_bench.full_path()},
    depends: pto_bench,
    suite: 'bench',
    timeout: 300,
  )
endif
