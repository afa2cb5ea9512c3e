# SPDX-License-Identifier: MIT
# ./dev test ggml links this with the ggml that it builds.
static_library('backend-test', 'backend_test.c',
  c_args: ggml_arguments,
  dependencies: cmocka,
  build_by_default: false,
)
shared_module('other-ggml', 'other_ggml.c', c_args: ggml_arguments, build_by_default: false)
