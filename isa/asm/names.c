// SPDX-License-Identifier: MIT
#include "isa/asm/names.h"

#include "isa/dtype.h"
#include "isa/ops/cube_fpatr.h"

/* In each list a value's first word is canonical, and any later ones are accepted too. */
struct name {
    const char *word;
    uint16_t value;
};

#define NAMES(...) ((const struct name[]){__VA_ARGS__, {NULL, 0}})

/* clang-format off */
static const struct name *const by_spelling[] = {
    [ISA_AS_SYSREG] = (const struct name[]){
#define SYSREG(name, address, writable) {#name, address},
#include "isa/sysregs.def"
#undef SYSREG
        {"TP", 0}, {"GP", 1}, {NULL, 0}},
    /* modN is a code that means "unmodified" but is not the usual one. */
    [ISA_AS_ARITHMETIC_MODIFIER] = NAMES({"sw", 0}, {"uw", 1}, {"neg", 2}, {"", 3}),
    [ISA_AS_LOGICAL_MODIFIER] = NAMES({"sw", 0}, {"uw", 1}, {"not", 2}, {"", 3}),
    [ISA_AS_COMPARE_MODIFIER] = NAMES({"", 0}, {"sw", 1}, {"uw", 2}, {"mod3", 3}),
    [ISA_AS_TEST_MODIFIER] = NAMES({"", 0}, {"sw", 1}, {"uw", 2}, {"not", 3}),
    [ISA_AS_SELECT_MODIFIER] = NAMES({"", 0}, {"mod1", 1}, {"mod2", 2}, {"neg", 3}),
    [ISA_AS_ADDRESS_MODIFIER] = NAMES({"", 0}, {"sw", 1}, {"uw", 2}, {"neg", 3}),
    [ISA_AS_FLOAT_TYPE] = NAMES(
        {"fd", 0}, {"fs", 1}, {"tf32", 2}, {"hf32", 3}, {"fh", 4}, {"bf16", 5}, {"hif8", 6},
        {"e4m3", 7}, {"e5m2", 8}, {"e3m2", 9}, {"e2m3", 10}, {"e2m1", 11}, {"e1m2", 12},
        {"e8m0", 13}, {"hif4", 14}, {"fp64", 0}, {"fp32", 1}, {"fp16", 4}),
    [ISA_AS_SIGNED_TYPE] = NAMES({"sd", 0}, {"sw", 1}),
    [ISA_AS_UNSIGNED_TYPE] = NAMES({"ud", 0}, {"uw", 1}),
    [ISA_AS_INTEGER_TYPE] = NAMES(
        {"ud", 0}, {"uw", 1}, {"uh", 2}, {"ub", 3}, {"u4", 4}, {"u2", 5}, {"u1", 6}, {"bit", 7},
        {"sd", 8}, {"sw", 9}, {"sh", 10}, {"sb", 11}, {"s4", 12}, {"s2", 13}, {"s1", 14}),
    [ISA_AS_CACHE_LEVEL] = NAMES({"l1", 0}, {"l2", 1}, {"l3", 2}, {"", 0}),
    [ISA_AS_TRANSFER] = NAMES(
        {"FALL", ISA_BR_FALL}, {"DIRECT", ISA_BR_DIRECT}, {"COND", ISA_BR_COND},
        {"IND", ISA_BR_IND}, {"RET", ISA_BR_RET}, {"", ISA_BR_FALL}),
    /* Beside the names in isa/dtype.c. */
    [ISA_AS_DATA_TYPE] = NAMES(
        {"DTYPE_NONE", ISA_DTYPE_NONE}, {"F64", ISA_FP64}, {"F32", ISA_FP32}, {"F16", ISA_FP16},
        {"INT64", ISA_S64}, {"INT32", ISA_S32}, {"INT16", ISA_S16}, {"INT8", ISA_S8},
        {"UINT64", ISA_U64}, {"UINT32", ISA_U32}, {"UINT16", ISA_U16}, {"UINT8", ISA_U8}),
    [ISA_AS_DIMENSION] = NAMES({"LB0", 0}, {"LB1", 1}, {"LB2", 2}),
    [ISA_AS_HAND] = NAMES({"T", 0}, {"U", 1}, {"M", 2}, {"N", 3}),
    [ISA_AS_TILE_SIZE] = NAMES(
        {"128B", 1}, {"256B", 2}, {"512B", 3}, {"1KB", 4}, {"2KB", 5}, {"4KB", 6}, {"8KB", 7},
        {"1024B", 4}, {"2048B", 5}, {"4096B", 6}, {"8192B", 7},
        {"1KiB", 4}, {"2KiB", 5}, {"4KiB", 6}, {"8KiB", 7},
        {"1", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"5", 5}, {"6", 6}, {"7", 7},
        {"001", 1}, {"010", 2}, {"011", 3}, {"100", 4}, {"101", 5}, {"110", 6}, {"111", 7}),
    [ISA_AS_LAYOUT] = NAMES(
        {"NORM", 0}, {"ND2DN", 1}, {"ND2ZN", 3}, {"ND2NZ", 4}, {"DN2ND", 6}, {"DN2ZN", 8},
        {"DN2NZ", 9}, {"ZN2ND", 17}, {"ZN2DN", 18}, {"ZN2NZ", 20}, {"NZ2ND", 27}, {"NZ2DN", 28},
        {"NZ2ZN", 30}),
    [ISA_AS_PAD] = NAMES(
        {"Zero", 0}, {"Max", 1}, {"Min", 2}, {"Null", 3}, {"byte1", 1}, {"byte2", 2}, {"byte3", 3}),
    [ISA_AS_CMODE] = NAMES(
        {"EQ", 0}, {"NE", 1}, {"LT", 2}, {"GT", 3}, {"LE", 4}, {"GE", 5},
        {"cmode0", 0}, {"cmode1", 1}, {"cmode2", 2}, {"cmode3", 3}, {"cmode4", 4}, {"cmode5", 5}),
    [ISA_AS_RMODE] = NAMES(
        {"RNONE", 0}, {"RNE", 1}, {"RTZ", 2}, {"RTM", 3}, {"RTP", 4}, {"RNA", 5}, {"RTO", 6},
        {"RHB", 7}, {"RDN", 3}, {"RUP", 4}, {"rmode0", 0}, {"rmode1", 1}, {"rmode2", 2},
        {"rmode3", 3}, {"rmode4", 4}, {"rmode5", 5}, {"rmode6", 6}, {"rmode7", 7}),
    /* Beside the names in isa_quant_modes[]. */
    [ISA_AS_QUANTISATION] = NAMES({"None", 0}, {"S8Vector", 2}),
    [ISA_AS_RELU] = NAMES({"None", 0}, {"ReLU", 1}, {"LReLU", 2}, {"PReLU", 3}, {"NoRelu", 0}),
    [ISA_AS_TEMPERATURE] = NAMES({"none", 0}, {"cool", 1}, {"warm", 2}, {"hot", 3}),
    [ISA_AS_TRACE] = NAMES({"begin", 0}, {"end", 1}),
};

