# SPDX-License-Identifier: MIT
rig_dependencies = [model, dependency('threads')]
rig = declare_dependency(
  link_with: static_library('rig', 'rig.c', 'snapshot.c', dependencies: rig_dependencies),
  dependencies: rig_dependencies,
)
scene = declare_dependency(
  link_with: static_library('scene', 'scene.c', dependencies: [rig, cmocka]),
  dependencies: [rig, cmocka],
)

foreach name : [
  'adr_0075', 'adr_0076', 'backlog', 'code', 'memory', 'pause', 'state', 'transactions', 'traps',
]
  test('core-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      c_args: '-DSTATE_V1="@0@"'.format(meson.current_source_dir() / 'state-v1.bin'),
      dependencies: scene,
    ),
    suite: 'core',
    timeout: 120,
  )
endforeach

corpus = declare_dependency(
  link_with: static_library('corpus', 'corpus.c',
    c_args: '-DCONFORMANCE="@0@"'.format(meson.project_source_root() / 'tests/conformance'),
    dependencies: [rig, dependency('json-c')],
  ),
  dependencies: scene,
)

foreach name, needs : {'interruptions': [], 'properties': [libpto], 'stack': []}
  test('core-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [corpus, needs]),
    suite: 'core',
    timeout: 300,
  )
endforeach
