# SPDX-License-Identifier: MIT
fs = import('fs')
ggml_source = get_option('ggml_source')
# Only a warning, so that a build folder outlives the cache that held the tree.
if not fs.is_file(ggml_source / 'src/ggml-backend-impl.h')
  warning(ggml_source, 'has no src/ggml-backend-impl.h, so the ggml back end is not built')
  subdir_done()
endif

ggml_version = []
foreach line : fs.read(ggml_source / 'CMakeLists.txt').split('\n')
  foreach part : ['MAJOR', 'MINOR', 'PATCH']
    if line.startswith('set(GGML_VERSION_' + part + ' ')
      ggml_version += line.split()[1].strip(')')
    endif
  endforeach
endforeach
if ggml_version.length() != 3
  error(ggml_source / 'CMakeLists.txt', 'does not give the version of ggml')
endif

ggml_arguments = [
  '-isystem' + ggml_source / 'include',
  '-isystem' + ggml_source / 'src',
  '-DBUILT_FOR_GGML="@0@"'.format('.'.join(ggml_version)),
]
if cc.has_header_symbol('ggml.h', 'GGML_GLU_OP_SWIGLU_CLAMP', args: ggml_arguments)
  ggml_arguments += '-DHAVE_SWIGLU_CLAMP'
endif
if cc.has_member('struct ggml_backend_dev_caps', 'mmap_support',
                 prefix: '#include <ggml-backend.h>', args: ggml_arguments)
  ggml_arguments += '-DHAVE_MMAP_SUPPORT'
endif

ggml_pto_sources = files(
  'backend.c',
  'buffer.c',
  'elements.c',
  'graphs.c',
  'images.c',
  'matrix.c',
  'memory.c',
  'movement.c',
  'operands.c',
  'registry.c',
  'rows.c',
  'translate.c',
  'weights.c',
)

executable('pto-rpc-server', 'rpc_server.c',
  c_args: [ggml_arguments, '-DGGML_LIBRARY="libggml.so.@0@"'.format(ggml_version[0])],
  dependencies: dependency('dl'),
  install: true,
)
