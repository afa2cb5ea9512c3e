# SPDX-License-Identifier: MIT
# Debian's own Python, since another on the PATH would not see Debian's NumPy.
python = import('python').find_installation('/usr/bin/python3',
  modules: ['numpy', 'pytest'],
  required: get_option('tests'),
)
if not python.found()
  subdir_done()
endif

fmaf_gemm = shared_module('fmaf_gemm', 'fmaf_gemm.c',
  dependencies: cc.find_library('m'),
  override_options: ['optimization=3', 'b_sanitize=none'],
)

# For tests/guest/gemm.sh.
custom_target('gemm-cases',
  input: ['gemm_cases.py', fmaf_gemm],
  output: 'gemm-cases',
  command: [python, '@INPUT@', '@OUTPUT@'],
  build_by_default: true,
)

foreach name : ['conform', 'doctor', 'dump', 'gemm', 'manual', 'output', 'run', 'translate']
  test('command-' + name, python,
    args: [pytest_arguments, files('test_' + name + '.py')],
    env: {'PTO': pto.full_path(), 'FMAF_GEMM': fmaf_gemm.full_path()},
    depends: [pto, fmaf_gemm],
    suite: 'command',
    timeout: 300,
  )
endforeach
