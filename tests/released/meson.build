# SPDX-License-Identifier: MIT
shared_module('hook', 'hook.c', name_prefix: '', dependencies: cmocka)

test('released-files',
  executable('stored_test', 'stored_test.c',
    c_args: '-DSTORED="@0@"'.format(meson.current_source_dir()),
    include_directories: top_include,
    link_with: builder_fixture,
    dependencies: [libpto, cmocka],
  ),
  suite: 'released',
)

if python.found()
  test('released-excuses', python,
    args: [pytest_arguments, files('test_excuses.py')],
    suite: 'released',
  )
endif
