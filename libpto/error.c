/* SPDX-License-Identifier: MIT */
#include "libpto/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <pto/base.h>

static _Thread_local char last_error[PTO_ERROR_MAX] = "no error";

const char *pto_last_error(void)
{
    return last_error;
}

void pto_set_error(const char *format, ...)
{
    char sentence[PTO_ERROR_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sentence, sizeof(sentence), format, arguments);
    va_end(arguments);
    memcpy(last_error, sentence, strlen(sentence) + 1);
}
