# SPDX-License-Identifier: MIT
libpto_sources += files(
  'attention.c',
  'elementwise.c',
  'gemm.c',
  'launch.c',
  'normalize.c',
  'operands.c',
  'transpose.c',
)
libpto_dependencies += cc.find_library('m')
