/* SPDX-License-Identifier: MIT */
/* Legal programs to mutate: the conformance cases that end with no fault. */
#ifndef TESTS_CORE_CORPUS_H
#define TESTS_CORE_CORPUS_H

#include "tests/core/rig.h"

#define SPECIMEN_CODE_MAX 2048

struct specimen {
    char id[64];
    unsigned pe_mask;
    uint64_t gpr[ISA_GPRS];
    uint8_t memory[CORE_PAGE_SIZE];
    uint8_t code[SPECIMEN_CODE_MAX];
    size_t size;
};

struct corpus {
    struct specimen *specimens;
    size_t count;
};

/* Adds the file's legal programs. False if it cannot be read. */
bool corpus_read(struct corpus *corpus, const char *path);

/* Deletes, repeats, swaps or corrupts a few instructions. */
void specimen_mutate(struct specimen *specimen, unsigned short seed[3]);

/* Makes the specimen the rig's next launch, with its memory and an empty Shared bank. */
void specimen_load(const struct specimen *specimen, struct rig *rig);

#endif
