# SPDX-License-Identifier: MIT
libpto_sources += files('program.c')
