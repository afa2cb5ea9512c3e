# SPDX-License-Identifier: MIT
runtime_fixture = static_library('runtime-fixture', 'runtime.c',
  include_directories: top_include,
  link_with: builder_fixture,
  dependencies: [libpto, cmocka],
)

foreach name : ['atomic', 'buffer', 'device', 'embedded', 'job', 'launch', 'threads', 'trap']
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
