# SPDX-License-Identifier: MIT
libpto_sources += files(
  'buffer.c',
  'code.c',
  'context.c',
  'device.c',
  'held.c',
  'job.c',
  'launch.c',
  'mapping.c',
  'pause.c',
  'relay.c',
  'run.c',
  'space.c',
  'state.c',
  'submit.c',
  'trace.c',
  'trap.c',
)
