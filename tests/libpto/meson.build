# SPDX-License-Identifier: MIT
runtime_fixture = static_library('runtime-fixture', 'runtime.c',
  include_directories: top_include,
  link_with: builder_fixture,
  dependencies: [libpto, cmocka, dependency('threads')],
)

foreach name : [
  'address', 'atomic', 'buffer', 'dependency', 'device', 'embedded', 'fork', 'import', 'job',
  'launch', 'pause', 'random', 'removal', 'share', 'stack', 'states', 'threads', 'trap', 'wrap',
]
  test('libpto-' + name,
    executable(name + '_test', name + '_test.c',
      include_directories: top_include,
      link_with: runtime_fixture,
      dependencies: [libpto, cmocka, libpto_dependencies, cc.find_library('m')],
    ),
    env: ['PTO_DEVICE=emu'],
    suite: 'libpto',
    timeout: 120,
  )
endforeach

test('libpto-space',
  executable('space_test', 'space_test.c', '../../libpto/runtime/space.c',
    include_directories: top_include,
    link_with: builder_fixture,
    dependencies: [libpto, cmocka],
  ),
  suite: 'libpto',
  timeout: 120,
)
