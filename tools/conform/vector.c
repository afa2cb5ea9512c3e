/* SPDX-License-Identifier: MIT */
#include "tools/conform/vector.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <json.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/program.h>

__attribute__((format(printf, 2, 3))) static bool refuse(struct vector *vector, const char *format,
                                                         ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(vector->problem, sizeof(vector->problem), format, arguments);
    va_end(arguments);
    return false;
}

/* An optional member that is absent gives NULL, and is no error. */
static bool member(struct vector *vector, json_object *object, const char *key, json_type type,
                   bool required, json_object **value)
{
    *value = json_object_object_get(object, key);
    if (!*value)
        return !required || refuse(vector, "\"%s\" is missing", key);
    if (!json_object_is_type(*value, type))
        return refuse(vector, "\"%s\" must be a JSON %s", key, json_type_to_name(type));
    return true;
}

/* Decimal, or hexadecimal after 0x. */
static bool parse_number(const char *text, uint64_t *value)
{
    char *end;

    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool read_number(struct vector *vector, json_object *object, const char *key,
                        uint64_t *value)
{
    json_object *number = json_object_object_get(object, key);

    if (!number)
        return refuse(vector, "\"%s\" is missing", key);
    return parse_number(json_object_get_string(number), value) ||
           refuse(vector, "\"%s\" must be a 64-bit number, such as \"0x100\"", key);
}

static int hex_digit(char digit)
{
    if (!isxdigit((unsigned char)digit))
        return -1;
    return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

static size_t hex_size(json_object *hex)
{
    return ((size_t)json_object_get_string_len(hex) + 1) / 2;
}

/* An odd digit is paired with the terminator, and so refused. */
static bool read_hex(struct vector *vector, json_object *hex, const char *key, uint8_t *bytes)
{
    const char *text = json_object_get_string(hex);
    size_t size = hex_size(hex);

    for (size_t i = 0; i < size; i++) {
        int high = hex_digit(text[2 * i]), low = hex_digit(text[2 * i + 1]);

        if (high < 0 || low < 0)
            return refuse(vector, "\"%s\" must be pairs of hex digits", key);
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

static bool read_selectors(struct vector *vector, json_object *object, uint64_t gpr[PTO_GPRS])
{
    json_object_iter entry;

    json_object_object_foreachC(object, entry)
    {
        uint64_t selector;

        if (!parse_number(entry.key, &selector) || selector >= PTO_GPRS)
            return refuse(vector, "\"gpr\" takes selectors from 0 to %d, not \"%s\"", PTO_GPRS - 1,
                          entry.key);
        if (!read_number(vector, object, entry.key, &gpr[selector]))
            return false;
    }
    return true;
}

/* "gpr" is for the PEs in `mask`, and "pe_gpr" then for each in turn. */
static bool read_gprs(struct vector *vector, json_object *parent, unsigned mask,
                      uint64_t gpr[PTO_PES][PTO_GPRS])
{
    size_t running = (size_t)__builtin_popcount(vector->pe_mask);
    json_object *common, *each;

    if (!member(vector, parent, "gpr", json_type_object, false, &common) ||
        !member(vector, parent, "pe_gpr", json_type_array, false, &each))
        return false;
    for (unsigned pe = 0; pe < running; pe++) {
        json_object *own = each ? json_object_array_get_idx(each, pe) : NULL;

        if (each && (json_object_array_length(each) != running ||
                     !json_object_is_type(own, json_type_object)))
            return refuse(vector, "\"pe_gpr\" must have one JSON object for each PE that runs");
        if ((common && mask & PTO_PE(pe) && !read_selectors(vector, common, gpr[pe])) ||
            (own && !read_selectors(vector, own, gpr[pe])))
            return false;
    }
    return true;
}

static bool check_region(struct vector *vector, uint64_t address, uint64_t size)
{
    if (!size || (address | size) % VECTOR_PAGE || address + size < address)
        return refuse(vector, "a region must be whole pages of %d bytes", VECTOR_PAGE);
    if (size > VECTOR_MEMORY_MAX - vector->memory_size)
        return refuse(vector, "the regions are over the limit of %u MiB", VECTOR_MEMORY_MAX >> 20);
    for (size_t i = 0; i < vector->region_count; i++) {
        const struct region *other = &vector->regions[i];

        if (address < other->address + other->size && other->address < address + size)
            return refuse(vector, "the region at 0x%" PRIx64 " overlaps other data memory",
                          address);
    }
    return true;
}

uint8_t *vector_add_region(struct vector *vector, uint64_t address, uint64_t size)
{
    size_t offset = vector->memory_size;
    struct region *regions;
    uint8_t *memory;

    if (!check_region(vector, address, size))
        return NULL;
    regions = reallocarray(vector->regions, vector->region_count + 1, sizeof(*regions));
    vector->regions = regions ?: vector->regions;
    memory = regions ? realloc(vector->memory, offset + size) : NULL;
    if (!memory) {
        refuse(vector, "out of memory");
        return NULL;
    }
    regions[vector->region_count++] = (struct region){address, size, offset};
    vector->memory = memory;
    vector->memory_size += size;
    return memset(memory + offset, 0, size);
}

static bool read_regions(struct vector *vector)
{
    uint64_t address = 0, size = 0;
    json_object *array;

    if (!vector_add_region(vector, 0, VECTOR_PAGE) ||
        !member(vector, vector->json, "regions", json_type_array, false, &array))
        return false;
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        json_object *region = json_object_array_get_idx(array, i);

        if (!read_number(vector, region, "addr", &address) ||
            !read_number(vector, region, "size", &size) ||
            !vector_add_region(vector, address, size))
            return false;
    }
    return true;
}

static bool read_run(struct vector *vector, uint64_t address, json_object *hex, uint8_t *memory)
{
    for (size_t i = 0; i < vector->region_count; i++) {
        const struct region *region = &vector->regions[i];
        uint64_t offset = address - region->address;

        if (offset <= region->size && hex_size(hex) <= region->size - offset)
            return read_hex(vector, hex, "hex", memory + region->offset + offset);
    }
    if (vector->region_count > 1)
        return refuse(vector, "\"mem\" at 0x%" PRIx64 " does not lie in one region", address);
    return refuse(vector, "\"mem\" goes past the %d bytes of data memory", VECTOR_PAGE);
}

static bool read_memory(struct vector *vector, json_object *parent, uint8_t *memory)
{
    json_object *array, *hex;
    uint64_t address = 0;

    if (!member(vector, parent, "mem", json_type_array, false, &array))
        return false;
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        json_object *run = json_object_array_get_idx(array, i);

        if (!read_number(vector, run, "addr", &address) ||
            !member(vector, run, "hex", json_type_string, true, &hex) ||
            !read_run(vector, address, hex, memory))
            return false;
    }
    return true;
}

/* clang-format off */
#define KEY(field) {#field, offsetof(struct pto_feature_map, field)}
const struct feature_key vector_feature_keys[] = {
    KEY(layout), KEY(transposed), KEY(batches), KEY(depth), KEY(channel_groups), KEY(height),
    KEY(width), KEY(channels_per_group), KEY(filter_height), KEY(filter_width), KEY(stride_height),
    KEY(stride_width), KEY(dilation_height), KEY(dilation_width), KEY(pad_left), KEY(pad_right),
    KEY(pad_top), KEY(pad_bottom), KEY(logical_channels), {NULL},
};
/* clang-format on */

static bool read_feature(struct vector *vector, json_object *object, const char *key)
{
    const struct feature_key *known = vector_feature_keys;
    uint64_t value = 0;

    if (!strcmp(key, "padding"))
        return read_number(vector, object, key, &vector->feature_map.padding);
    while (known->key && strcmp(known->key, key) != 0)
        known++;
    if (!known->key)
        return refuse(vector, "\"feature_map\" has no field \"%s\"", key);
    if (!read_number(vector, object, key, &value))
        return false;
    *(uint16_t *)((char *)&vector->feature_map + known->offset) = (uint16_t)value;
    return value <= UINT16_MAX || refuse(vector, "\"%s\" must be at most %d", key, UINT16_MAX);
}

static bool read_feature_map(struct vector *vector)
{
    json_object *object;
    json_object_iter entry;

    if (!member(vector, vector->json, "feature_map", json_type_object, false, &object))
        return false;
    if (!object)
        return true;
    vector->feature_map.struct_size = sizeof(vector->feature_map);
    json_object_object_foreachC(object, entry)
    {
        if (!read_feature(vector, object, entry.key))
            return false;
    }
    return true;
}

static bool read_fault(struct vector *vector, json_object *expect)
{
    json_object *name;

    if (!member(vector, expect, "fault", json_type_string, true, &name))
        return false;
    for (enum pto_trap_kind kind = PTO_TRAP_NONE; kind <= PTO_TRAP_SERVICE; kind++) {
        vector->expected.fault = kind;
        if (!strcmp(json_object_get_string(name), pto_trap_kind_name(kind)))
            return true;
    }
    return refuse(vector, "\"%s\" is not a kind of fault", json_object_get_string(name));
}

/* An expectation that is misspelt, or newer than this reader, must not pass unchecked. */
static bool check_keys(struct vector *vector, json_object *expect)
{
    static const char *const known[] = {"fault", "pc", "fault_addr", "gpr", "pe_gpr", "mem", NULL};
    json_object_iter entry;

    json_object_object_foreachC(expect, entry)
    {
        const char *const *key = known;

        while (*key && strcmp(*key, entry.key) != 0)
            key++;
        if (!*key)
            return refuse(vector,
                          "\"expect\" takes pe_gpr, fault, pc, fault_addr, gpr and mem, not \"%s\"",
                          entry.key);
    }
    return true;
}

static bool read_expectation(struct vector *vector)
{
    struct ending *expected = &vector->expected;
    json_object *expect;

    if (!member(vector, vector->json, "expect", json_type_object, true, &expect))
        return false;
    memcpy(expected->gpr, vector->gpr, sizeof(expected->gpr));
    expected->memory = malloc(vector->memory_size);
    if (!expected->memory)
        return refuse(vector, "out of memory");
    memcpy(expected->memory, vector->memory, vector->memory_size);
    vector->expects_all_pes = json_object_object_get(expect, "pe_gpr");
    vector->expects_pc = json_object_object_get(expect, "pc");
    vector->expects_fault_address = json_object_object_get(expect, "fault_addr");
    return check_keys(vector, expect) && read_fault(vector, expect) &&
           (!vector->expects_pc || read_number(vector, expect, "pc", &expected->pc)) &&
           (!vector->expects_fault_address ||
            read_number(vector, expect, "fault_addr", &expected->fault_address)) &&
           read_gprs(vector, expect, PTO_PE(0), expected->gpr) &&
           read_memory(vector, expect, expected->memory);
}

static bool read_program(struct vector *vector)
{
    json_object *code;
    uint64_t pes = 0;

    if (!read_number(vector, vector->json, "pes", &pes) ||
        !read_number(vector, vector->json, "code_base", &vector->code_base) ||
        !member(vector, vector->json, "code", json_type_string, true, &code))
        return false;
    if (pes != 1 && pes != PTO_PES)
        return refuse(vector, "\"pes\" must be 1 or 4");
    if (vector->code_base < VECTOR_PAGE)
        return refuse(vector, "\"code_base\" lies in data memory");
    vector->pe_mask = pes == 1 ? PTO_PE(0) : PTO_ALL_PES;
    vector->code_size = hex_size(code);
    if (vector->code_size > PTO_PROGRAM_MAX)
        return refuse(vector, "\"code\" is over the limit of %u MiB", PTO_PROGRAM_MAX >> 20);
    vector->code = malloc(vector->code_size + 1);
    return vector->code ? read_hex(vector, code, "code", vector->code)
                        : refuse(vector, "out of memory");
}

static bool parse_json(struct vector *vector, const char *line, size_t length)
{
    json_tokener *tokener = length < INT_MAX ? json_tokener_new() : NULL;
    enum json_tokener_error error;
    size_t end;

    if (!tokener)
        return refuse(vector, "out of memory");
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    vector->json = json_tokener_parse_ex(tokener, line, (int)length);
    error = json_tokener_get_error(tokener);
    end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (error == json_tokener_continue)
        return refuse(vector, "the line ends inside its JSON; a case takes one line");
    if (error && end && line[end - 1] == '\r')
        return refuse(vector, "the line ends in a lone CR; save the file with LF or CRLF");
    if (error)
        return refuse(vector, "this is not one JSON object: %s at column %zu",
                      json_tokener_error_desc(error), end + 1);
    return json_object_is_type(vector->json, json_type_object) ||
           refuse(vector, "a case must be a JSON object");
}

bool vector_read(struct vector *vector, const char *line, size_t length)
{
    json_object *id, *what;

    memset(vector, 0, sizeof(*vector));
    if (!parse_json(vector, line, length) ||
        !member(vector, vector->json, "id", json_type_string, true, &id) ||
        !member(vector, vector->json, "what", json_type_string, false, &what))
        return false;
    vector->id = json_object_get_string(id);
    vector->what = what ? json_object_get_string(what) : "";
    return read_program(vector) && read_gprs(vector, vector->json, PTO_ALL_PES, vector->gpr) &&
           read_feature_map(vector) && read_regions(vector) &&
           read_memory(vector, vector->json, vector->memory) && read_expectation(vector);
}

void vector_release(struct vector *vector)
{
    json_object_put(vector->json);
    free(vector->code);
    free(vector->regions);
    free(vector->memory);
    free(vector->expected.memory);
}
