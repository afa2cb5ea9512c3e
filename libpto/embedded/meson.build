# SPDX-License-Identifier: MIT
libpto_sources += files(
  'memory.c',
  'open.c',
  'pages.c',
  'schedule.c',
  'session.c',
  'task.c',
  'worker.c',
)
