# SPDX-License-Identifier: MIT
libpto_sources += files(
  'crew.c',
  'elements.c',
  'emit.c',
  'event.c',
  'functions.c',
  'graph.c',
  'library.c',
  'map.c',
  'overlap.c',
  'program.c',
  'step.c',
  'stream.c',
  'tensor.c',
  'view.c',
)

subdir('matrix')
