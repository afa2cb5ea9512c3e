/* SPDX-License-Identifier: MIT */
/* Writes a case in the form that vector.c reads. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/conform/vector.h"
#include "tools/json_text.h"

/* Changed bytes that are no further apart than this go in one run. */
#define RUN_GAP 32

/* Every allocation of json-c can fail, so failures are gathered and looked at once. */
struct writer {
    const struct vector *vector;
    bool failed;
};

/* Adds `value` to an object or, with no key, to an array. Returns `value`, or NULL. */
static json_object *add(struct writer *writer, json_object *parent, const char *key,
                        json_object *value)
{
    if (parent && value &&
        !(key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value)))
        return value;
    json_object_put(value);
    writer->failed = true;
    return NULL;
}

static json_object *new_number(uint64_t value)
{
    char text[24];

    snprintf(text, sizeof(text), "0x%" PRIx64, value);
    return json_object_new_string(text);
}

static json_object *new_hex(const uint8_t *bytes, size_t size)
{
    char *text = calloc(2 * size + 1, 1);
    json_object *hex;

    if (!text)
        return NULL;
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    hex = json_object_new_string(text);
    free(text);
    return hex;
}

/* Only what differs from `before`, or with NULL from zero, is written; here and in add_memory(). */
static void add_gprs(struct writer *writer, json_object *parent, const uint64_t (*gpr)[PTO_GPRS],
                     const uint64_t (*before)[PTO_GPRS])
{
    bool alone = writer->vector->pe_mask != PTO_ALL_PES;
    json_object *each = alone ? parent : add(writer, parent, "pe_gpr", json_object_new_array());

    for (unsigned pe = 0; pe < (alone ? 1 : PTO_PES); pe++) {
        json_object *own = add(writer, each, alone ? "gpr" : NULL, json_object_new_object());

        for (unsigned i = 0; i < PTO_GPRS; i++) {
            char key[8];

            snprintf(key, sizeof(key), "%u", i);
            if (gpr[pe][i] != (before ? before[pe][i] : 0))
                add(writer, own, key, new_number(gpr[pe][i]));
        }
    }
}

static void add_runs(struct writer *writer, json_object *runs, const struct region *region,
                     const uint8_t *memory, const uint8_t *before)
{
    size_t limit = region->offset + region->size;

    for (size_t start = region->offset, end; start < limit; start = end) {
        json_object *run;

        end = start + 1;
        if (memory[start] == (before ? before[start] : 0))
            continue;
        for (size_t at = end; at < limit && at < end + RUN_GAP; at++) {
            if (memory[at] != (before ? before[at] : 0))
                end = at + 1;
        }
        run = add(writer, runs, NULL, json_object_new_object());
        add(writer, run, "addr", new_number(region->address + start - region->offset));
        add(writer, run, "hex", new_hex(memory + start, end - start));
    }
}

static void add_memory(struct writer *writer, json_object *parent, const uint8_t *memory,
                       const uint8_t *before)
{
    json_object *runs = add(writer, parent, "mem", json_object_new_array());

    for (size_t i = 0; i < writer->vector->region_count; i++)
        add_runs(writer, runs, &writer->vector->regions[i], memory, before);
}

static void add_regions(struct writer *writer, json_object *top)
{
    const struct vector *vector = writer->vector;
    json_object *array = add(writer, top, "regions", json_object_new_array());

    for (size_t i = 1; i < vector->region_count; i++) {
        json_object *region = add(writer, array, NULL, json_object_new_object());

        add(writer, region, "addr", new_number(vector->regions[i].address));
        add(writer, region, "size", new_number(vector->regions[i].size));
    }
}

static void add_feature_map(struct writer *writer, json_object *top)
{
    const struct pto_feature_map *map = &writer->vector->feature_map;
    json_object *object = add(writer, top, "feature_map", json_object_new_object());

    add(writer, object, "padding", new_number(map->padding));
    for (const struct feature_key *field = vector_feature_keys; field->key; field++)
        add(writer, object, field->key,
            json_object_new_int(*(const uint16_t *)((const char *)map + field->offset)));
}

static void add_expectation(struct writer *writer, json_object *top)
{
    const struct vector *vector = writer->vector;
    const struct ending *expected = &vector->expected;
    json_object *expect = add(writer, top, "expect", json_object_new_object());

    add(writer, expect, "fault", json_object_new_string(pto_trap_kind_name(expected->fault)));
    if (vector->expects_pc)
        add(writer, expect, "pc", new_number(expected->pc));
    if (vector->expects_fault_address)
        add(writer, expect, "fault_addr", new_number(expected->fault_address));
    add_gprs(writer, expect, expected->gpr, vector->gpr);
    add_memory(writer, expect, expected->memory, vector->memory);
}

bool vector_write(const struct vector *vector, FILE *stream)
{
    struct writer writer = {vector};
    json_object *top = json_object_new_object();
    const char *text;

    add(&writer, top, "id", json_object_new_string(vector->id));
    add(&writer, top, "what", json_text(vector->what));
    add(&writer, top, "pes", json_object_new_int(__builtin_popcount(vector->pe_mask)));
    add(&writer, top, "code_base", new_number(vector->code_base));
    add(&writer, top, "code", new_hex(vector->code, vector->code_size));
    add_gprs(&writer, top, vector->gpr, NULL);
    if (vector->feature_map.struct_size)
        add_feature_map(&writer, top);
    if (vector->region_count > 1)
        add_regions(&writer, top);
    add_memory(&writer, top, vector->memory, NULL);
    add_expectation(&writer, top);
    text = json_object_to_json_string_ext(top, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (text && !writer.failed)
        fprintf(stream, "%s\n", text);
    json_object_put(top);
    return text && !writer.failed;
}
