# SPDX-License-Identifier: MIT
subdir('numerics')
subdir('asm')
subdir('isa')
