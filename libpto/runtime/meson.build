# SPDX-License-Identifier: MIT
libpto_sources += files(
  'buffer.c',
  'code.c',
  'context.c',
  'device.c',
  'job.c',
  'launch.c',
  'mapping.c',
  'run.c',
  'space.c',
  'state.c',
  'trace.c',
  'trap.c',
)
