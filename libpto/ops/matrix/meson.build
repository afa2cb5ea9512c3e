# SPDX-License-Identifier: MIT
libpto_sources += files(
  'attention.c',
  'batch.c',
  'coded.c',
  'encode.c',
  'flash.c',
  'formats.c',
  'images.c',
  'matmul.c',
  'pack.c',
  'packed.c',
  'packed_terms.c',
  'patches.c',
  'product.c',
  'quantize.c',
  'round.c',
  'terms.c',
)
