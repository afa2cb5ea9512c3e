# SPDX-License-Identifier: MIT
sources = [
  '__init__.py',
  '_constants.py',
  '_control.py',
  '_functions.py',
  '_host.py',
  '_kernel.py',
  '_memory.py',
  '_pitfalls.py',
  '_scalar.py',
  '_tile.py',
  '_trace.py',
  'ops.py',
]
interpreter.install_sources(sources, subdir: 'pto/language')
foreach source : sources
  python_package += fs.copyfile(source)
endforeach
