# SPDX-License-Identifier: MIT
foreach name : ['chain', 'float', 'memory', 'system']
  test('scalar-' + name,
    executable(name + '_test', name + '_test.c',
      # The host's arithmetic is the reference, in each rounding mode.
      c_args: '-frounding-math',
      dependencies: [rig, cmocka, cc.find_library('m')],
    ),
    suite: 'scalar',
    timeout: 120,
  )
endforeach
