# SPDX-License-Identifier: MIT
libpto_sources += files(
  'borrowed.c',
  'context.c',
  'core.c',
  'job.c',
  'memory.c',
  'open.c',
  'pages.c',
  'schedule.c',
)
