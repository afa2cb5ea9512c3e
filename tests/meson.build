# SPDX-License-Identifier: MIT
subdir('numerics')
subdir('cube')
subdir('asm')
subdir('isa')
