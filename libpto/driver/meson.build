# SPDX-License-Identifier: MIT
libpto_sources += files(
  'calls.c',
  'cards.c',
  'node.c',
  'open.c',
)
