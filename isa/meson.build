# SPDX-License-Identifier: MIT
pto_isa_sources = files(
  'block_decode.c',
  'dtype.c',
  'form_decode.c',
  'form_fields.c',
  'form_table.c',
  'header.c',
  'layout.c',
  'operation.c',
  'ops/cube.c',
  'ops/cube_fpatr.c',
  'ops/transfer.c',
  'rule.c',
  'scalar.c',
  'state.c',
  'tile.c',
)
