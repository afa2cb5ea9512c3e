/* SPDX-License-Identifier: MIT */
#include "tools/json_text.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void mend(char *text, iconv_t decoder)
{
    for (size_t left = strlen(text); left;) {
        uint32_t character;
        char *out = (char *)&character;
        size_t room = sizeof(character);

        iconv(decoder, &text, &left, &out, &room);
        if (room)
            *text = '?';
    }
}

json_object *json_text(const char *text)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");

    if ((intptr_t)decoder == -1)
        return NULL;

    char *copy = strdup(text);
    json_object *string = NULL;

    if (copy) {
        mend(copy, decoder);
        string = json_object_new_string(copy);
    }
    free(copy);
    iconv_close(decoder);
    return string;
}
