# SPDX-License-Identifier: MIT
subdir('core')
subdir('numerics')
subdir('cube')
subdir('asm')
subdir('isa')
