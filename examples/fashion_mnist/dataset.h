/* SPDX-License-Identifier: MIT */
/* Fashion-MNIST, by Han Xiao, Kashif Rasul and Roland Vollgraf of Zalando Research. */
#ifndef EXAMPLES_FASHION_MNIST_DATASET_H
#define EXAMPLES_FASHION_MNIST_DATASET_H

#include <stddef.h>
#include <stdint.h>

enum {
    SIDE = 28,
    PIXELS = SIDE * SIDE,
    CLASSES = 10
};

struct dataset {
    size_t count;
    uint8_t (*image)[PIXELS];
    uint8_t *label;
};

/* Reads at most `limit` images of the part "train" or "t10k". Exits if it cannot. */
struct dataset dataset_read(const char *folder, const char *part, size_t limit);
void dataset_free(struct dataset *dataset);

#endif
