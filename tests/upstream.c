/* SPDX-License-Identifier: MIT */
#include "tests/upstream.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

json_object *upstream_open(const char *name)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s", getenv("PTO_UPSTREAM") ?: DEFAULT_UPSTREAM, name);
    if (access(path, F_OK)) {
        print_message("%s is absent; set PTO_UPSTREAM to the catalogs' folder\n", path);
        skip();
    }

    json_object *catalog = json_object_from_file(path);

    if (!catalog)
        fail_msg("%s", json_util_get_last_err());
    return catalog;
}
