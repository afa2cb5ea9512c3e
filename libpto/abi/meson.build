# SPDX-License-Identifier: MIT
run_target('update-abi', command: [
  python3, files('abi.py'), '--update', libpto_shared,
  meson.project_source_root() / 'libpto/include', meson.current_source_dir(),
])
