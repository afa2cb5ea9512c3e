# SPDX-License-Identifier: MIT
foreach name : ['block', 'machine', 'scalar', 'tile']
  test('conform-' + name, pto,
    args: ['conform', '--device', 'emu', files(name + '.jsonl')],
    suite: 'conformance',
  )
endforeach
