# SPDX-License-Identifier: MIT
test('asm-assemble',
  executable('assemble_test', 'assemble_test.c',
    dependencies: [model, cmocka],
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
  ),
  suite: 'asm',
)

test('asm-round-trip',
  executable('round_trip_test', 'round_trip_test.c',
    c_args: '-DCONFORMANCE="@0@"'.format(meson.project_source_root() / 'tests/conformance'),
    dependencies: [model, cmocka, dependency('json-c')],
  ),
  suite: 'asm',
  timeout: 120,
)
