# SPDX-License-Identifier: MIT
sources = ['__init__.py', '_context.py', '_program.py', '_state.py']
interpreter.install_sources(sources, subdir: 'pto/low')
foreach source : sources
  python_package += fs.copyfile(source)
endforeach
