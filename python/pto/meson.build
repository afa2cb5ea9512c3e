# SPDX-License-Identifier: MIT
# Each file is copied beside the extensions, so that the build folder can be imported.
sources = [
  '__init__.py',
  '_array.py',
  '_creation.py',
  '_device.py',
  '_dlpack.py',
  '_dtypes.py',
  '_elements.py',
  '_errors.py',
  '_functions.py',
  '_fuse.py',
  '_graph.py',
  '_indexing.py',
  '_layout.py',
  '_libpto.pyi',
  '_matrix.py',
  '_memory.py',
  '_networks.py',
  '_operators.py',
  '_protocols.pyi',
  '_queue.py',
  '_reductions.py',
  '_shapes.py',
  '_steps.py',
  '_timeline.py',
  'py.typed',
]
interpreter.install_sources(sources, subdir: 'pto')
python_package = []
foreach source : sources
  python_package += fs.copyfile(source)
endforeach

python_package += interpreter.extension_module('_libpto', bindings,
  # The code is cffi's, and only passes arguments on.
  override_options: ['optimization=1', 'debug=false'],
  c_args: '-w',
  # A bundled libpto must not stand in for the system's elsewhere in the process.
  link_args: '-Wl,--exclude-libs,ALL',
  dependencies: [libpto, interpreter.dependency()],
  install: true,
  install_rpath: get_option('python') == 'bundled' ? '' : installed_rpath,
  subdir: 'pto',
)
python_package += interpreter.extension_module('_protocols', protocols,
  dependencies: interpreter.dependency(include_type: 'system'),
  install: true,
  subdir: 'pto',
)

subdir('low')

subdir('language')

alias_target('python-package', python_package)
