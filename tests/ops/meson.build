# SPDX-License-Identifier: MIT
ops_harness = declare_dependency(
  link_with: [
    static_library('ops-harness', 'harness.c',
      include_directories: top_include,
      dependencies: builder_dependencies,
    ),
    builder_fixture,
  ],
  include_directories: top_include,
  dependencies: [builder_dependencies, dependency('threads')],
)

# Each name is NAME_test.c. tests/guest/ops.sh runs all that it finds on the card.
ops_tests = {}
foreach name : ['capacity', 'elements', 'grid', 'rows', 'sharing', 'stream', 'views']
  ops_tests += {name: files(name + '_test.c')}
endforeach
ops_tests += {'movement': files('movement_test.c', 'matrix/weights.c')}

subdir('matrix')

foreach name, sources : ops_tests
  test('ops-' + name,
    executable(name + '_test', sources, dependencies: ops_harness),
    env: ['PTO_DEVICE=emu,cores=3'],
    suite: 'ops',
    timeout: 300,
  )
endforeach
