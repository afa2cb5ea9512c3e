/* SPDX-License-Identifier: MIT */
/* An IDX file has a big-endian header: a type, a count, and then the size of each item. */
#include "dataset.h"

#include <endian.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#define IDX_BYTES 0x800 /* plus the number of dimensions */

/* Reads at most `*count` items, which are labels if `rank` is 1 and images if it is 3. */
static void *read_items(const char *folder, const char *part, unsigned rank, size_t *count)
{
    size_t size = rank == 1 ? 1 : PIXELS;
    uint32_t header[4] = {0};
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s-%s-idx%u-ubyte.gz", folder, part,
             rank == 1 ? "labels" : "images", rank);

    gzFile file = gzopen(path, "rb");

    if (!file)
        err(1, "%s (from Debian's dataset-fashion-mnist)", path);
    if (gzfread(header, sizeof(header[0]), 1 + rank, file) != 1 + rank ||
        be32toh(header[0]) != IDX_BYTES + rank || !header[1] ||
        (rank > 1 && (be32toh(header[2]) != SIDE || be32toh(header[3]) != SIDE)))
        errx(1, "%s: this is not a file of Fashion-MNIST", path);
    if (*count > be32toh(header[1]))
        *count = be32toh(header[1]);

    void *items = calloc(*count, size);

    if (!items)
        err(1, "%s", path);
    if (gzfread(items, size, *count, file) != *count)
        errx(1, "%s: the file is truncated or damaged", path);
    gzclose(file);
    return items;
}

struct dataset dataset_read(const char *folder, const char *part, size_t limit)
{
    struct dataset dataset = {.count = limit};

    dataset.image = read_items(folder, part, 3, &dataset.count);
    dataset.label = read_items(folder, part, 1, &dataset.count);
    for (size_t i = 0; i < dataset.count; i++)
        if (dataset.label[i] >= CLASSES)
            errx(1, "%s: image %zu of %s has the label %u", folder, i, part, dataset.label[i]);
    return dataset;
}

void dataset_free(struct dataset *dataset)
{
    free(dataset->image);
    free(dataset->label);
}
