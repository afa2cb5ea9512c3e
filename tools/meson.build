# SPDX-License-Identifier: MIT
tools_sources = files(
  'conform/conform.c',
  'conform/report.c',
  'conform/runner.c',
  'conform/vector.c',
  'gemm.c',
  'info.c',
  'listing.c',
  'main.c',
  'npy.c',
  'output.c',
)
