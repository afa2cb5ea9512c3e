# SPDX-License-Identifier: MIT
subdir('numerics')
