# SPDX-License-Identifier: MIT
foreach name : ['gmp', 'mpfr']
  if not dependency(name, required: get_option('tests')).found()
    subdir_done()
  endif
endforeach

upstream_dependencies = [cmocka, dependency('json-c')]
upstream = declare_dependency(
  link_with: static_library('upstream', 'upstream.c',
    c_args: '-DDEFAULT_UPSTREAM="@0@"'.format(meson.project_source_root() / '../shared/isa/upstream'),
    dependencies: upstream_dependencies,
    include_directories: top_include,
  ),
  dependencies: upstream_dependencies,
)

pytest_arguments = ['-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider']

subdir('core')
subdir('numerics')
subdir('tiles')
subdir('cube')
subdir('asm')
subdir('isa')
subdir('scalar')
subdir('builder')
subdir('ops')
subdir('conformance')
subdir('fuzz')
subdir('tools')
subdir('debug')
subdir('examples')
subdir('replay')
subdir('install')
subdir('bench')
subdir('libpto')
subdir('released')
