/* SPDX-License-Identifier: MIT */
#include "tests/core/corpus.h"

#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/form.h"

static const char *text_of(json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key));
}

static size_t unhex(const char *hex, uint8_t *bytes)
{
    size_t size = strlen(hex) / 2;

    for (size_t i = 0; i < size; i++)
        bytes[i] = strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return size;
}

static void add_case(struct corpus *corpus, json_object *vector, enum corpus_choice choice)
{
    json_object *memory = json_object_object_get(vector, "mem");

    if (choice == CORPUS_LEGAL &&
        strcmp(text_of(json_object_object_get(vector, "expect"), "fault"), "none") != 0)
        return;
    corpus->specimens = reallocarray(corpus->specimens, ++corpus->count, sizeof(struct specimen));
    if (!corpus->specimens || strlen(text_of(vector, "code")) > SPECIMEN_CODE_MAX)
        abort();

    struct specimen *specimen = &corpus->specimens[corpus->count - 1];

    *specimen = (struct specimen){
        .pe_mask = strcmp(text_of(vector, "pes"), "1") == 0 ? ISA_PE_BIT(0) : ISA_ALL_PES};
    snprintf(specimen->id, sizeof(specimen->id), "%s", text_of(vector, "id"));
    specimen->size = unhex(text_of(vector, "code"), specimen->code);
    json_object_object_foreach(json_object_object_get(vector, "gpr"), gpr, value)
        specimen->gpr[strtoul(gpr, NULL, 10)] = strtoull(json_object_get_string(value), NULL, 16);
    for (size_t i = 0; i < json_object_array_length(memory); i++) {
        json_object *part = json_object_array_get_idx(memory, i);

        unhex(text_of(part, "hex"), specimen->memory + strtoul(text_of(part, "addr"), NULL, 16));
    }
}

static bool read_file(struct corpus *corpus, const char *path, enum corpus_choice choice)
{
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t size = 0;

    if (!file)
        return false;
    while (getline(&line, &size, file) > 1) {
        json_object *vector = json_tokener_parse(line);

        add_case(corpus, vector, choice);
        json_object_put(vector);
    }
    free(line);
    return fclose(file) == 0;
}

bool corpus_read(struct corpus corpus[CORPUS_FILES], enum corpus_choice choice)
{
    static const char *const paths[CORPUS_FILES] = {
        CONFORMANCE "/block.jsonl",
        CONFORMANCE "/machine.jsonl",
        CONFORMANCE "/scalar.jsonl",
        CONFORMANCE "/tile.jsonl",
    };

    for (unsigned i = 0; i < CORPUS_FILES; i++) {
        corpus[i] = (struct corpus){0};
        if (!read_file(&corpus[i], paths[i], choice))
            return false;
    }
    return true;
}

void corpus_free(struct corpus corpus[CORPUS_FILES])
{
    for (unsigned i = 0; i < CORPUS_FILES; i++)
        free(corpus[i].specimens);
}

void corpus_seed(unsigned short seed[3])
{
    const char *given = getenv("PTO_TEST_SEED");
    unsigned long number = given ? strtoul(given, NULL, 0) : 1;

    seed[0] = 0;
    seed[1] = number;
    seed[2] = number >> 16;
}

const struct specimen *corpus_choose(const struct corpus corpus[CORPUS_FILES],
                                     unsigned short seed[3])
{
    const struct corpus *file = &corpus[nrand48(seed) % CORPUS_FILES];

    return &file->specimens[nrand48(seed) % file->count];
}

struct span {
    size_t start, length;
};

static struct span any_instruction(const struct specimen *specimen, unsigned short seed[3])
{
    size_t offset = nrand48(seed) % specimen->size;
    struct span span = {0, 0};
    struct isa_insn insn;

    while (span.start + span.length <= offset) {
        span.start += span.length;
        span.length = specimen->size - span.start;
        if (isa_decode(specimen->code + span.start, span.length, &insn) != ISA_DECODE_TRUNCATED)
            span.length = insn.length;
    }
    return span;
}

static void splice(struct specimen *specimen, struct span old, const uint8_t *bytes, size_t length)
{
    uint8_t *at = specimen->code + old.start;

    memmove(at + length, at + old.length, specimen->size - old.start - old.length);
    memcpy(at, bytes, length);
    specimen->size += length - old.length;
}

void specimen_mutate(struct specimen *specimen, unsigned short seed[3])
{
    for (long count = 1 + nrand48(seed) % 2; count && specimen->size; count--) {
        struct span here = any_instruction(specimen, seed), other = any_instruction(specimen, seed);
        uint8_t copy[ISA_MAX_LENGTH];

        memcpy(copy, specimen->code + other.start, other.length);
        switch (nrand48(seed) % 6) {
        case 0:
            splice(specimen, here, copy, 0);
            break;
        case 1:
            splice(specimen, (struct span){here.start, 0}, copy, other.length);
            break;
        case 2:
            splice(specimen, here, copy, other.length);
            break;
        default: {
            /* Above the opcode's low bits, a flip mostly changes an operand. */
            size_t bit = 6 + nrand48(seed) % (8 * here.length - 6);

            specimen->code[here.start + bit / 8] ^= 1 << bit % 8;
        }
        }
    }
}

void specimen_load(const struct specimen *specimen, struct rig *rig)
{
    rig_load_code(rig, specimen->code, specimen->size);
    memset(rig->code_rights, RIG_EXEC, sizeof(rig->code_rights));
    memset(rig->data_rights + 1, 0, sizeof(rig->data_rights) - 1);
    memcpy(rig->data, specimen->memory, sizeof(specimen->memory));
    for (unsigned gpr = 0; gpr < ISA_GPRS; gpr++)
        rig_set(rig, gpr, specimen->gpr[gpr]);
    rig->launch.pe_mask = specimen->pe_mask;
    rig->launch.clear_shared = true;
}
