# SPDX-License-Identifier: MIT
guide_source = custom_target('guide.c',
  input: meson.project_source_root() / 'docs/guide.md',
  output: 'guide.c',
  command: [find_program('sed'), '-n', '/^```c$/,/^```$/{/^```/!p}', '@INPUT@'],
  capture: true,
)

test('examples', find_program('run.sh'),
  args: meson.project_build_root(),
  depends: [examples, executable('guide', guide_source, dependencies: libpto)],
  env: ['PTO_DEVICE=emu'],
  suite: 'examples',
  timeout: 300,
)

if python.found()
  test('examples-llama', python,
    args: [pytest_arguments, files('test_llama.py')],
    env: {'PTO_LLAMA': llama.full_path()},
    depends: llama,
    suite: 'examples',
    timeout: 300,
  )
endif
