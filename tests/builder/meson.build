# SPDX-License-Identifier: MIT
builder_dependencies = [libpto, cmocka, dependency('json-c'), cc.find_library('m')]
builder_fixture = static_library('builder-fixture', 'fixture.c', 'matrix.c',
  include_directories: top_include,
  dependencies: builder_dependencies,
)

foreach name : [
  'builder', 'cause', 'control', 'debug', 'hands', 'image', 'kernels', 'operations', 'scalar',
  'validate', 'vectors',
]
  test('builder-' + name,
    executable(name + '_test', name + '_test.c',
      c_args: '-DCONFORMANCE="@0@"'.format(meson.project_source_root() / 'tests/conformance'),
      link_with: builder_fixture,
      dependencies: [builder_dependencies, model],
    ),
    env: ['PTO_DEVICE=emu'],
    suite: 'builder',
    timeout: 120,
  )
endforeach

# A sanitizer pads frames.
test('builder-stack',
  executable('stack_test', 'stack_test.c',
    c_args: '-DPLAIN_FRAMES=@0@'.format((get_option('b_sanitize') == 'none').to_int()),
    link_with: builder_fixture,
    dependencies: [builder_dependencies, model, dependency('threads')],
  ),
  suite: 'builder',
)

test('builder-memory',
  executable('memory_test', 'memory_test.c', 'fixture.c',
    dependencies: [libpto_internal, cmocka],
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup',
  ),
  suite: 'builder',
)
