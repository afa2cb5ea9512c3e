# SPDX-License-Identifier: MIT
libpto_sources += files(
  'block.c',
  'debuggee.c',
  'element.c',
  'print.c',
  'prompt.c',
  'wire.c',
)
