/* SPDX-License-Identifier: MIT */
/* Reads arbitrary bytes as a .npy file. What is read must survive being written and read again. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tools/npy.h"

#define ELEMENTS_MAX 65536

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the elements to free, or NULL. */
static void *load(const void *bytes, size_t size, bool as_floats, struct npy_array *array)
{
    FILE *stream = fmemopen((void *)bytes, size, "rb");
    struct npy_file file;
    void *data = NULL;

    if (npy_read_header(&file, stream) && file.array.count <= ELEMENTS_MAX) {
        *array = file.array;
        data = malloc(array->count * (as_floats ? sizeof(float) : array->item_size));
        if (!(as_floats ? npy_read_floats(&file, data) : npy_read_data(&file, data))) {
            free(data);
            data = NULL;
        }
    }
    fclose(stream);
    return data;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct npy_array array, again;
    char *written;
    size_t length;

    free(load(data, size, true, &array));

    void *elements = load(data, size, false, &array);

    if (!elements)
        return 0;

    FILE *stream = open_memstream(&written, &length);

    npy_write(stream, &array, elements);
    fclose(stream);

    void *reread = load(written, length, false, &again);

    if (!reread || again.rank != array.rank || again.count != array.count ||
        memcmp(reread, elements, array.count * array.item_size) != 0)
        abort();
    free(reread);
    free(written);
    free(elements);
    return 0;
}
