# SPDX-License-Identifier: MIT
foreach name : ['attention', 'images', 'matmul', 'quantize']
  ops_tests += {name: files(name + '_test.c', 'weights.c')}
endforeach
ops_tests += {'checkpoint': files('checkpoint_test.c')}
