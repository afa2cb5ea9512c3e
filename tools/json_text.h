/* SPDX-License-Identifier: MIT */
/* Text for JSON, which must be UTF-8 although a file's name may be any bytes. */
#ifndef TOOLS_JSON_TEXT_H
#define TOOLS_JSON_TEXT_H

#include <json.h>

/* A string with a '?' for each byte that is not UTF-8. NULL if out of memory. */
json_object *json_text(const char *text);

#endif
