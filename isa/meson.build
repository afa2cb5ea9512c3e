# SPDX-License-Identifier: MIT
pto_isa_sources = files(
  'dtype.c',
  'form_decode.c',
  'form_fields.c',
  'form_table.c',
  'ops/cube.c',
  'ops/cube_fpatr.c',
  'rule.c',
  'scalar.c',
  'state.c',
  'tile.c',
)
