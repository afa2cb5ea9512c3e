# SPDX-License-Identifier: MIT
if not python.found()
  subdir_done()
endif

foreach name : ['abi', 'files', 'headers', 'source']
  test('install-' + name, python,
    args: [pytest_arguments, files('test_' + name + '.py')],
    env: {'PTO_BUILD': meson.project_build_root()},
    suite: 'install',
    timeout: 900,
  )
endforeach
