/* SPDX-License-Identifier: MIT */
#include "isa/cause.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "isa/ops/cube.h"
#include "isa/scalar.h"

enum isa_rule isa_cause_set(struct isa_cause *cause, enum isa_rule rule, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause->text, sizeof(cause->text), format, arguments);
    va_end(arguments);
    return rule;
}

const char *isa_cause_text(const struct isa_cause *cause, enum isa_rule rule)
{
    return cause->text[0] ? cause->text : isa_rule_info(rule)->text;
}

struct isa_words isa_spell_bytes(uint64_t bytes)
{
    struct isa_words words;

    if (bytes % 1024)
        snprintf(words.text, sizeof(words.text), "%" PRIu64 " bytes", bytes);
    else
        snprintf(words.text, sizeof(words.text), "%" PRIu64 " bytes (%u KiB)", bytes,
                 (unsigned)(bytes / 1024));
    return words;
}

const char *isa_spell_lb(const struct isa_cause *cause, unsigned lb)
{
    static const struct isa_terms assembly = {{"LB0", "LB1", "LB2"}};

    return (cause->terms ?: &assembly)->lb[lb];
}

const char *isa_spell_layout(unsigned layout)
{
    static const char *const names[] = {"ND", "DN", "ZN", "NZ"};

    return names[layout];
}

enum isa_rule isa_explain_word(struct isa_cause *cause, enum isa_rule rule, uint64_t word)
{
    if (!rule || !cause)
        return rule;
    if (rule != ISA_RULE_RELU_SLOPE)
        return isa_cause_set(cause, rule, "%s; the parameter is %#" PRIx64,
                             isa_rule_info(rule)->text, word);
    return isa_cause_set(cause, rule, "the ReLU slope is %#" PRIx64 ", %s", word,
                         word >> (32 - ISA_FP19_PADDING)
                             ? "and an FP19 has 19 bits"
                             : "and one that is not +0 must be a positive normal FP19");
}

static void explain_count(struct isa_cause *cause, enum isa_rule rule, const char *name,
                          const char *noun, unsigned wanted, unsigned bound)
{
    isa_cause_set(cause, rule, "%s has %u %s%s, and is given %u", name, wanted, noun,
                  wanted == 1 ? "" : "s", bound);
}

static void explain_types(struct isa_cause *cause, const struct isa_header *header)
{
    isa_cause_set(cause, ISA_RULE_DATA_TYPE, "%s: %s is not among those of %s, which are",
                  isa_rule_info(ISA_RULE_DATA_TYPE)->text, isa_dtype_name(header->dtype),
                  header->operation->name);
    for (unsigned dtype = 0; dtype < ISA_DTYPE_CODES; dtype++) {
        size_t used = strlen(cause->text);

        if (isa_dtype_in(dtype, header->operation->dtypes))
            snprintf(cause->text + used, sizeof(cause->text) - used, " %s", isa_dtype_name(dtype));
    }
}

static void explain_gprs(struct isa_cause *cause, enum isa_rule rule,
                         const struct isa_header *header, unsigned consumed)
{
    const char *name = header->operation ? header->operation->name : "a scalar block";

    for (unsigned i = consumed; i < ISA_IOR_SOURCES; i++) {
        if (header->ior_source[i]) {
            isa_cause_set(cause, rule,
                          "%s consumes %u GPR%s, so operand %u must be zero, and is %s", name,
                          consumed, consumed == 1 ? "" : "s", i + 1,
                          isa_register_name(header->ior_source[i]));
            return;
        }
    }
    isa_cause_set(cause, rule, "%s writes no GPR, so B.IOR's destination must be zero, and is %s",
                  name, isa_register_name(header->ior_destination));
}

static void explain_role(struct isa_cause *cause, const struct isa_header *header, bool writes)
{
    unsigned i = 0;

    while (i + 1 < header->shared_count && (header->shared[i].capacity != 0) == writes)
        i++;
    isa_cause_set(cause, ISA_RULE_SHARED_ROLE, "S%u is bound as a %s, and this %s needs a %s",
                  header->shared[i].id, writes ? "source" : "destination", header->operation->name,
                  writes ? "destination" : "source");
}

static void explain_product(struct isa_cause *cause, enum isa_rule rule,
                            const struct isa_header *header)
{
    const struct isa_cube_form form = isa_cube_form(header);
    const char *left = isa_dtype_name(form.a), *right = isa_dtype_name(form.b);
    unsigned sources = form.local | form.shared;
    unsigned of_right = 1 + (sources >> ISA_CUBE_B_SCALES & 1);

    if (rule == ISA_RULE_CUBE_RIGHT_TYPE)
        isa_cause_set(cause, rule, "%s does not take %s for B%s", header->operation->name, right,
                      cause->terms ? "" : "; a DataType of 31 gives B the type of A");
    else if (rule == ISA_RULE_CUBE_TYPE_PAIR)
        isa_cause_set(cause, rule,
                      "A is %s and B is %s, which are not of one kind: floating, signed, unsigned",
                      left, right);
    else if (rule == ISA_RULE_QUANT_ACCUMULATOR)
        isa_cause_set(cause, rule, "%s converts %s, and %s factors accumulate in %s",
                      form.quant->name, isa_dtype_name(form.quant->from), left,
                      isa_dtype_name(form.accumulator));
    else if (rule == ISA_RULE_CUBE_SHARED_GROUPS)
        isa_cause_set(cause, rule,
                      "the block binds %u Shared registers; with their scales, B alone takes %u, "
                      "and A and B together %u",
                      header->shared_count, of_right,
                      of_right + 1 + (sources >> ISA_CUBE_A_SCALES & 1));
}

