# SPDX-License-Identifier: MIT
pto_isa_sources = files(
  'dtype.c',
)
