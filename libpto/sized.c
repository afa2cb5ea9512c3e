/* SPDX-License-Identifier: MIT */
#include "libpto/sized.h"

#include <string.h>
#include <sys/param.h>

#include "libpto/error.h"

/* No struct will grow this far, so a larger size was never set. */
#define LARGEST 4096

static int read_size(const void *theirs, size_t oldest, const char *name, size_t *size)
{
    if (!theirs)
        return pto_fail(-EINVAL, "the struct %s is NULL", name);
    memcpy(size, theirs, sizeof(*size));
    if (*size < oldest || *size > LARGEST)
        return pto_fail(-EINVAL, "%s.struct_size is %zu; set it to the struct's sizeof", name,
                        *size);
    return 0;
}

int pto_sized_read(void *ours, size_t size, const void *theirs, size_t oldest, const char *name)
{
    const unsigned char *bytes = theirs;
    size_t given;
    int error = read_size(theirs, oldest, name, &given);

    if (error)
        return error;
    for (size_t i = size; i < given; i++) {
        if (bytes[i])
            return pto_fail(-E2BIG, "the struct %s sets a field that this libpto does not know",
                            name);
    }
    memcpy(ours, theirs, MIN(size, given));
    if (given < size)
        memset((char *)ours + given, 0, size - given);
    return 0;
}

int pto_sized_write(void *theirs, const void *ours, size_t size, size_t oldest, const char *name)
{
    size_t given;
    int error = read_size(theirs, oldest, name, &given);

    if (error)
        return error;
    memset(theirs, 0, given);
    memcpy(theirs, ours, MIN(size, given));
    memcpy(theirs, &given, sizeof(given));
    return 0;
}
