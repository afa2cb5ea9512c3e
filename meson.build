# SPDX-License-Identifier: MIT
project('pto', 'c',
  version: '0.2.0',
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

lanes_libraries = []
foreach path, arguments : pto_lanes_paths
  lanes_libraries += static_library('pto-' + path, pto_lanes_sources,
    c_args: pto_core_arguments + arguments,
    include_directories: top_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

# The ISA and the core, as libpto's embedded backend and the tests link them.
model_library = static_library('pto-model', pto_isa_sources, pto_core_sources,
  c_args: pto_core_arguments,
  link_whole: lanes_libraries,
  include_directories: top_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
model = declare_dependency(link_with: model_library, include_directories: top_include)

subdir('libpto')
if get_option('python') == 'bundled'
  subdir('python')
  subdir_done()
endif
subdir('tools')

installed_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')
pto = executable('pto', tools_sources,
  include_directories: top_include,
  dependencies: [
    libpto, dependency('json-c'), dependency('libedit'), dependency('libudev'),
    cc.find_library('m'),
  ],
  install: true,
  install_rpath: installed_rpath,
)
meson.override_find_program('pto', pto)

# A project that embeds this one wants the library and the command alone.
if meson.is_subproject()
  subdir_done()
endif

install_data('kernel/70-pto.rules', install_dir: 'lib/udev/rules.d')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/pto', strip_directory: true)
python3 = find_program('python3', native: true)
subdir('man')
subdir('libpto/abi')
subdir('examples')
if get_option('python') == 'system'
  subdir('python')
endif

ggml_pto_sources = []
if get_option('ggml_source') != ''
  subdir('ggml-pto')
endif
if ggml_pto_sources.length() > 0
  # It links with no ggml: its ggml is that of the program that loads it.
  shared_module('ggml-pto', ggml_pto_sources,
    c_args: ggml_arguments,
    dependencies: [libpto, dependency('threads'), cc.find_library('m')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_rpath: installed_rpath,
  )
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
  if ggml_pto_sources.length() > 0
    subdir('tests/ggml')
  endif
endif
