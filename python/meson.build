# SPDX-License-Identifier: MIT
# The interpreter is the native file's `python`, or else the one that runs Meson.
interpreter = import('python').find_installation(pure: false, modules: ['cffi'])
fs = import('fs')

bindings = custom_target('libpto-bindings.c',
  input: 'bindings.py',
  output: 'libpto-bindings.c',
  command: [
    interpreter, '-B', '@INPUT@', '@OUTPUT@', meson.project_source_root() / 'libpto/include',
    cc.cmd_array(),
  ],
  depend_files: libpto_headers,
)
protocols = files('buffer.c', 'dlpack.c', 'protocols.c')

subdir('pto')
