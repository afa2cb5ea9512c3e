/* SPDX-License-Identifier: MIT */
/* The conformance cases, as programs to run on the rig and to mutate. */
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

#define CORPUS_FILES 4

enum corpus_choice {
    CORPUS_LEGAL, /* the cases that end with no fault */
    CORPUS_ALL,
};

/* Fills one corpus from each file. False if one cannot be read. */
bool corpus_read(struct corpus corpus[CORPUS_FILES], enum corpus_choice choice);
void corpus_free(struct corpus corpus[CORPUS_FILES]);

/* For nrand48(), from PTO_TEST_SEED. */
void corpus_seed(unsigned short seed[3]);
const struct specimen *corpus_choose(const struct corpus corpus[CORPUS_FILES],
                                     unsigned short seed[3]);

/* Deletes, repeats, swaps or corrupts a few instructions. */
void specimen_mutate(struct specimen *specimen, unsigned short seed[3]);

/* Makes the specimen the rig's next launch, with its memory and an empty Shared bank. */
void specimen_load(const struct specimen *specimen, struct rig *rig);

#endif
