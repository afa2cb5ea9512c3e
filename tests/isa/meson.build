# SPDX-License-Identifier: MIT
test('isa-form', executable('form_test', 'form_test.c', dependencies: [model, cmocka]), suite: 'isa')

# The published catalogs are not a part of the project. Without them this test is skipped.
test('isa-form-catalog',
  executable('form_catalog_test', 'form_catalog_test.c', dependencies: [model, upstream]),
  suite: 'isa',
)
