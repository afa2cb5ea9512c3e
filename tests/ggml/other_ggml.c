/* SPDX-License-Identifier: MIT */
/* Preloaded, this makes a program's ggml pass for another version. */
#include <stdlib.h>

#include <ggml.h>

const char *ggml_version(void)
{
    return getenv("OTHER_GGML_VERSION");
}
