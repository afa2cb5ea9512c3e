# SPDX-License-Identifier: MIT
libpto_sources += files(
  'constants.c',
  'facts.c',
  'findings.c',
  'flow.c',
  'shared.c',
  'tiles.c',
  'validate.c',
  'walk.c',
)
