# SPDX-License-Identifier: MIT
libpto_sources += files('dtype.c', 'program.c')
