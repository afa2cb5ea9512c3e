# SPDX-License-Identifier: MIT
oracle_dependencies = [model, upstream, dependency('mpfr'), dependency('gmp'), cc.find_library('m')]
oracle = declare_dependency(
  link_with: static_library('oracle', 'block.c', 'oracle.c', 'sample.c', 'vectors.c',
    dependencies: oracle_dependencies,
  ),
  dependencies: oracle_dependencies,
)

foreach name : ['array', 'float', 'integer', 'profile']
  test('numerics-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: oracle),
    suite: 'numerics',
    timeout: 300,
  )
endforeach
