# SPDX-License-Identifier: MIT
libpto_sources += files(
  'calls.c',
  'cards.c',
  'open.c',
)
