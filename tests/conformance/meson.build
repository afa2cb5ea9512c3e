# SPDX-License-Identifier: MIT
# A host that lacks a path runs its best one instead.
foreach name : ['block', 'machine', 'scalar', 'tile']
  foreach path : ['plain'] + pto_lanes_paths.keys()
    test('conform-@0@-@1@'.format(name, path), pto,
      args: ['conform', '--device', 'emu', files(name + '.jsonl')],
      env: {'PTO_VECTOR_PATH': path},
      suite: 'conformance',
    )
  endforeach
endforeach
