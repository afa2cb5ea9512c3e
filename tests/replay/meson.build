# SPDX-License-Identifier: MIT
scenes = executable('scenes', 'scenes.c', include_directories: top_include, dependencies: libpto)

if not python.found()
  subdir_done()
endif

foreach name : ['capture', 'replay', 'vectors']
  test('replay-' + name, python,
    args: [pytest_arguments, files('test_' + name + '.py')],
    env: {'PTO': pto.full_path()},
    depends: [pto, scenes, llama],
    suite: 'replay',
    timeout: 600,
  )
endforeach
