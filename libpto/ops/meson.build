# SPDX-License-Identifier: MIT
libpto_sources += files(
  'crew.c',
  'elements.c',
  'emit.c',
  'event.c',
  'functions.c',
  'graph.c',
  'grid.c',
  'indexed.c',
  'library.c',
  'map.c',
  'movement.c',
  'overlap.c',
  'program.c',
  'rope.c',
  'rows.c',
  'sort.c',
  'step.c',
  'stream.c',
  'strip.c',
  'tensor.c',
  'view.c',
)

subdir('matrix')
