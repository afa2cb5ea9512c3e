# SPDX-License-Identifier: MIT
project('pto', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'optimization=3', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  # A contracted multiply and add would round once where the ISA rounds twice.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wformat=2', '-Wmissing-prototypes', '-Wredundant-decls', '-Wshadow', '-Wstrict-prototypes',
    '-Wundef', '-Wvla', '-Wwrite-strings', '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)
top_include = include_directories('.')

subdir('isa')
subdir('core')

# The ISA and the core, as libpto's embedded backend and the tests link them.
model_library = static_library('pto-model', pto_isa_sources, pto_core_sources,
  c_args: pto_core_arguments,
  include_directories: top_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
model = declare_dependency(link_with: model_library, include_directories: top_include)

subdir('libpto')
subdir('tools')

pto = executable('pto', tools_sources,
  include_directories: top_include,
  dependencies: [libpto, dependency('json-c'), dependency('libudev'), cc.find_library('m')],
  install: true,
)

subdir('examples')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
