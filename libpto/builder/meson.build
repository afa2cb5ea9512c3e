# SPDX-License-Identifier: MIT
libpto_sources += files(
  'builder.c',
  'commands.c',
  'defaults.c',
  'exact.c',
  'hands.c',
  'layout.c',
  'loop.c',
  'operation.c',
  'plan.c',
  'scalar.c',
  'values.c',
)
