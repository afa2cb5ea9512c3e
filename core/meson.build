# SPDX-License-Identifier: MIT
pto_core_sources = files(
  'cube/kernel_avx2.c',
  'cube/product.c',
  'cube/product_avx2.c',
  'numerics/arith.c',
  'numerics/array.c',
  'numerics/elementary.c',
  'numerics/fold_avx2.c',
  'numerics/format.c',
  'numerics/map_avx2.c',
  'numerics/real.c',
  'numerics/round.c',
  'numerics/vector.c',
  'queues.c',
)
