# SPDX-License-Identifier: MIT
# Static, since a privileged program would not find the build's shared library.
debug_application = executable('application', 'application.c',
  link_with: libpto_static,
  include_directories: libpto_include,
  dependencies: libpto_dependencies,
)

if python.found()
  foreach name : ['application', 'commands', 'guide', 'terminal', 'values']
    test('debug-' + name, python,
      args: [pytest_arguments, files('test_' + name + '.py')],
      env: {'PTO': pto.full_path(), 'PTO_APPLICATION': debug_application.full_path()},
      depends: [pto, debug_application],
      suite: 'debug',
      timeout: 300,
    )
  endforeach
endif
