# SPDX-License-Identifier: MIT
libpto_headers = files(
  'include/pto/base.h',
  'include/pto/buffer.h',
  'include/pto/builder.h',
  'include/pto/capture.h',
  'include/pto/context.h',
  'include/pto/debug.h',
  'include/pto/device.h',
  'include/pto/dump.h',
  'include/pto/elements.h',
  'include/pto/grid.h',
  'include/pto/images.h',
  'include/pto/isa.h',
  'include/pto/job.h',
  'include/pto/kernels.h',
  'include/pto/lines.h',
  'include/pto/matrix.h',
  'include/pto/movement.h',
  'include/pto/operations.h',
  'include/pto/program.h',
  'include/pto/pto.h',
  'include/pto/rows.h',
  'include/pto/state.h',
  'include/pto/stream.h',
  'include/pto/tensor.h',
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
subdir('capture')
subdir('debug')
subdir('driver')
subdir('embedded')
subdir('kernels')
subdir('ops')
subdir('program')
subdir('runtime')
subdir('validate')

libpto_include = include_directories('include')
libpto_map = meson.current_source_dir() / 'libpto.map'

# Both libraries are made of these objects.
libpto_objects = static_library('pto-internal', libpto_sources,
  c_args: '-DPTO_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [top_include, libpto_include],
  dependencies: [libpto_dependencies, xxhash_header],
  link_whole: model_library,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# A wheel has libpto inside its extension, and installs nothing else.
if get_option('python') == 'bundled'
  libpto = declare_dependency(link_with: libpto_objects, include_directories: libpto_include)
  subdir_done()
endif

libpto_shared = shared_library('pto',
  link_whole: libpto_objects,
  dependencies: libpto_dependencies,
  link_args: '-Wl,--version-script=' + libpto_map,
  link_depends: libpto_map,
  version: meson.project_version(),
  install: true,
)

# In an archive a hidden symbol still clashes with an application's. In one object it can be local.
libpto_joined = custom_target('pto-joined.o',
  input: libpto_objects,
  output: 'pto-joined.o',
  command: [
    cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@',
    # objcopy cannot change the symbols of code that link-time optimisation has yet to generate.
    get_option('b_lto') ? '-flto' : [],
    cc.get_id() == 'gcc' ? '-flinker-output=nolto-rel' : [],
    '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive',
  ],
)
libpto_static = static_library('pto',
  custom_target('pto.o',
    input: libpto_joined,
    output: 'pto.o',
    command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
  ),
  dependencies: libpto_dependencies,
  install: true,
)

install_headers(libpto_headers, subdir: 'pto')
import('pkgconfig').generate(libpto_shared,
  description: 'Build and run programs for the PTO tile accelerator',
  libraries_private: libpto_dependencies,
)

# The public interface, as an application has it.
libpto = declare_dependency(
  link_with: get_option('default_library') == 'static' ? libpto_static : libpto_shared,
  include_directories: libpto_include,
)
meson.override_dependency('pto', libpto)

# With the hidden symbols and the private headers too, for tests.
libpto_internal = declare_dependency(
  link_with: libpto_objects,
  include_directories: [top_include, libpto_include],
  dependencies: libpto_dependencies,
)