void isa_explain_header(struct isa_cause *cause, enum isa_rule rule,
                        const struct isa_header *header)
{
    const struct isa_operation *operation = header->operation;
    struct isa_arity arity = {0};

    if (operation)
        isa_operation_arity(header, &arity);
    if (rule == ISA_RULE_IOR_UNUSED_FIELD || rule == ISA_RULE_IOR_NO_OPERANDS)
        explain_gprs(cause, rule, header, arity.gprs);
    if (!operation)
        return;

    const char *name = operation->name, *result = isa_dtype_name(isa_header_datr_dtype(header));

    switch (rule) {
    case ISA_RULE_SOURCE_COUNT:
        explain_count(cause, rule, name, "Local source", arity.sources, header->source_count);
        break;
    case ISA_RULE_DESTINATION_COUNT:
        explain_count(cause, rule, name, "Local result", arity.results, header->destination_count);
        break;
    case ISA_RULE_SHARED_COUNT:
        explain_count(cause, rule, name, "Shared operand",
                      arity.shared_result ? 1 : arity.shared_sources, header->shared_count);
        break;
    case ISA_RULE_SHARED_ROLE:
        explain_role(cause, header, arity.shared_result);
        break;
    case ISA_RULE_DATA_TYPE:
        explain_types(cause, header);
        break;
    case ISA_RULE_DATA_TYPE_UNUSED:
        isa_cause_set(cause, rule, "%s has no use for B.DATR's DataType, which is %s; leave it out",
                      name, result);
        break;
    case ISA_RULE_RESULT_TYPE:
        isa_cause_set(cause, rule, "%s cannot give %s from %s", name, result,
                      isa_dtype_name(header->dtype));
        break;
    case ISA_RULE_HISTOGRAM_BYTE:
        isa_cause_set(cause, rule, "the histogram counts byte %u, and U16 has bytes 0 and 1",
                      header->datr.pad);
        break;
    default:
        if (operation->engine == ISA_ENGINE_CUBE)
            explain_product(cause, rule, header);
    }
}

static void explain_queue(struct isa_cause *cause, const struct isa_insn *insn, unsigned held)
{
    unsigned missing = isa_scalar_queue_sources(insn) & ~held;

    if (!missing)
        return;

    unsigned entry = __builtin_ctz(missing), first = entry & ISA_SCALAR_QUEUE_DEPTH;

    isa_cause_set(cause, ISA_RULE_EMPTY_SCALAR_QUEUE, "%s holds no value: its queue has %d",
                  isa_register_name(ISA_REG_T1 + entry), __builtin_popcount(held >> first & 0xf));
}

static void explain_block_word(struct isa_cause *cause, int word)
{
    static const char *const why[] = {
        [ISA_WORD_ADDRESS] = "no block is open",
        [ISA_WORD_TARGET] = "only an open STD block and an open FP block have that target",
        [ISA_WORD_CONTROL] = "no block is open",
    };

    isa_cause_set(cause, ISA_RULE_BLOCK_STATE_WORD, "LSRGET reads word %d, and %s", word,
                  word <= ISA_WORD_CONTROL ? why[word] : "a block has words 0 to 2");
}

static bool may_store(const struct isa_form *form)
{
    return form->action == ISA_DO_STORE || form->action == ISA_DO_STORE_PAIR ||
           (form->form_class == ISA_CLASS_AMO && form->action != ISA_DO_LOAD_RESERVED);
}

void isa_explain_instruction(struct isa_cause *cause, enum isa_rule rule,
                             const struct isa_insn *insn, unsigned held)
{
    if (insn->form == ISA_FORM_COUNT)
        return;

    const struct isa_form *form = isa_form_of(insn);

    switch (rule) {
    case ISA_RULE_RESERVED_FIELD:
        if (isa_reserved_field(insn) != ISA_F_COUNT)
            isa_cause_set(cause, rule, "%s; it is the %s of %s", isa_rule_info(rule)->text,
                          isa_field_name(isa_reserved_field(insn)), form->mnemonic);
        break;
    case ISA_RULE_EMPTY_SCALAR_QUEUE:
        explain_queue(cause, insn, held);
        break;
    case ISA_RULE_BLOCK_STATE_WORD:
        explain_block_word(cause, (int)isa_field(insn, ISA_F_IMM));
        break;
    case ISA_RULE_SERVICE_TYPE:
        isa_cause_set(cause, rule, "ACRC's request type is %d, and the types are 0 to 2",
                      (int)isa_field(insn, ISA_F_IMM));
        break;
    case ISA_RULE_TRANSACTION_ESCAPE:
        isa_cause_set(cause, rule, "%s would leave a transaction, which atomic and far blocks are",
                      form->mnemonic);
        break;
    case ISA_RULE_TRANSACTION_LIMIT:
        isa_cause_set(cause, rule,
                      "this %s is one too many: on each PE a transaction runs at most %s",
                      may_store(form) ? "store" : "instruction",
                      may_store(form) ? "1024 scalar stores, among 65536 instructions" : "65536");
        break;
    case ISA_RULE_FRAME_TOO_SMALL:
        isa_cause_set(cause, rule, "the frame has %d bytes, and its %u registers need %u",
                      (int)isa_field(insn, ISA_F_IMM), isa_frame_count(insn),
                      8 * isa_frame_count(insn));
        break;
    default:
        break;
    }
}
