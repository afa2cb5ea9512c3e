# SPDX-License-Identifier: MIT
runtime_fixture = static_library('runtime-fixture', 'runtime.c',
  include_directories: top_include,
  link_with: builder_fixture,
  dependencies: [libpto, cmocka],
)

foreach name : ['buffer', 'device', 'job', 'launch', 'trap']
  test('libpto-' + name,
    executable(name + '_test', name + '_test.c',
      include_directories: top_include,
      link_with: runtime_fixture,
      dependencies: [libpto, cmocka, dependency('threads')],
    ),
    env: ['PTO_DEVICE=emu'],
    suite: 'libpto',
  )
endforeach
