# SPDX-License-Identifier: MIT
script_dependencies = [rig, cmocka, cc.find_library('m')]
tile_script = declare_dependency(
  link_with: static_library('script', 'script.c', dependencies: script_dependencies),
  dependencies: script_dependencies,
)

foreach name : ['bounds', 'bulk', 'catalog', 'float', 'gather', 'layouts', 'rearrange', 'rules']
  test('tiles-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [tile_script, upstream]),
    suite: 'tiles',
    timeout: 120,
  )
endforeach

test('tiles-manual',
  executable('test_manual', 'test_manual.c', dependencies: tile_script),
  args: meson.project_source_root() / 'docs/isa.md',
  suite: 'tiles',
)
