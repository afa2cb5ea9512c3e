# SPDX-License-Identifier: MIT
pto_core_sources = files(
  'queues.c',
)