static const struct name *const flags[ISA_F_COUNT] = {
    [ISA_F_TRAP] = NAMES({"", 0}, {"trap", 1}),
    [ISA_F_ATOMIC] = NAMES({"", 0}, {"atomic", 1}, {"atom", 1}),
    [ISA_F_AQ] = NAMES({"", 0}, {"aq", 1}),
    [ISA_F_RL] = NAMES({"", 0}, {"rl", 1}),
    [ISA_F_FAR] = NAMES({"", 0}, {"far", 1}),
    [ISA_F_DR] = NAMES({"", 0}, {"dr", 1}),
    [ISA_F_SAT] = NAMES({"", 0}, {"sat", 1}, {"nosat", 0}),
    [ISA_F_CANONICALIZE] = NAMES({"", 0}, {"canonicalize", 1}, {"canon", 1}),
    [ISA_F_LAST] = NAMES({"", 0}, {"last", 1}),
};

static const struct name *const letters[ISA_F_COUNT] = {
    [ISA_F_AQ] = NAMES({"", 0}, {"aq", 1}),
    [ISA_F_RL] = NAMES({"", 0}, {"rl", 1}),
    [ISA_F_FAR] = NAMES({"", 0}, {"f", 1}),
    [ISA_F_QUEUE_E] = NAMES({"", 0}, {"e", 1}),
    [ISA_F_QUEUE_H] = NAMES({"", 0}, {"h", 1}),
    [ISA_F_QUEUE_I] = NAMES({"", 0}, {"i", 1}),
    [ISA_F_QUEUE_R] = NAMES({"", 0}, {"r", 1}),
    [ISA_F_QUEUE_S] = NAMES({"", 0}, {"s", 1}),
};
/* clang-format on */

static const struct name *names_of(const struct isa_slot *slot)
{
    if (slot->spelling == ISA_AS_FLAG)
        return flags[slot->field];
    return slot->spelling == ISA_AS_LETTER ? letters[slot->field] : by_spelling[slot->spelling];
}

/* Two fields have tables of their own. NULL past a table's end, and "" for a gap. */
static const char *tabled_name(const struct isa_slot *slot, int64_t value)
{
    if (slot->spelling == ISA_AS_DATA_TYPE && value < ISA_DTYPE_CODES)
        return isa_dtypes[value].name ? isa_dtypes[value].name : "";
    if (slot->spelling == ISA_AS_QUANTISATION && value < ISA_QUANT_CODES)
        return isa_quant_modes[value].name ? isa_quant_modes[value].name : "";
    return NULL;
}

bool isa_word_is(struct isa_word word, const char *name)
{
    for (size_t i = 0; i < word.length; i++)
        if (!name[i] || isa_lower(word.text[i]) != isa_lower(name[i]))
            return false;
    return !name[word.length];
}

const char *isa_value_name(const struct isa_slot *slot, int64_t value)
{
    const char *tabled = tabled_name(slot, value);

    if (tabled && *tabled)
        return tabled;
    for (const struct name *name = names_of(slot); name && name->word; name++)
        if (name->value == value)
            return name->word;
    return NULL;
}

int64_t isa_value_named(const struct isa_slot *slot, struct isa_word word)
{
    const char *tabled;

    for (int64_t code = 0; word.length && (tabled = tabled_name(slot, code)); code++)
        if (isa_word_is(word, tabled))
            return code;
    for (const struct name *name = names_of(slot); name && name->word; name++)
        if (isa_word_is(word, name->word))
            return name->value;
    return -1;
}

bool isa_slot_origin(const struct isa_slot *slot, int64_t here, int64_t *origin, int64_t *unit)
{
    *unit = slot->spelling == ISA_AS_DATA_TARGET ? 4 : 2;
    if (slot->spelling == ISA_AS_DATA_TARGET)
        *origin = here - here % 4;
    else
        *origin = slot->spelling == ISA_AS_RETURN ? here + 2 : here;
    return slot->spelling == ISA_AS_TARGET || slot->spelling == ISA_AS_RETURN ||
           slot->spelling == ISA_AS_DATA_TARGET;
}
