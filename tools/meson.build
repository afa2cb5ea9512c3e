# SPDX-License-Identifier: MIT
tools_sources = files(
  'conform/conform.c',
  'conform/report.c',
  'conform/runner.c',
  'conform/vector.c',
  'listing.c',
  'main.c',
)
