# SPDX-License-Identifier: MIT
libpto_headers = files(
  'include/pto/base.h',
  'include/pto/buffer.h',
  'include/pto/builder.h',
  'include/pto/context.h',
  'include/pto/device.h',
  'include/pto/dump.h',
  'include/pto/isa.h',
  'include/pto/job.h',
  'include/pto/kernels.h',
  'include/pto/operations.h',
  'include/pto/program.h',
  'include/pto/pto.h',
  'include/pto/state.h',
  'include/pto/trace.h',
  'include/pto/trap.h',
  'include/pto/validate.h',
)

libpto_sources = files(
  'dump.c',
  'error.c',
  'isa.c',
  'sized.c',
)

libpto_dependencies = [
  dependency('libdrm'),
  dependency('libudev'),
  dependency('threads'),
]

subdir('builder')
subdir('driver')
subdir('embedded')
subdir('kernels')
subdir('program')
subdir('runtime')
subdir('validate')

libpto_include = include_directories('include')
libpto_map = meson.current_source_dir() / 'libpto.map'

libpto_libraries = both_libraries('pto', libpto_sources,
  c_args: '-DPTO_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [top_include, libpto_include],
  dependencies: libpto_dependencies,
  link_whole: model_library,
  link_args: '-Wl,--version-script=' + libpto_map,
  link_depends: libpto_map,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
install_headers(libpto_headers, subdir: 'pto')

# The public interface, as an application has it.
libpto = declare_dependency(
  link_with: libpto_libraries.get_shared_lib(),
  include_directories: libpto_include,
)

# With the hidden symbols and the private headers too, for tests.
libpto_internal = declare_dependency(
  link_with: libpto_libraries.get_static_lib(),
  include_directories: [top_include, libpto_include],
  dependencies: libpto_dependencies,
)
