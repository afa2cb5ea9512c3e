# SPDX-License-Identifier: MIT
foreach name : ['forms', 'fpatr', 'profile', 'rules']
  test('cube-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: oracle),
    suite: 'numerics',
    timeout: 300,
  )
endforeach
