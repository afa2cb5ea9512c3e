# SPDX-License-Identifier: MIT
libpto_sources += files(
  'file.c',
  'jobs.c',
  'memory.c',
  'read.c',
)

# Only its header is used, so that an application has no further library to install or link.
xxhash_header = dependency('libxxhash').partial_dependency(compile_args: true)
