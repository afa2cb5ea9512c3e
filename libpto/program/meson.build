# SPDX-License-Identifier: MIT
libpto_sources += files(
  'explain.c',
  'file.c',
  'image_read.c',
  'image_write.c',
  'join.c',
  'listing.c',
  'origins.c',
  'program.c',
  'source.c',
  'trap_cause.c',
)
libpto_dependencies += [dependency('json-c'), dependency('libelf')]
