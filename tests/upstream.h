/* SPDX-License-Identifier: MIT */
/* The ISA's published catalogs, which are not a part of the project. */
#ifndef TESTS_UPSTREAM_H
#define TESTS_UPSTREAM_H

#include <json.h>

/* Reads a catalog from $PTO_UPSTREAM or from beside the checkout, or skips the cmocka test. */
json_object *upstream_open(const char *name);

#endif
