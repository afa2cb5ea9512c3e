# SPDX-License-Identifier: MIT
pto_isa_sources = files(
  'dtype.c',
  'rule.c',
  'state.c',
  'tile.c',
)
